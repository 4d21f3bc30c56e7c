name: soccer-census
description: Does diversity win games? All 495 teams of four fixed policies against the control team.
seed: 1
census:
  points: 1000
