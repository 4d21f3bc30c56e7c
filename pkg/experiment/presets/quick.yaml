name: quick
description: A few seconds over both tasks, both controllers and both encodings, with and without hidden neurons.
seed: 1
replications: 2
evolution:
  population: 32
  generations: 15
  epochs: 3
sweep:
  task: [light-switching, gradient-grey]
  controller: [static, plastic]
  encoding: [synapse, node]
  hidden: [0, 2]
