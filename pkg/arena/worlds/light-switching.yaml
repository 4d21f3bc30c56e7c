# The first task of van Lankveld, de Croon and Tuyls, after Floreano and Urzelai.
# Lengths are in millimetres; x runs to the right and y upwards.
name: light-switching
description: Go to the black mark to switch the lamp on, then stay under the lamp.
cycles: 500
collision: slide
sensors: {infrared: pairs, ambient: groups, camera: 3}

walls:
  - points: [[-300, -200], [300, -200], [300, 200], [-300, 200], [-300, -200]]
marks:
  - {from: [300, -25], to: [300, 25], brightness: 0}
lamps:
  - {name: lamp, at: [-300, 0], lit: false, reach: 200}
floor: # for pictures only, since the floor sensor feeds nothing here
  - {at: [300, 0], radius: 100, brightness: 0}
  - {at: [-300, 0], radius: 100, brightness: 0.5}
zones:
  - {name: switch, at: [300, 0], radius: 100, switch_on: [lamp]}
  - {name: goal, at: [-300, 0], radius: 100, while_lit: [lamp], fitness: [presence]}
starts:
  - {at: [0, 0], size: [600, 400]} # anywhere, facing any way
