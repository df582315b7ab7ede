title: Rotation of Zalesak's slotted disk
time: '1'
space:
  x: ['0', '1']
  y: ['0', '1']
parameters:
  omega: [pi/2, pi]
velocity: {x: omega*(0.5 - y), y: omega*(x - 0.5)}
initial: where((x - 0.5)^2 + (y - 0.75)^2 < 0.15^2 and (abs(x - 0.5) > 0.025 or y
  > 0.85), 1, 0)
norm: '1'
