package main

import "github.com/brood/brood/scripts/internal/lanes"

// teams are the sim.Teams in a sim.Scene. A cycle is a series of passes over their members, and each pass
// is made of the phases of a lone robot's cycle.
type teams struct {
	walls
	state lanes.Ref
}

// mates is what a robot has more among other discs: its sim.Member, and the scene's sim.Mates.
type mates struct {
	*company
	tables lanes.Ref
}

func runTeamCycles(k *lanes.Kernel) {
	t := teams{walls{k, k.Param("scene")}, k.Param("teams")}
	run, ended := lanes.NewVar(k.Scalar(0)), t.state.Field("Ended")
	ended.StoreScalar(0)
	k.Comment("cycle of a team")
	k.Loop(func() {
		t.each("show a robot", func(r robots) {
			r.show()
			r.If(is(r.mates.tables.Field("Signals")), r.showSignal)
		})
		t.each("sense and steer", robots.steer)
		t.each("advance among mates", robots.propose)
		k.If(present(t.state, "Objects"), t.moveObjects)
		t.each("settle", t.settle)
		k.If(is(t.scene.Field("Mates").Field("Cohesion")), func() { k.Range(t.state.Field("Groups"), t.measureCohesion) })
		k.Range(t.scene.Field("Zones"), func(zone lanes.Ref) {
			roundRobots := zone.Field("Round").Scalar().And(k.Const("AnyRobot")).Ne(0)
			k.If(roundRobots, func() { t.each("show a zone's centre", robots.show) })
			k.IfElse(is(zone.Field("For")), func() { t.enterObjectZone(zone) }, func() { t.enterZone(zone) })
		})
		k.If(is(t.scene.Field("Redraws")), t.stopForWaiting)
		t.each("add up a cycle", func(r robots) {
			r.addUp(r.mates.own("EarnedInCycle"))
			r.finished(func(where lanes.Mask) { t.leave(r, where.And(r.mates.flag("Running"))) })
		})

		run.Set(run.Get().Add(1))
		k.BreakIf(is(ended))
		k.BreakIf(run.Get().Ge(k.Count("cycles")))
	})
	t.state.Field("Cycles").StoreScalar(run.Get())
}

func (t teams) each(name string, body func(r robots)) { t.eachOf(t.state, name, body) }

// eachOf passes on the members of the teams or of one group, each in its group's scene.
func (t teams) eachOf(whole lanes.Ref, name string, body func(r robots)) {
	t.Comment(name)
	t.Range(whole.Field("Members"), func(member lanes.Ref) {
		own := walls{t.Kernel, member.Field("Scene")}
		others := &mates{t.company(own, member), own.scene.Field("Mates")}
		body(robots{own, member.Field("Robots"), member.Field("Nearby"), others})
	})
}

// publish shows the others a place, or one that is out of all reach in the lanes where the robot has left the arena.
func (r robots) publish(prefix string, p point) {
	running, far := r.mates.flag("Running"), r.Number("Unbounded")
	r.mates.set(prefix+"X", running.Select(p.x, far))
	r.mates.set(prefix+"Y", running.Select(p.y, far))
}

func (r robots) show() { r.publish("", r.position()) }

func (r robots) showSignal() {
	r.mates.set("Signal", r.mates.own("NextSignal").Mul(number(r.mates.tables, "SignalGain")))
}

// steer senses, steps the network, and leaves the wheels' speeds.
func (r robots) steer() {
	n := r.networks(r.mates.lists.Field("Networks"))
	in := feed{lanes.NewVar(n.Field("Sensory").At(0))}
	r.findNearby()
	r.senseRings(in)
	r.senseRest(in)
	n.FinishSums()
	n.Step()
	r.mates.set("Left", wheel(n, "Left"))
	r.mates.set("Right", wheel(n, "Right"))
	r.If(is(r.mates.tables.Field("Signals")), func() { r.mates.set("NextSignal", n.Field("Signal").Load()) })
}

func (r robots) propose() {
	angle, step := r.motion(r.mates.own("Left"), r.mates.own("Right"))
	heading := r.turn(angle)
	r.state.Field("Cos").Store(heading.x)
	r.state.Field("Sin").Store(heading.y)
	to := newMovable(r.position().plus(heading.times(step)))
	touched := lanes.NewVar(r.mates.pushFrom("Mates", to))
	r.IfElse(is(r.scene.Field("Boxed")),
		func() { touched.Set(r.pushBackInBox(to).Or(touched.Get())) },
		func() { touched.Set(r.pushBack(to).Or(touched.Get())) })
	r.IfElse(is(r.scene.Field("Stops")), func() { to.moveWhere(touched.Get(), r.position()) }, func() {
		r.If(touched.Get().And(r.mates.flag("Running")).Any(), func() {
			stuck := r.jammed(to.get()).Or(r.mates.overlaps("Mates", "", to.get()))
			to.moveWhere(touched.Get().And(stuck), r.position())
		})
	})
	r.mates.set("Touched", touched.Get().Keep(1))
	r.publish("Next", to.get())
}

func (t teams) settle(r robots) {
	next := placeOf(r.mates.discs, "Next")
	contested := r.mates.overlaps("Mates", "Next", next)
	moves, touched := r.mates.flag("Running").AndNot(contested), r.mates.flag("Touched").Or(contested)
	r.moveTo(point{moves.Select(next.x, r.position().x), moves.Select(next.y, r.position().y)}, touched)
	r.mates.set("EarnedInCycle", r.Float(0))
	r.drift()
	r.If(is(r.scene.Field("Ends")), func() { t.leave(r, touched.And(r.mates.flag("Running"))) })
}

// leave ends the epoch of a running robot in some lanes.
func (t teams) leave(r robots, where lanes.Mask) {
	r.If(where.Any(), func() {
		r.mates.set("Running", where.Not().Keep(r.mates.own("Running")))
		t.stop(where)
	})
}

// stop ends the call after this cycle, for Go to see to some lanes.
func (t teams) stop(where lanes.Mask) {
	ended := t.state.Field("Ended")
	ended.StoreScalar(ended.Scalar().Or(where.Bits()))
}

func (t teams) measureCohesion(group lanes.Ref) {
	sum, count := newMovable(point{t.Float(0), t.Float(0)}), lanes.NewVar(t.Float(0))
	t.eachOf(group, "centre of a group", func(r robots) {
		sum.set(sum.get().plus(r.position().times(r.mates.own("Running"))))
		count.Set(count.Get().Add(r.mates.own("Running")))
	})
	running := count.Get().Max(1)
	centre := point{sum.get().x.Div(running), sum.get().y.Div(running)}
	t.eachOf(group, "cohesion", func(r robots) {
		d := r.position().minus(centre)
		scatter := r.mates.flag("Running").Keep(d.dot(d).Sqrt().Mul(number(r.mates.tables, "PerSpread")).Min(1))
		r.mates.set("ScatterInCycle", scatter)
		accumulate(r.mates.discs.Field("Scatter"), scatter)
	})
}

// enterZone is Team.choose and Robot.obey. It must be the body of a loop, whose rest it may skip.
func (t teams) enterZone(zone lanes.Ref) {
	count := lanes.NewVar(t.Float(0))
	t.each("find the robots in a zone", func(r robots) {
		r.mates.set("Acts", r.Float(0))
		r.skipUnless(r.mates.lists.Field("Kind"), zone.Field("Groups"))
		d2, acts := r.acts(zone, r.mates.flag("Running"))
		r.mates.set("D2", d2)
		r.mates.set("Acts", acts.Keep(1))
		count.Set(count.Get().Add(acts.Keep(1)))
	})
	found := lanes.NewVar(count.Get().Ge(number(zone, "Crowd").Max(1)))
	t.ContinueIf(found.Get().None())
	t.If(is(zone.Field("Restart")), func() {
		free := lanes.NewVar(t.Mask(false))
		t.each("show a robot again", robots.show)
		t.each("wait for a free start", func(r robots) {
			taken := r.mates.overlaps("Others", "", placeOf(r.state, "Start"))
			acts := r.mates.flag("Acts").AndNot(taken)
			r.mates.set("Acts", acts.Keep(1))
			free.Set(free.Get().Or(acts))
		})
		found.Set(found.Get().And(free.Get()))
	})
	t.each("obey a zone", func(r robots) {
		r.switchLamps(zone, found.Get().And(r.mates.flag("Running")))
		acts := found.Get().And(r.mates.flag("Acts"))
		r.earnInTeam(zone, acts, func() lanes.Float {
			return r.fitness(zone, r.mates.own("D2"), r.mates.own("Left"), r.mates.own("Right"))
		})
		r.If(is(zone.Field("End")), func() { t.leave(r, found.Get().And(r.mates.flag("Running"))) })
		r.reach(zone, acts, func() { t.leave(r, acts) })
	})
}

// earnInTeam is Robot.earn.
func (r robots) earnInTeam(zone lanes.Ref, acts lanes.Mask, amount func() lanes.Float) {
	r.If(is(zone.Field("Earns")), func() {
		f := acts.Keep(amount())
		r.IfElse(is(zone.Field("Once")),
			func() { accumulate(r.state.Field("OnceInCycle"), f) },
			func() { accumulate(r.mates.discs.Field("EarnedInCycle"), f) })
	})
}
