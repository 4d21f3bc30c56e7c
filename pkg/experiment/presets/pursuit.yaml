name: pursuit
description: A predator and a prey twice as fast evolve against each other. The latest champion alone against past ones, and random search.
seed: 1
replications: 30
evolution:
  task: pursuit
  groups:
    predator: {speed: 72, camera_angle: 150, sensors: {camera: 5}}
    prey: {}
  network: feedforward
  population: 40
  generations: 100
  mutation: 3/L
sweep: # each individual plays 10 games
  - {opponents: 1, optimizer: ga, with: {epochs: 10}}
  - {opponents: 10, optimizer: [ga, random], with: {epochs: 1}}
