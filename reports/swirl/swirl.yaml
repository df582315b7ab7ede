title: LeVeque's swirling deformation of a cone
time: '1.5'
space:
  x: ['0', '1']
  y: ['0', '1']
parameters:
  strength: ['0.25', '0.5']
define: {g: strength*cos(pi*t/1.5)}
velocity: {x: g*sin(pi*x)^2*sin(2*pi*y), y: -g*sin(pi*y)^2*sin(2*pi*x)}
initial: max(0, 1 - sqrt((x - 0.5)^2 + (y - 0.25)^2)/0.15)
