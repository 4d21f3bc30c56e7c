name: maze
description: A deceptive maze, under a search for fitness and two searches for diverse behaviour.
seed: 1
replications: 10
evolution:
  task: maze
  network: feedforward
  layers: [8]
  epochs: 1
  population: 100
  generations: 200
  measures: [final_x, final_y, reached.goal]
  descriptor: [final_x, final_y]
  archive: {cells: [30, 24], ranges: [[-450, 450], [-350, 350]]}
sweep:
  optimizer: [ga, novelty, map-elites]
