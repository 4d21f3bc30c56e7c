package main

import "github.com/brood/brood/scripts/internal/lanes"

// forward returns x with the sign of the direction in which a robot plays.
func (p pitch) forward(robot int, x lanes.Float) lanes.Float {
	if robot < p.teamSize {
		return x
	}
	return x.Neg()
}

// perceive returns where a robot is behind the ball.
func (p pitch) perceive(robot int) lanes.Mask {
	return p.forward(robot, p.ball().x.Sub(p.robot(robot).x)).Ge(p.constant("BehindMargin"))
}

// selected returns the assemblage that a robot's policy selects, and counts its steps behind the ball.
func (p pitch) selected(robot int) lanes.Int {
	behind, policy := p.perceive(robot), p.state.Field("Policies").At(robot)
	if robot < p.teamSize {
		count := p.state.Field("Behind").At(robot)
		count.Store(count.LoadInt().Sub(behind.Int()))
	}
	return behind.SelectInt(policy.At(1).LoadInt(), policy.At(0).LoadInt())
}
