# Predator and prey, after Nolfi and Floreano, "Coevolving Predator and Prey Robots". It needs the two groups:
#   groups: {predator: {speed: 72, sensors: {camera: 5}}, prey: {}}
# The prey earns the share of the epoch for which it stays free, and the predator earns the rest.
description: The predator must touch the prey, and the prey must stay free.
cycles: 300
sensors: {infrared: each}

walls:
  - points: [[-235, -235], [235, -235], [235, 235], [-235, 235], [-235, -235]]
zones:
  - {for: prey, fitness: [presence]}
  - {for: predator, fitness: [presence], weight: -1}
  - {for: predator, fitness: [presence], at_end: true}
  - {name: catch, for: predator, round: prey, radius: 60, end: true}
starts:
  - {for: predator, at: [-120, 0], size: [60, 300]}
  - {for: prey, at: [120, 0], size: [60, 300]}
