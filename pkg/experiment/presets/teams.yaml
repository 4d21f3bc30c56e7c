name: teams
description: Three robots share light switching, and one must hold the switch. Static against plastic, and clones against mixed teams.
seed: 1
replications: 10
evolution:
  task: teams
  robots: 3
  population: 100
  generations: 150
  epochs: 4
  mutation: 3/L # equal flips a genome, though a mixed team's is three times as long
sweep:
  controller: [static, plastic]
  team: [clones, mixed]
