# Light switching for a team: the lamp is lit only while some robot stays on the switch, so one must give up earning.
# Three robots can earn 2/3 at most, and a lone robot nothing. Lengths are in millimetres.
name: teams
description: One robot holds the switch at the black mark, while the others stay under the lamp.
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
zones: # they act in order, so each cycle puts the lamp out unless the switch lights it again
  - {switch_off: [lamp]}
  - {name: switch, at: [300, 0], radius: 100, switch_on: [lamp]}
  - {name: goal, at: [-300, 0], radius: 100, while_lit: [lamp], fitness: [presence]}
starts:
  - {at: [0, 0], size: [600, 400]} # anywhere, facing any way
