title: Mass gathering at a sink
time: '1'
space:
  x: ['-1', '1']
parameters:
  c: ['0.1', '0.4']
velocity: {x: -c*sin(pi*x)}
initial: max(0, 1 - abs(x))
conservative: true
