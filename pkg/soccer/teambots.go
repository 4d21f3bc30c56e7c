package soccer

import "github.com/brood/brood/pkg/soccer/internal/vector"

// This file holds the motor schemas of the TeamBots model, which follows Balch's demonstration team
// in his simulator of that name. That team also kicks and turns at a limited rate, and these robots
// do neither. docs/design/model-soccer.md tabulates the schemas.

// safetyMargin is what a robot adds to its radius, in metres, to get the gap that it keeps from team-mates.
const safetyMargin = 0.1

// teamBotsForces sets each robot's force to the sum of the schemas of the assemblage that it runs.
func (p *pitch) teamBotsForces(running *[robots]Assemblage, force *[robots]Point) {
	p.spreadOut(force)
	for i, a := range running {
		at, ownGoal := p.robots[i], Point{float32(-attackDirection(i) * p.GoalLine), 0}
		switch a {
		case MoveToBall:
			force[i] = moveTo(at, p.strikingPoint(ownGoal)).plus(force[i])
		case GetBehindBall:
			midpoint := p.ball.plus(ownGoal).times(0.5)
			force[i] = moveTo(at, midpoint).plus(p.swirlTowards(at, midpoint)).plus(force[i])
		case MoveToBackField: // which does not avoid team-mates
			force[i] = stayNearGoal(at, ownGoal).plus(moveTo(at, p.ball))
		}
	}
}

// strikingPoint is one robot radius behind the ball, as seen from the centre of the opponents' goal.
func (p *pitch) strikingPoint(ownGoal Point) Point {
	fromTheirGoal := p.ball.plus(ownGoal) // their goal is at −ownGoal
	return p.ball.plus(fromTheirGoal.times(p.RobotRadius / root(fromTheirGoal.length2())))
}

// swirlTowards is the schema that dodges the ball on the way to a target. It acts while the ball is
// within 90° of that way, at right angles to the ball and on the target's side of it.
func (p *pitch) swirlTowards(at, target Point) Point {
	toBall, toTarget := p.ball.minus(at), target.minus(at)
	distance := root(toBall.length2())
	if distance >= p.SwirlRange || toBall.dot(toTarget) < 0 {
		return Point{}
	}
	strength := p.SwirlGain - float32(distance*p.SwirlSlope)
	if toBall.left().dot(toTarget) < 0 {
		strength = -strength
	}
	return toBall.left().times(strength / distance)
}

// stayNearGoal is the schema that draws a robot to the centre of its own goal, and fades close to it.
func stayNearGoal(at, ownGoal Point) Point {
	toGoal := ownGoal.minus(at)
	distance := root(toGoal.length2())
	strength := min(max((distance-vector.GoalDeadZone)*vector.GoalSlope, 0), vector.GoalGain)
	return toGoal.times(strength / distance)
}

// spreadOut is the schema that avoids team-mates, found for all robots at once. Each team-mate in
// range pushes straight away, the harder the smaller the gap from the robot's centre to its rim. A
// sum longer than 1 gets the length of the strongest push.
func (p *pitch) spreadOut(force *[robots]Point) {
	var strongest [robots]float32
	for i := range robots {
		for j := i + 1; j%TeamSize != 0; j++ {
			apart := p.robots[i].minus(p.robots[j])
			distance := root(apart.length2())
			gap := distance - p.RobotRadius
			if gap >= p.AvoidRange {
				continue
			}
			strength := float32((p.AvoidRange - gap) * p.AvoidSlope)
			if gap < p.SafetyGap {
				strength = vector.UnlimitedPush
			}
			push := apart.times(strength / distance)
			force[i], force[j] = force[i].plus(push), force[j].minus(push)
			strongest[i], strongest[j] = max(strongest[i], strength), max(strongest[j], strength)
		}
		gain := p.AvoidGain
		if sum2 := force[i].length2(); sum2 > 1 {
			gain *= strongest[i] / root(sum2)
		}
		force[i] = force[i].times(gain)
	}
}
