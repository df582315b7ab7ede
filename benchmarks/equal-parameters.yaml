title: Transport through a medium with D modes of equal weight
time: 1
define:
  D: 200
space:
  x: [0, 1]
parameters:
  eta: {range: [-1, 1], count: D}
velocity:
  x: 1 + 0.5*sum(eta[j]*sin(x + j), j, 1, D)/D
initial: max(0, 1 - 2*abs(x))
