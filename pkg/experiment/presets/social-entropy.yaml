name: social-entropy
description: Balch's Q-learning soccer teams under global and local reward, and how diverse they become.
seed: 1
replications: 10
soccer:
  games: 100
  points: 10
sweep:
  reward: [global, local]
