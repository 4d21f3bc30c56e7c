name: reversal
description: A T-maze whose reward changes sides, under static, plastic and modulated networks.
seed: 1
replications: 10
evolution:
  task: reversal
  network: ctrnn # recurrent, so that a static network too can remember an arm
  hidden: 2
  epochs: 4
  population: 100
  generations: 200
  mutation: 3/L # so that the longer genomes are not also mutated more
sweep:
  - controller: [static]
    modulated: [false]
  - controller: [plastic]
    modulated: [false, true]
