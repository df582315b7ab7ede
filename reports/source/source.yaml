title: A pollutant released into a river of varying speed
time: '1'
space:
  x: ['-1', '1']
parameters:
  c: ['0.5', '1']
velocity: {x: c*(1 + 0.5*sin(pi*x))}
initial: max(0, 1 - 2*abs(x))
source: exp(-4*x^2)*cos(t)
