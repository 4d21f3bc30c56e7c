package main

import "github.com/brood/brood/scripts/internal/lanes"

// robots are the sim.Robots in a sim.Scene.
type robots struct {
	walls
	state, nearby lanes.Ref
	mates         *mates // nil in the kernel for lone robots
}

func (r robots) position() point {
	return point{r.state.Field("X").Load(), r.state.Field("Y").Load()}
}

func (r robots) heading() point {
	return point{r.state.Field("Cos").Load(), r.state.Field("Sin").Load()}
}

func accumulate(total lanes.Ref, x lanes.Float) { total.Store(x.Add(total.Load())) }

func storeWhere(mask lanes.Mask, to lanes.Ref, x lanes.Operand) { to.Store(mask.Select(x, to.Load())) }

// physics reads a number of each lane's sim.Physics.
func (r robots) physics(field string) lanes.Float { return r.state.Field(field).Load() }

// drawNoise moves the state of the noise on.
func (r robots) drawNoise(state *lanes.Var[lanes.Int], scale lanes.Float) lanes.Float {
	state.Set(state.Get().Mul(r.Const("NoiseMultiplier")))
	return state.Get().ToFloat().Mul(scale)
}

// motion adds the motors' noise to the wheels' speeds, and returns the turn and the step that they give.
func (r robots) motion(left, right lanes.Float) (angle, step lanes.Float) {
	wheels := newMovable(point{left, right})
	r.If(is(r.scene.Field("Slips")), func() {
		noise, scale := lanes.NewVar(r.state.Field("Noise").LoadInt()), r.physics("MotorNoise")
		wheels.set(wheels.get().plus(point{r.drawNoise(noise, scale), r.drawNoise(noise, scale)}))
		r.state.Field("Noise").Store(noise.Get())
	})
	left, right = wheels.x.Get(), wheels.y.Get()
	return right.Sub(left).Mul(r.physics("Turn")), left.Add(right).Mul(r.physics("Step"))
}

// turn returns the new heading.
func (r robots) turn(angle lanes.Float) point {
	r.Comment("turn")
	q := angle.Mul(angle)
	series := func(a, b, c float32) lanes.Float { return q.Mul(c).Add(b).Mul(q).Add(a).Mul(q).Add(1) }
	c := series(-1.0/2, 1.0/24, -1.0/720)
	s := series(-1.0/6, 1.0/120, -1.0/5040).Mul(angle)
	heading := r.heading()
	heading = point{heading.cross(point{s, c}), heading.dot(point{s, c})}
	return heading.times(r.Float(1.5).Sub(heading.dot(heading).Mul(0.5)))
}

// advance takes up a heading and moves along it. It returns the lanes that touched a wall.
func (r robots) advance(heading point, step lanes.Float) lanes.Mask {
	r.Comment("advance")
	r.state.Field("Cos").Store(heading.x)
	r.state.Field("Sin").Store(heading.y)
	to, touched := newMovable(r.position().plus(heading.times(step))), lanes.NewVar(r.Mask(false))
	stops := func() lanes.Cond { return is(r.scene.Field("Halts")) }
	r.IfElse(is(r.scene.Field("Boxed")), func() { touched.Set(r.pushBackInBox(to)) }, func() {
		touched.Set(r.pushBack(to))
		r.If(stops().Not(), func() {
			r.If(touched.Get().Any(), func() {
				to.moveWhere(touched.Get().And(r.jammed(to.get())), r.position())
			})
		})
	})
	r.If(stops(), func() { to.moveWhere(touched.Get(), r.position()) })
	r.moveTo(to.get(), touched.Get())
	return touched.Get()
}

func (r robots) moveTo(to point, touched lanes.Mask) {
	r.If(is(r.scene.Field("Odometer")), func() {
		move := to.minus(r.position())
		accumulate(r.state.Field("Distance"), move.dot(move).Sqrt())
		accumulate(r.state.Field("Collisions"), touched.Keep(1))
	})
	r.state.Field("X").Store(to.x)
	r.state.Field("Y").Store(to.y)
}
