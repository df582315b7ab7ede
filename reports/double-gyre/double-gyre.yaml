title: A front stirred by the unsteady double gyre
time: '2'
space:
  x: ['0', '2']
  y: ['0', '1']
parameters:
  A: ['0.05', '0.1']
  e: ['0.1', '0.25']
  omega: [pi/10, pi/5]
define: {a: e*sin(omega*t), f: a*x^2 + (1 - 2*a)*x}
velocity: {x: -pi*A*sin(pi*f)*cos(pi*y), y: pi*A*cos(pi*f)*sin(pi*y)*(2*a*x + 1 -
    2*a)}
initial: min(1, max(0, 2*y - 0.5))
