# The second task of van Lankveld, de Croon and Tuyls.
# Lengths are in millimetres; x runs to the right and y upwards.
name: gradient-grey
description: Follow the darkening floor to the white circle, and stay at its centre.
cycles: 300
collision: end
sensors: {infrared: each, floor: true}

walls:
  - points: # a regular octagon, 600 between opposite walls
      - [300, -124.264]
      - [300, 124.264]
      - [124.264, 300]
      - [-124.264, 300]
      - [-300, 124.264]
      - [-300, -124.264]
      - [-124.264, -300]
      - [124.264, -300]
      - [300, -124.264]
floor:
  - {at: [0, 0], radius: 300, brightness: 1, inner_radius: 100, inner_brightness: 0}
  - {at: [0, 0], radius: 100, brightness: 1}
zones:
  - {name: goal, at: [0, 0], radius: 100, fitness: [nearness]}
starts:
  - {at: [-240, 0], heading: 0}
  - {at: [0, 240], heading: 0}
  - {at: [0, -240], heading: 0}
