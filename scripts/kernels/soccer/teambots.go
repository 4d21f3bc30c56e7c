package main

import (
	"slices"

	"github.com/brood/brood/scripts/internal/lanes"
)

// teamBotsForces finds only two vectors for each robot, because every assemblage is the sum of a
// pull to a target and a pull to or round the ball (or none).
func (p pitch) teamBotsForces() []point {
	strikingPoints := []point{p.strikingPoint(0), p.strikingPoint(p.teamSize)}
	forces := p.spreadOut()
	pipeline(p.robots, func(i int, wait func()) {
		assemblage := p.selected(i)
		runs := func(name string) lanes.Mask { return assemblage.Eq(p.Const(name)) }
		midpoint := p.ball().plus(p.ownGoal(i)).times(p.Float(0.5))
		target := choose(runs("MoveToBall"), strikingPoints[i/p.teamSize], choose(runs("GetBehindBall"), midpoint, p.ownGoal(i)))
		toTarget := target.minus(p.robot(i))
		targetDistance, ballDistance := root(toTarget.length2()), root(p.ball().minus(p.robot(i)).length2())
		wait()
		defends, swirl := runs("MoveToBackField"), p.swirlStrength(i, toTarget, ballDistance)
		targetScale := defends.Select(p.goalStrength(targetDistance), 1).Div(targetDistance)
		ballScale := defends.Select(1, runs("GetBehindBall").Keep(swirl)).Div(ballDistance)
		wait()
		defends = runs("MoveToBackField") // comparing again is cheaper than keeping the mask
		toBall := p.ball().minus(p.robot(i))
		pulls := toTarget.times(targetScale).plus(choose(defends, toBall, toBall.left()).times(ballScale))
		forces[i] = choose(defends, pulls, pulls.plus(forces[i]))
	})
	return forces
}

func (p pitch) ownGoal(robot int) point {
	return point{p.forward(robot, p.constant("GoalLine")).Neg(), p.Float(0)}
}

func (p pitch) strikingPoint(robot int) point {
	fromTheirGoal := p.ball().plus(p.ownGoal(robot))
	return p.ball().plus(fromTheirGoal.times(p.constant("RobotRadius").Div(root(fromTheirGoal.length2()))))
}

// swirlStrength is the signed strength in the plain model's swirlTowards.
func (p pitch) swirlStrength(robot int, toTarget point, ballDistance lanes.Float) lanes.Float {
	toBall := p.ball().minus(p.robot(robot))
	strength := p.constant("SwirlGain").Sub(ballDistance.Mul(p.constant("SwirlSlope")))
	strength = toBall.left().dot(toTarget).Lt(0).Select(strength.Neg(), strength)
	return ballDistance.Lt(p.constant("SwirlRange")).And(toBall.dot(toTarget).Ge(0)).Keep(strength)
}

// goalStrength is the strength in the plain model's stayNearGoal.
func (p pitch) goalStrength(distance lanes.Float) lanes.Float {
	return distance.Sub(p.Number("GoalDeadZone")).Mul(p.Number("GoalSlope")).Clamp(0, p.Number("GoalGain"))
}

func (p pitch) spreadOut() []point {
	forces := slices.Repeat([]point{{p.Float(0), p.Float(0)}}, p.robots)
	strongest := slices.Repeat([]lanes.Float{p.Float(0)}, p.robots)
	pairs := p.pairs(p.teamSize)
	pipeline(len(pairs), func(n int, wait func()) {
		i, j := pairs[n][0], pairs[n][1]
		distance := root(p.robot(i).minus(p.robot(j)).length2())
		wait()
		gap := distance.Sub(p.constant("RobotRadius"))
		strength := p.constant("AvoidRange").Sub(gap).Mul(p.constant("AvoidSlope"))
		strength = gap.Lt(p.constant("SafetyGap")).Select(p.Number("UnlimitedPush"), strength)
		strength = gap.Lt(p.constant("AvoidRange")).Keep(strength)
		scale := strength.Div(distance)
		strongest[i], strongest[j] = strongest[i].Max(strength), strongest[j].Max(strength)
		wait()
		push := p.robot(i).minus(p.robot(j)).times(scale)
		forces[i], forces[j] = forces[i].plus(push), forces[j].minus(push)
	})
	pipeline(p.robots, func(i int, wait func()) {
		sum2 := forces[i].length2()
		length := root(sum2)
		wait()
		scale := strongest[i].Div(length)
		wait()
		forces[i] = forces[i].times(p.constant("AvoidGain").Mul(sum2.Gt(1).Select(scale, 1)))
	})
	return forces
}
