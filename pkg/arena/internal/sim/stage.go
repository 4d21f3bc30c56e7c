package sim

import "slices"

// A stage is a scene, with the state of the kernels in it.
type stage struct {
	scene     *Scene
	teams     Teams
	narrowed  []*Teams // by width, as far as ofWidth has made them
	maxCycles int      // the most cycles in one call of the kernel
	robots    []Circle // room for those that an object's new start must be clear of
}

// workPerCall keeps a call of the kernel to about 100 µs, since Go cannot pre-empt assembly.
// It counts operations on all lanes.
const workPerCall = 200_000

func newStage(scene *Scene, synapses int) *stage {
	s, work := &stage{scene: scene}, 0
	s.teams.Seen = new(Seen)
	for k := range MaxRays * Lanes {
		s.teams.Seen.Infrared[k/Lanes].Shade[k%Lanes] = 1 // robots are white to infrared
	}
	discs := make([]Discs, len(scene.ByRobot)+len(scene.Objects))
	for i, own := range scene.ByRobot {
		m := Member{Scene: own, Kind: 1 << own.Group, Robots: new(Robots), Nearby: newNearby(&own.Grid)}
		for lane := range Lanes {
			m.Robots.setPhysics(lane, own, &own.Physics)
		}
		m.Own = &discs[i]
		s.teams.Members, work = append(s.teams.Members, m), work+own.work()+8*synapses
	}
	for i, kind := range scene.Objects {
		own := &discs[len(scene.ByRobot)+i]
		s.teams.Objects = append(s.teams.Objects, Item{&scene.Kinds[kind], Company{Own: own}})
	}
	s.maxCycles, s.narrowed = max(1, workPerCall/work), make([]*Teams, 1+len(scene.ByRobot))
	s.teams = *s.ofWidth(len(scene.ByRobot))
	return s
}

// ofWidth returns the teams with only so many of their first members. It shares their state.
func (s *stage) ofWidth(robots int) *Teams {
	if s.narrowed[robots] != nil {
		return s.narrowed[robots]
	}
	t := &Teams{Members: slices.Clone(s.teams.Members[:robots]), Objects: slices.Clone(s.teams.Objects), Seen: s.teams.Seen}
	meet := func(c *Company, contacts []Contact) {
		*c = Company{Own: c.Own}
		add := func(other *Discs, kind int) {
			if other != c.Own {
				c.Others = append(c.Others, Other{other, contacts[kind]})
			}
		}
		for _, m := range t.Members {
			add(m.Own, m.Scene.Group)
		}
		mates := len(c.Others)
		for i, item := range t.Objects {
			add(item.Own, s.scene.Objects[i])
		}
		c.Mates, c.Objects = c.Others[:mates], c.Others[mates:]
	}
	first := 0
	for i := range t.Members {
		m := &t.Members[i]
		meet(&m.Company, m.Scene.Kinds[m.Scene.Group].Contacts)
		m.Bearings = nil
		for _, compass := range m.Scene.Mates.Compasses {
			unread := func(o Other) bool { return o.Kind&compass.Kinds == 0 }
			m.Bearings = append(m.Bearings, Bearings{compass, slices.DeleteFunc(slices.Clone(m.Others), unread)})
		}
		if i == robots-1 || t.Members[i+1].Kind != m.Kind {
			t.Groups, first = append(t.Groups, Group{t.Members[first : i+1]}), i+1
		}
	}
	for i := range t.Objects {
		meet(&t.Objects[i].Company, t.Objects[i].Kind.Contacts)
	}
	s.narrowed[robots] = t
	return t
}

// lone reports whether the robot is the only disc, which has a kernel of its own.
func (s *stage) lone() bool { return s.scene.Mates.Count == 0 }

// putObjects copies a field's objects into a lane.
func (s *stage) putObjects(lane int, f *Field) {
	for i, item := range s.teams.Objects {
		o, own := &f.Objects[i], item.Own
		own.X[lane], own.Y[lane], own.Reached[lane], own.Waiting[lane] = o.X, o.Y, o.Reached, 0
		if o.Waiting {
			own.Waiting[lane] = 1
		}
	}
}

// takeObjects is the reverse of putObjects. It leaves none waiting in the lane, for which the kernel would stop.
func (s *stage) takeObjects(lane int, f *Field) {
	for i, item := range s.teams.Objects {
		o, own := &f.Objects[i], item.Own
		o.X, o.Y, o.Reached, o.Waiting = own.X[lane], own.Y[lane], own.Reached[lane], own.Waiting[lane] != 0
		own.Waiting[lane] = 0
	}
}

// redraw is Field.redraw for a lane.
func (s *stage) redraw(lane int, f *Field, cycle int) {
	if !slices.ContainsFunc(s.teams.Objects, func(item Item) bool { return item.Own.Waiting[lane] != 0 }) {
		return
	}
	s.robots = s.robots[:0]
	for _, m := range s.teams.Members {
		if m.Own.Running[lane] != 0 {
			s.robots = append(s.robots, Circle{m.Robots.X[lane], m.Robots.Y[lane], m.Scene.Radius})
		}
	}
	s.takeObjects(lane, f)
	f.redraw(s.scene, cycle, s.robots)
	s.putObjects(lane, f)
}

// work estimates the operations that a cycle of sensing and driving takes at most.
func (s *Scene) work() int {
	wall := 50 + 10*len(s.Rays)
	work := 300 + wall*(len(s.Bounds)+3*s.Grid.longest()) + 20*(len(s.Floor)+len(s.Zones))
	work += len(s.Objects) * (30*(len(s.Bounds)+len(s.Segments)) + 10*(len(s.Zones)+len(s.Objects)))
	for _, l := range s.Lamps {
		work += wall + 15*len(l.Shadows)
	}
	work += s.Mates.Count * (120 + 8*(len(s.Rays)+len(s.Mates.CameraRays)))
	for _, c := range s.Mates.Compasses {
		work += s.Mates.Count * (20 + 8*len(c.Sectors))
	}
	return work + len(s.Camera.Patches)*(30+12*(len(s.Camera.Rays)+len(s.Camera.Pixels)))
}

func (f *Robots) setPhysics(lane int, scene *Scene, p *Physics) {
	f.Step[lane], f.Turn[lane], f.FadeFrom[lane], f.FadeRate[lane] = p.Step, p.Turn, p.FadeFrom, p.FadeRate
	f.SensorNoise[lane], f.MotorNoise[lane], f.Dimming[lane] = p.SensorNoise, p.MotorNoise, p.Dimming
	for ray := range Rays {
		f.Hits[ray].Shade[lane] = scene.Brightness * p.Dimming
	}
}
