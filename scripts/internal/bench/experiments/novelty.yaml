# Many short epochs, so that the search for neighbours counts.
name: novelty
replications: 1
evolution:
  task: maze
  network: feedforward
  layers: [8]
  optimizer: novelty
  descriptor: [final_x, final_y]
  population: 10000
  generations: 20
  epochs: 1
  cycles: 40
