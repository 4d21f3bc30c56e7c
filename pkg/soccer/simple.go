package soccer

// This file holds the motor schemas of the Simple model.

// simpleForces sets each robot's force to the sum of the schemas of the assemblage that it runs.
func (p *pitch) simpleForces(running *[robots]Assemblage, force *[robots]Point) {
	p.avoidTeamMates(force)
	for i, a := range running {
		force[i] = p.assemble(i, a).plus(force[i])
	}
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
