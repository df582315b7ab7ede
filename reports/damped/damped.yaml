title: A decaying front in an accelerating stream
time: '1'
space:
  x: ['-1', '1']
parameters:
  c: ['0.5', '1']
velocity: {x: c*(1 + x/2)}
initial: min(1, max(0, -2*x))
damping: c*(1 + x^2)/2
