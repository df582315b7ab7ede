title: Solid-body rotation of a pyramid
time: '1'
space:
  x: ['-1', '1']
  y: ['-1', '1']
parameters:
  omega: [pi/2, pi]
velocity: {x: -omega*y, y: omega*x}
initial: max(0, 1 - 2*abs(x - 0.5) - 2*abs(y))
