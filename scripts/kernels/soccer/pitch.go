package main

import "github.com/brood/brood/scripts/internal/lanes"

// A pitch writes the code of a step. The state lives in memory, since it would fill 25 registers.
type pitch struct {
	*lanes.Kernel
	constants, state lanes.Ref
	teamSize, robots int
}

func (p pitch) constant(name string) lanes.Float { return p.constants.Field(name).Broadcast() }

func (p pitch) ball() point {
	return point{p.state.Field("BallX").Load(), p.state.Field("BallY").Load()}
}

func (p pitch) robot(i int) point {
	return point{p.state.Field("X").At(i).Load(), p.state.Field("Y").At(i).Load()}
}

func (p pitch) place(i int, at point) {
	p.state.Field("X").At(i).Store(at.x)
	p.state.Field("Y").At(i).Store(at.y)
}

func (p pitch) unit(q point) point { return q.times(p.Float(1).Div(root(q.length2()))) }

func (p pitch) clamp(x lanes.Float, limit string) lanes.Float {
	high := p.constant(limit)
	return x.Clamp(high.Neg(), high)
}

func (p pitch) confine(robot point) point {
	return point{p.clamp(robot.x, "RobotLimitX"), p.clamp(robot.y, "RobotLimitY")}
}

func (p pitch) step() {
	p.Comment("drive")
	p.IfElse(p.constants.Field("Model").Scalar().Eq(p.Const("TeamBots")),
		func() { p.drive(p.teamBotsForces()) },
		func() { p.drive(p.simpleForces()) })
	noise := loadNoise(p.state.Field("Noise"))
	angle := noise.uniform().Mul(p.constant("BumpNoise"))
	noise.store(p.state.Field("Noise"))
	p.separateRobots()
	p.roll()
	p.bump(angle)
}

func (p pitch) drive(forces []point) {
	noise := loadNoise(p.state.Field("Noise"))
	pipeline(p.robots, func(i int, wait func()) {
		length := forces[i].length2().Max(1).Sqrt()
		wait()
		stride := p.constant("Stride").Div(length)
		wait()
		slip := noise.uniformPair().times(p.constant("MotorNoise"))
		p.place(i, p.robot(i).plus(forces[i].times(stride)).plus(slip))
	})
	noise.store(p.state.Field("Noise"))
}

// pairs lists the pairs within each group of consecutive robots, in the plain model's order.
func (p pitch) pairs(group int) (pairs [][2]int) {
	for i := range p.robots {
		for j := i + 1; j%group != 0; j++ {
			pairs = append(pairs, [2]int{i, j})
		}
	}
	return pairs
}

// repel adds to each robot's sum the forces from the others in its group of consecutive robots. A
// pair feels strength times its offset while its squared distance is below the named constant.
func (p pitch) repel(sums []point, group int, within2 string, strength func(d2 lanes.Float, wait func()) lanes.Float) {
	pairs := p.pairs(group)
	pipeline(len(pairs), func(n int, wait func()) {
		i, j := pairs[n][0], pairs[n][1]
		apart := p.robot(i).minus(p.robot(j))
		d2 := apart.length2()
		wait()
		scale := strength(d2, wait)
		wait()
		force := apart.times(d2.Lt(p.constant(within2)).Keep(scale))
		sums[i], sums[j] = sums[i].plus(force), sums[j].minus(force)
	})
}

func (p pitch) separateRobots() {
	p.Comment("separateRobots")
	moved := make([]point, p.robots)
	for i := range moved {
		moved[i] = p.robot(i)
	}
	p.repel(moved, p.robots, "RobotContact2", func(d2 lanes.Float, wait func()) lanes.Float {
		distance := root(d2)
		wait()
		share := p.constant("RobotRadius").Div(distance)
		wait()
		return share.Sub(0.5)
	})
	for i, robot := range moved {
		p.place(i, p.confine(robot))
	}
}

func (p pitch) heading() point {
	return point{p.state.Field("HeadingX").Load(), p.state.Field("HeadingY").Load()}
}

func (p pitch) roll() {
	p.Comment("roll")
	heading, speed := p.heading(), p.state.Field("Speed").Load()
	ball := p.ball().plus(heading.times(speed))
	inside := p.clamp(ball.y, "BallLimitY")
	p.state.Field("BallX").Store(ball.x)
	p.state.Field("BallY").Store(inside.Sub(ball.y.Sub(inside)))
	p.state.Field("HeadingY").Store(inside.Ne(ball.y).Select(heading.y.Neg(), heading.y))
	p.state.Field("Speed").Store(speed.Sub(p.constant("Friction")).Max(0))
}

func (p pitch) bump(angle lanes.Float) {
	p.Comment("bump")
	away, touched := p.separateFromBall()
	p.separateFromBall()
	heading := choose(touched, p.unit(away.plus(away.left().times(tan(angle)))), p.heading())
	p.state.Field("HeadingX").Store(heading.x)
	p.state.Field("HeadingY").Store(heading.y)
	p.state.Field("Speed").Store(touched.Select(p.constant("BumpSpeed"), p.state.Field("Speed").Load()))
}

func (p pitch) separateFromBall() (away point, touched lanes.Mask) {
	ball := p.ball()
	shifted := ball
	away, touched = point{p.Float(0), p.Float(0)}, p.Mask(false)
	pipeline(p.robots, func(i int, wait func()) {
		d2 := ball.minus(p.robot(i)).length2()
		distance := root(d2)
		wait()
		ratio := p.constant("BallContact").Div(distance)
		wait()
		wait()
		touches := d2.Lt(p.constant("BallContact2"))
		overlap := ball.minus(p.robot(i)).times(touches.Keep(ratio.Sub(1)))
		rim := p.robot(i).minus(overlap)
		away, touched = away.plus(overlap), touched.Or(touches)
		wait()
		robot := p.confine(rim)
		p.place(i, robot)
		shifted = shifted.plus(robot.minus(rim))
	})
	p.state.Field("BallX").Store(shifted.x)
	p.state.Field("BallY").Store(p.clamp(shifted.y, "BallLimitY"))
	return away, touched
}

func tan(x lanes.Float) lanes.Float {
	x2 := x.Mul(x)
	return x.Mul(x2.Mul(x2.Mul(2.0 / 15).Add(1.0 / 3)).Add(1))
}
