name: aggregation
description: Ten clones gather, under the genetic algorithm and under random search with the same budget.
seed: 1
replications: 10
evolution:
  task: aggregation
  robots: 10
  controller: static
  population: 50
  generations: 100
  epochs: 4
  mutation: 3/L
  measures: [cohesion, collisions]
sweep:
  optimizer: [ga, random]
