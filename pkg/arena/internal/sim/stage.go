package sim

import "slices"

// A stage is a scene, with the state of the kernels in it.
type stage struct {
	scene     *Scene
	teams     Teams
	maxCycles int      // the most cycles in one call of the kernel
	robots    []Circle // room for those that an object's new start must be clear of
}

// workPerCall keeps a call of the kernel to about 100 µs, since Go cannot pre-empt assembly.
// It counts operations on all lanes.
const workPerCall = 200_000

func newStage(scene *Scene, synapses int) *stage {
	var kinds []int
	robots, work := len(scene.ByRobot), 0
	for _, own := range scene.ByRobot {
		kinds, work = append(kinds, own.Group), work+own.work()+8*synapses
	}
	kinds = append(kinds, scene.Objects...)
	s := &stage{scene: scene, maxCycles: max(1, workPerCall/work)}
	s.teams.Seen = new(Seen)
	for k := range MaxRays * Lanes {
		s.teams.Seen.Infrared[k/Lanes].Shade[k%Lanes] = 1 // robots are white to infrared
	}
	discs := make([]Discs, len(kinds))
	for i, kind := range kinds {
		c, own := Company{Own: &discs[i]}, scene
		if i < robots {
			own = scene.ByRobot[i]
		}
		for k, other := range kinds {
			if k != i {
				c.Others = append(c.Others, Other{&discs[k], own.Kinds[kind].Contacts[other]})
			}
		}
		if i >= robots {
			c.Mates, c.Objects = c.Others[:robots], c.Others[robots:]
			s.teams.Objects = append(s.teams.Objects, Item{&scene.Kinds[kind], c})
			continue
		}
		c.Mates, c.Objects = c.Others[:robots-1], c.Others[robots-1:]
		m := Member{Scene: own, Kind: 1 << kind, Robots: new(Robots), Nearby: newNearby(&own.Grid), Company: c}
		for _, compass := range own.Mates.Compasses {
			unread := func(o Other) bool { return o.Kind&compass.Kinds == 0 }
			m.Bearings = append(m.Bearings, Bearings{compass, slices.DeleteFunc(slices.Clone(c.Others), unread)})
		}
		for lane := range Lanes {
			m.Robots.setPhysics(lane, own, &own.Physics)
		}
		s.teams.Members = append(s.teams.Members, m)
	}
	first := 0
	for i, m := range s.teams.Members {
		if i == robots-1 || s.teams.Members[i+1].Kind != m.Kind {
			s.teams.Groups, first = append(s.teams.Groups, Group{s.teams.Members[first : i+1]}), i+1
		}
	}
	return s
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
