# A large network in the looping maze. No epoch ends early, so the cycles can be counted from these keys.
name: large-network
replications: 2
evolution:
  task: looping-maze
  network: feedforward
  layers: [64, 64]
  optimizer: openai-es
  population: 100
  generations: 50
  epochs: 16
  cycles: 300
