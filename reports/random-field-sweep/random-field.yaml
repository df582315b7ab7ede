title: Transport through a random medium with D modes
time: '1'
space:
  x: ['0', '1']
parameters:
  eta:
    range: ['-1', '1']
    count: D
define: {D: '1'}
velocity: {x: '1 + 0.5*sum(eta[j]*sin(j*pi*x)/j^2, j, 1, D)'}
initial: max(0, 1 - 2*abs(x))
