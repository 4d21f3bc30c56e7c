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

// assemble returns the sum of the schemas that are particular to an assemblage.
func (p *pitch) assemble(robot int, a Assemblage) Point {
	at, forward := p.robots[robot], attackDirection(robot)
	switch a {
	case GetBehindBall:
		midway := Point{float32((p.ball.X - float32(forward*p.GoalLine)) * 0.5), p.ball.Y}
		return moveTo(at, midway).plus(p.swirl(at, forward))
	case MoveToBackField:
		backField := Point{float32(-forward * p.BackField), 0}
		return moveTo(at, backField).plus(moveTo(at, p.ball))
	default:
		return moveTo(at, p.ball)
	}
}

// moveTo is the schema that draws a robot to a target.
func moveTo(at, target Point) Point { return target.minus(at).unit() }

// swirl is the schema that dodges a near ball: it points round the ball, the shorter way to the side
// of the robot's own goal.
func (p *pitch) swirl(at Point, forward float32) Point {
	toBall := p.ball.minus(at)
	if toBall.length2() >= p.SwirlRange2 {
		return Point{}
	}
	gain := p.SwirlGain * forward
	if toBall.Y < 0 {
		gain = -gain
	}
	return toBall.unit().left().times(gain)
}

// avoidTeamMates is the schema that all assemblages share. It points away from the team-mates in
// range, the nearer counting for more, and is found for all robots at once, pair by pair.
func (p *pitch) avoidTeamMates(force *[robots]Point) {
	for i := range robots {
		for j := i + 1; j%TeamSize != 0; j++ {
			apart := p.robots[i].minus(p.robots[j])
			if d2 := apart.length2(); d2 < p.AvoidRange2 {
				away := apart.times(1 / (d2 + tiny))
				force[i], force[j] = force[i].plus(away), force[j].minus(away)
			}
		}
		if force[i] != (Point{}) {
			force[i] = force[i].times(p.AvoidGain / root(force[i].length2()))
		}
	}
}
