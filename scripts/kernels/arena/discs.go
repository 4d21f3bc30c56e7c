package main

import "github.com/brood/brood/scripts/internal/lanes"

// walls are those of a sim.Scene, as any disc meets them.
type walls struct {
	*lanes.Kernel
	scene lanes.Ref
}

func (w walls) overlap(length, d2 lanes.Float) lanes.Float {
	return length.Div(d2.Max(w.Number("Slack")).Sqrt()).Sub(1)
}

// pushBack moves the centre of a sim.Hull out of each wall in turn, and returns the lanes that touched one.
func (w walls) pushBack(hull lanes.Ref, to movable) lanes.Mask {
	touched := lanes.NewVar(w.pushFromBounds(hull, to))
	w.pushFromSegments(w.allSegments, hull, to, touched, false, func() {})
	return touched.Get()
}

func (w walls) pushFromBounds(hull lanes.Ref, to movable) lanes.Mask {
	touched := lanes.NewVar(w.Mask(false))
	w.Comment("push back from a bound")
	w.Range(hull.Field("Bounds"), func(bound lanes.Ref) {
		d := depth(bound, height(bound, to.get()))
		to.set(to.get().minus(pointOf(bound, "Normal").times(d)))
		touched.Set(touched.Get().Or(d.Ne(0)))
	})
	return touched.Get()
}

func (w walls) pushFromSegments(
	each segments, hull lanes.Ref, to movable, touched *lanes.Var[lanes.Mask], mayHalt bool, afterPush func(),
) {
	w.Comment("push back from a segment")
	each(func(segment lanes.Ref) {
		d := away(segment, to.get())
		d2 := d.dot(d)
		touches := d2.Lt(number(hull, "Touch2"))
		touched.Set(touched.Get().Or(touches))
		if mayHalt {
			w.ContinueIf(is(w.scene.Field("Halts"))) // the robot will not go there anyway
		}
		w.ContinueIf(touches.None())
		to.set(to.get().plus(d.times(touches.Keep(w.overlap(number(hull, "Radius"), d2)))))
		afterPush()
	})
}

func (w walls) jammed(each segments, hull lanes.Ref, from, to point) lanes.Mask {
	move := to.minus(from)
	jammed := lanes.NewVar(move.dot(move).Gt(number(hull, "MaxMove2")))
	w.Comment("jam in a bound")
	w.Range(hull.Field("Bounds"), func(bound lanes.Ref) {
		jammed.Set(jammed.Get().Or(depth(bound, height(bound, to)).Abs().Gt(w.Number("Slack"))))
	})
	w.Comment("jam in a segment")
	each(func(segment lanes.Ref) {
		d := away(segment, to)
		jammed.Set(jammed.Get().Or(d.dot(d).Lt(number(hull, "Clear2"))))
	})
	return jammed.Get()
}

// A company is the sim.Company of a robot or an object, with the sim.Seen. Its methods take the name of one of its lists.
type company struct {
	walls
	lists, discs, seen lanes.Ref
}

func (t teams) company(w walls, of lanes.Ref) *company {
	return &company{w, of, of.Field("Own"), t.state.Field("Seen")}
}

// own, flag and set read and write the disc's sim.Discs.
func (c *company) own(field string) lanes.Float    { return c.discs.Field(field).Load() }
func (c *company) flag(field string) lanes.Mask    { return c.own(field).Ne(0) }
func (c *company) set(field string, x lanes.Float) { c.discs.Field(field).Store(x) }

func (c *company) setPlace(prefix string, p point) {
	c.set(prefix+"X", p.x)
	c.set(prefix+"Y", p.y)
}

// placeOf reads the vectors prefix+X and prefix+Y.
func placeOf(state lanes.Ref, prefix string) point {
	return point{state.Field(prefix + "X").Load(), state.Field(prefix + "Y").Load()}
}

func (c *company) eachOther(list, name string, body func(other, contact lanes.Ref)) {
	c.Comment(name)
	c.Range(c.lists.Field(list), func(other lanes.Ref) { body(other.Field("Discs"), other) })
}

// skipUnless goes on to the loop's next round unless two sets of kinds share one.
func (w walls) skipUnless(kind, kinds lanes.Ref) {
	w.ContinueIf(kind.Scalar().And(kinds.Scalar()).Eq(0))
}

// pushes adds up how far some discs, at their present or next places, push a point out of themselves.
// It also counts those that are nearer than a field of their contact.
func (c *company) pushes(list, prefix, limit string, p point) (sum point, count lanes.Float) {
	total, counted := newMovable(point{c.Float(0), c.Float(0)}), lanes.NewVar(c.Float(0))
	c.eachOther(list, "push of a disc", func(other, contact lanes.Ref) {
		d := p.minus(placeOf(other, prefix))
		d2 := d.dot(d)
		touches := d2.Lt(number(contact, limit))
		c.ContinueIf(touches.None())
		counted.Set(counted.Get().Add(touches.Keep(1)))
		total.set(total.get().plus(d.times(touches.Keep(c.overlap(number(contact, "Apart"), d2)))))
	})
	return total.get(), counted.Get()
}

// ifRunning takes a robot's point out of every disc's reach in the lanes where it has left the arena.
// It left by touching something, as a rule, so those lanes would keep the kernel from skipping work.
func (c *company) ifRunning(p point) point {
	return point{p.x, c.flag("Running").Select(p.y, c.Number("Unbounded"))}
}

// pushFrom moves a robot's point out of some discs, and returns the lanes that touched one.
func (c *company) pushFrom(list string, to movable) lanes.Mask {
	sum, count := c.pushes(list, "", "Touch2", c.ifRunning(to.get()))
	touched := count.Gt(0)
	to.moveWhere(touched, to.get().plus(sum))
	return touched
}

// overlaps is disc.occupied or, with the prefix Next, disc.contested.
func (c *company) overlaps(list, prefix string, p point) lanes.Mask {
	found := lanes.NewVar(c.Mask(false))
	c.eachOther(list, "overlap with a disc", func(other, contact lanes.Ref) {
		d := p.minus(placeOf(other, prefix))
		found.Set(found.Get().Or(d.dot(d).Lt(number(contact, "Clear2"))))
	})
	return found.Get()
}
