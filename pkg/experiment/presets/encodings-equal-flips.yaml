name: encodings-equal-flips
description: Node against synapse encoding, with three flips a genome for both, so that the longer genome is not also mutated more.
seed: 1
replications: 10
evolution:
  population: 100
  generations: 200
  epochs: 10
  mutation: 3/L
sweep:
  - task: [light-switching]
    controller: [static, plastic]
    encoding: [synapse, node]
    hidden: [0]
  - task: [gradient-grey]
    controller: [static, plastic]
    encoding: [synapse, node]
    hidden: [2]
