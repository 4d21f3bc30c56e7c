name: encodings
description: Does node encoding, with one gene a neuron, manage the tasks as well as synapse encoding?
seed: 1
replications: 10
evolution:
  population: 100
  generations: 200
  epochs: 10
sweep:
  - task: [light-switching]
    controller: [static, plastic]
    encoding: [synapse, node]
    hidden: [0]
  - task: [gradient-grey]
    controller: [static, plastic]
    encoding: [synapse, node]
    hidden: [2]
