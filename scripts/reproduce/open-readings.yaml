# A half fraction of the 3 x 2 x 2 x 2 readings of the static-versus-plastic paper. readings.py has the rules of its verdicts.
name: open-readings
description: The paper's six conditions under twelve combinations of its open readings.
seed: 1
replications: 10
evolution: {population: 100, generations: 200, crossover: 0.2, epochs: 10}
sweep:
  # The twelve readings. Only here do all four factors act. Each pair of factors is balanced.
  # Light switching runs for twice the 60 generations by which the paper's curves are flat.
  - {task: light-switching, generations: 120, controller: plastic, carry_weights: false, mutation: 0.05, camera_threshold: 0}
  - {task: light-switching, generations: 120, controller: plastic, carry_weights: false, mutation: 0.025, camera_threshold: 0.5}
  - {task: light-switching, generations: 120, controller: plastic, carry_weights: true, mutation: 0.05, camera_threshold: 0.5}
  - {task: light-switching, generations: 120, controller: plastic, carry_weights: true, mutation: 0.025, camera_threshold: 0}
  - {task: light-switching, generations: 120, controller: plastic, clip_learning: true, carry_weights: false, mutation: 0.05, camera_threshold: 0.5}
  - {task: light-switching, generations: 120, controller: plastic, clip_learning: true, carry_weights: false, mutation: 0.025, camera_threshold: 0}
  - {task: light-switching, generations: 120, controller: plastic, clip_learning: true, carry_weights: true, mutation: 0.05, camera_threshold: 0}
  - {task: light-switching, generations: 120, controller: plastic, clip_learning: true, carry_weights: true, mutation: 0.025, camera_threshold: 0.5}
  - {task: light-switching, generations: 120, controller: plastic, clamp_output: true, carry_weights: false, mutation: 0.05, camera_threshold: 0}
  - {task: light-switching, generations: 120, controller: plastic, clamp_output: true, carry_weights: false, mutation: 0.025, camera_threshold: 0.5}
  - {task: light-switching, generations: 120, controller: plastic, clamp_output: true, carry_weights: true, mutation: 0.05, camera_threshold: 0.5}
  - {task: light-switching, generations: 120, controller: plastic, clamp_output: true, carry_weights: true, mutation: 0.025, camera_threshold: 0}
  # Gradient grey has no camera, so the twelve are a full factorial there.
  - {task: gradient-grey, controller: plastic, hidden: [0, 2], clamp_output: [false, true], carry_weights: [false, true], mutation: [0.05, 0.025]}
  - {task: gradient-grey, controller: plastic, hidden: [0, 2], clip_learning: true, carry_weights: [false, true], mutation: [0.05, 0.025]}
  # Static controllers do not learn, so readings that differ only in learning share these conditions.
  - {task: light-switching, generations: 120, controller: static, clamp_output: [false, true], mutation: [0.05, 0.025], camera_threshold: [0, 0.5]}
  - {task: gradient-grey, controller: static, hidden: [0, 2], clamp_output: [false, true], mutation: [0.05, 0.025]}
