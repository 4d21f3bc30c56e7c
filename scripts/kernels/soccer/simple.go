package main

import (
	"slices"

	"github.com/brood/brood/scripts/internal/lanes"
)

func (p pitch) simpleForces() []point {
	forces := p.avoidTeamMates()
	pipeline(p.robots, func(i int, wait func()) { forces[i] = p.assemble(i, wait).plus(forces[i]) })
	return forces
}

// toPlace returns the offset to the place that an assemblage draws a robot to, if it has one.
func (p pitch) toPlace(robot int, assemblage lanes.Int) point {
	getsBehind, ball := assemblage.Eq(p.Const("GetBehindBall")), p.ball()
	midway := ball.x.Sub(p.forward(robot, p.constant("GoalLine"))).Mul(0.5)
	backField := p.forward(robot, p.constant("BackField")).Neg()
	return point{getsBehind.Select(midway, backField), getsBehind.Keep(ball.y)}.minus(p.robot(robot))
}

// assemble finds two directions for all three assemblages, because each is the sum of a pull to a
// place (or none) and a pull to or round the ball.
func (p pitch) assemble(robot int, wait func()) point {
	assemblage := p.selected(robot)
	toPlace := p.toPlace(robot, assemblage)
	placeDistance := root(toPlace.length2())
	ballDistance2 := p.ball().minus(p.robot(robot)).length2()
	ballDistance := root(ballDistance2)
	wait()
	perPlace, perBall := p.Float(1).Div(placeDistance), p.Float(1).Div(ballDistance)
	wait()
	pull := toPlace.times(assemblage.Gt(p.Const("MoveToBall")).Keep(perPlace))
	toBall := p.ball().minus(p.robot(robot))
	towards := toBall.times(perBall)
	gain := p.forward(robot, p.constant("SwirlGain"))
	gain = ballDistance2.Lt(p.constant("SwirlRange2")).Keep(toBall.y.Lt(0).Select(gain.Neg(), gain))
	return pull.plus(choose(assemblage.Eq(p.Const("GetBehindBall")), towards.left().times(gain), towards))
}

func (p pitch) avoidTeamMates() []point {
	forces := slices.Repeat([]point{{p.Float(0), p.Float(0)}}, p.robots)
	p.repel(forces, p.teamSize, "AvoidRange2", func(d2 lanes.Float, _ func()) lanes.Float {
		return p.Float(1).Div(d2.Add(tiny))
	})
	pipeline(p.robots, func(i int, wait func()) {
		length := root(forces[i].length2())
		wait()
		scale := p.constant("AvoidGain").Div(length)
		wait()
		forces[i] = forces[i].times(scale)
	})
	return forces
}
