name: pursuit
description: A predator and a prey twice as fast evolve against each other. The latest champion alone against past ones, and random search.
seed: 1
replications: 10
evolution:
  task: pursuit
  groups:
    predator: {speed: 72, sensors: {camera: 5}}
    prey: {}
  network: feedforward
  population: 40
  generations: 60
sweep: # each individual plays 10 games
  - {opponents: 1, optimizer: ga, with: {epochs: 10}}
  - {opponents: 10, optimizer: [ga, random], with: {epochs: 1}}
