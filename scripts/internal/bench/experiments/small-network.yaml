# A small network in a maze of 12 walls. No epoch ends early, so the cycles can be counted from these keys.
name: small-network
replications: 1
evolution:
  network: feedforward
  layers: [8]
  optimizer: map-elites
  descriptor: [final_x, final_y]
  archive: {cells: [30, 30], ranges: [[-500, 500], [-500, 500]]}
  population: 1000
  generations: 400
  epochs: 1
  cycles: 250
  task:
    sensors: {infrared: each}
    walls:
      - points: [[-500, -500], [500, -500], [500, 500], [-500, 500], [-500, -500]]
    obstacles:
      - points: [[-250, -250], [-250, 250]]
      - points: [[-250, 250], [-50, 320]]
      - points: [[-250, -250], [250, -200]]
      - points: [[0, -500], [50, -380]]
      - points: [[250, -200], [250, 150]]
      - points: [[250, 150], [0, 50]]
      - points: [[500, 300], [150, 350]]
      - points: [[-500, 0], [-380, 50]]
    zones:
      - {at: [-400, 400], radius: 1500, at_end: true, fitness: [nearness]}
    starts:
      - {at: [-350, -380], heading: 0}
