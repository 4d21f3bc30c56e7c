name: large-genome
replications: 1
evolution:
  evaluator: nothing
  genome: {reals: 100000}
  optimizer: random
  population: 2
