name: static-vs-plastic
description: Static against plastic controllers on two tasks, the six conditions of van Lankveld, de Croon and Tuyls.
seed: 1
replications: 10
evolution:
  encoding: synapse
  population: 100
  generations: 200
  crossover: 0.2
  mutation: 0.05
  epochs: 10
sweep:
  - task: [light-switching]
    controller: [static, plastic]
    hidden: [0]
  - task: [gradient-grey]
    controller: [static, plastic]
    hidden: [0, 2]
