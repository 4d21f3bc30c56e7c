# A T-maze with a light as its cue, after Jakobi (1997), in dimensions of our own.
# Lengths are in millimetres; x runs to the right and y upwards.
name: t-maze
description: Drive up the stem, and turn to the side on which a lamp was shining.
cycles: 150
collision: slide
sensors: {infrared: pairs, ambient: groups}

walls:
  - points:
      - [-80, -300]
      - [80, -300]
      - [80, 100]
      - [400, 100]
      - [400, 260]
      - [-400, 260]
      - [-400, 100]
      - [-80, 100]
      - [-80, -300]
lamps:
  - {name: left, at: [-80, -50], lit: false}
  - {name: right, at: [80, -50], lit: false}
zones:
  - {name: left goal, at: [-320, 180], size: [160, 160], while_lit: [left], fitness: [presence]}
  - {name: right goal, at: [320, 180], size: [160, 160], while_lit: [right], fitness: [presence]}
starts: # each epoch lights one cue
  - {at: [0, -230], size: [40, 40], heading: 90, switch_on: [left]}
  - {at: [0, -230], size: [40, 40], heading: 90, switch_on: [right]}
