# Obstacle avoidance with the fitness of Floreano and Mondada (1994), in a maze of our own.
# Lengths are in millimetres; x runs to the right and y upwards.
name: looping-maze
description: Drive round the loop, fast and straight, and keep away from the walls.
cycles: 300
collision: stop
sensors: {infrared: each}

walls:
  - points:
      - [-320, -250]
      - [320, -250]
      - [400, -170]
      - [400, 170]
      - [320, 250]
      - [120, 250]
      - [0, 130]
      - [-120, 250]
      - [-320, 250]
      - [-400, 170]
      - [-400, -170]
      - [-320, -250]
obstacles:
  - points: [[-240, -90], [240, -90], [240, 90], [190, 90], [40, -60], [-40, -60], [-190, 90], [-240, 90]]
zones: # one without a place covers the whole arena
  - {fitness: [speed, straightness, clearance]}
