package soccer

// attackDirection returns the sign of X in the direction in which a robot plays.
func attackDirection(robot int) float32 {
	if robot < TeamSize {
		return 1
	}
	return -1
}

// perceive returns a robot's perceptual state: the paper's behind_ball.
func (p *pitch) perceive(robot int) int {
	if (p.ball.X-p.robots[robot].X)*attackDirection(robot) >= p.BehindMargin {
		return BehindBall
	}
	return NotBehindBall
}

// teamStates returns the perceptual state of the team's robot i as bit i.
func (p *pitch) teamStates() (bits uint32) {
	for i := range TeamSize {
		bits |= uint32(p.perceive(i)) << i
	}
	return bits
}
