package main

import "github.com/brood/brood/scripts/internal/lanes"

// An object is a sim.Item.
type object struct {
	*company
	kind lanes.Ref
}

func (o object) position() point { return placeOf(o.discs, "") }

func (t teams) eachObject(name string, body func(o object)) {
	t.Comment(name)
	t.Range(t.state.Field("Objects"), func(item lanes.Ref) { body(object{t.company(t.walls, item), item.Field("Kind")}) })
}

func (t teams) moveObjects() {
	t.eachObject("yield", object.yield)
	t.eachObject("settle an object", func(o object) {
		at, next := newMovable(o.position()), placeOf(o.discs, "Next")
		o.ContinueIf(next.x.Ne(at.x.Get()).Or(next.y.Ne(at.y.Get())).None())
		at.moveWhere(o.overlaps("Objects", "Next", next).Not(), next)
		o.setPlace("", at.get())
	})
	t.each("slide round the objects", func(r robots) {
		to := newMovable(placeOf(r.mates.discs, "Next"))
		touched := r.mates.pushFrom("Objects", to)
		r.ContinueIf(touched.None())
		stuck := r.jammed(to.get()).Or(r.mates.overlaps("Others", "", to.get()))
		to.moveWhere(touched.And(stuck), r.position())
		r.mates.setPlace("Next", to.get())
	})
}

func (o object) yield() {
	o.setPlace("Next", o.position())
	sum, pushers := o.pushes("Mates", "Next", "Clear2", o.position())
	moves := pushers.Ge(number(o.kind, "Needs"))
	o.ContinueIf(moves.None())
	pushers = pushers.Max(1)
	to := newMovable(o.position().plus(point{sum.x.Div(pushers), sum.y.Div(pushers)}))
	o.pushBack(o.kind, to)
	stuck := o.jammed(o.allSegments, o.kind, o.position(), to.get()).Or(o.overlaps("Others", "", to.get()))
	to.moveWhere(moves.Not().Or(stuck), o.position())
	o.setPlace("Next", to.get())
}

// centre is layout.centre, for the disc's own place.
func (c *company) centre(zone lanes.Ref, p point) point {
	offset := newMovable(p)
	c.If(is(zone.Field("Round")), func() {
		far := c.Number("Unbounded")
		offset.set(point{c.Float(far), c.Float(far)})
		least := lanes.NewVar(c.Float(far * far))
		c.eachOther("Others", "centre of a zone", func(other, contact lanes.Ref) {
			c.skipUnless(contact.Field("Kind"), zone.Field("Round"))
			d := p.minus(placeOf(other, ""))
			d2 := d.dot(d)
			offset.moveWhere(d2.Lt(least.Get()), d)
			least.Set(d2.Min(least.Get()))
		})
	})
	return offset.get()
}

// enterObjectZone must be the body of a loop, whose rest it may skip.
func (t teams) enterObjectZone(zone lanes.Ref) {
	open := lanes.NewVar(t.Mask(false))
	t.each("lamps of a zone", func(r robots) { open.Set(open.Get().Or(r.mates.flag("Running").And(r.hasLamps(zone)))) })
	count, amount, away := lanes.NewVar(t.Float(0)), lanes.NewVar(t.Float(0)), t.Number("Away")
	t.eachObject("find the objects in a zone", func(o object) {
		o.skipUnless(o.kind.Field("Bit"), zone.Field("For"))
		d2, inside := o.locate(zone, o.centre(zone, o.position()))
		acts := inside.And(open.Get()).And(o.own("X").Gt(away))
		o.set("Acts", acts.Keep(1))
		count.Set(count.Get().Add(acts.Keep(1)))
		amount.Set(amount.Get().Add(acts.Keep(o.worth(zone, d2))))
	})
	found := count.Get().Ge(number(zone, "Crowd").Max(1))
	t.ContinueIf(found.None())
	t.each("earn by objects", func(r robots) {
		acts := found.And(r.mates.flag("Running"))
		r.switchLamps(zone, acts)
		r.earnInTeam(zone, acts, amount.Get)
		r.change(zone, acts, count.Get())
		r.If(is(zone.Field("End")), func() { t.leave(r, acts) })
	})
	t.eachObject("an object obeys a zone", func(o object) {
		o.skipUnless(o.kind.Field("Bit"), zone.Field("For"))
		acts, reached := found.And(o.flag("Acts")), o.discs.Field("Reached")
		reached.Store(acts.KeepInt(zone.Field("Measure").BroadcastInt()).Or(reached.LoadInt()))
		o.ContinueIf(zone.Field("Finish").Scalar().Or(zone.Field("Restart").Scalar()).Eq(0))
		storeWhere(acts, o.discs.Field("X"), away)
		storeWhere(acts, o.discs.Field("Y"), away)
		o.If(is(zone.Field("Restart")), func() { storeWhere(acts, o.discs.Field("Waiting"), 1) })
	})
}

// stopForWaiting ends the call if an object waits for a new start, which Go draws.
func (t teams) stopForWaiting() {
	t.eachObject("look for a waiting object", func(o object) {
		o.If(o.flag("Waiting").Any(), func() { t.stop(o.flag("Waiting")) })
	})
}
