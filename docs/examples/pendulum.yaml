# brood run pendulum.yaml --evaluator pendulum='python3 pendulum.py'
name: pendulum
description: Swing a pendulum up with a motor too weak to lift it.
replications: 5
evolution:
  evaluator: pendulum
  genome: {reals: 20}
  population: 20
  generations: 60
  parameters: {motor: 5}
sweep:
  optimizer: [sep-cma-es, random]
