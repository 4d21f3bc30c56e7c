package sim

import (
	"math"

	"github.com/brood/brood/internal/random"
)

// enterZones lets each zone act in turn, on all robots at once. It adds up the paper's f(c), and what the cycle earned once.
func (t *Team) enterZones() {
	for i := range t.scene.Zones {
		if z := &t.scene.Zones[i]; z.For != 0 {
			t.enterObjectZone(z)
		} else if t.choose(z) {
			for _, r := range t.running {
				r.obey(z)
			}
		}
	}
	for _, r := range t.running {
		r.Earned, r.Once = r.Earned+r.EarnedInCycle, r.Once+r.OnceInCycle
	}
}

// choose marks the robots that a zone acts on, and reports whether there is one.
// A zone that restarts a robot waits until no other disc stands on its start.
func (t *Team) choose(z *Zone) (found bool) {
	var crowd float32
	var discs layout
	if z.Round != 0 {
		discs = t.layout()
	}
	for i, r := range t.Robots {
		x, y := discs.centre(z, i, &r.Pose)
		r.d2, r.acts = z.acts(x, y, r.Lit)
		if r.acts = r.acts && !r.ended && z.isFor(r.scene) && r.inRange(z); r.acts {
			crowd++
		}
	}
	for _, r := range t.running {
		r.acts = r.acts && crowd >= z.Crowd && (!z.Restart || !r.occupied(AnyDisc, r.start.X, r.start.Y))
		found = found || r.acts
	}
	return found
}

// obey applies a zone that acts on some robot. Its lamps and its End are for all that are in the arena.
func (r *Robot) obey(z *Zone) {
	if !r.ended {
		r.Lit, r.ended = r.Lit&^z.Off|z.On, z.End
	}
	if !r.acts {
		return
	}
	if z.Earns {
		r.earn(z, r.fitness(z))
	}
	r.change(z, 1)
	r.Reached, r.ended = r.Reached|z.Measure, z.Finish || z.End
	if z.Restart {
		r.Pose, r.Restarted = r.start, true
	}
}

func (r *Robot) earn(z *Zone, amount float32) {
	switch {
	case z.Earns && z.Once:
		r.OnceInCycle += amount
	case z.Earns:
		r.EarnedInCycle += amount
	}
}

// isFor reports whether the zone is for the robots of a scene's group.
func (z *Zone) isFor(s *Scene) bool { return 1<<s.Group&z.Groups != 0 }

// acts returns the squared distance of a disc from the zone's centre, and whether the zone acts on it.
func (z *Zone) acts(x, y float32, lit uint32) (d2 float32, acts bool) {
	d2, inside := z.locate(x, y)
	return d2, inside && lit&z.Needs == z.Needs
}

// fitness multiplies a zone's terms.
func (r *Robot) fitness(z *Zone) float32 {
	left, right := r.wheels()
	f := z.worth(r.d2, r.scatter)
	if z.Speed {
		f = float32(f * (abs(left) + abs(right)))
	}
	if z.Forward {
		f = float32(f * max(left+right, 0))
	}
	if z.Straightness {
		f = float32(f * (1 - sqrt(abs(left-right))))
	}
	if z.Clearance {
		f = float32(f * (1 - r.closest))
	}
	return r.timesFactors(z, f)
}

// worth multiplies the zone's weight by the terms that depend on the robots' places alone.
func (z *Zone) worth(d2, scatter float32) float32 {
	f := z.Weight
	if z.Nearness {
		f = float32(f * (1 - float32(sqrt(d2)*z.PerRadius)))
	}
	if z.Cohesion {
		f = float32(f * (1 - scatter))
	}
	return f
}

// EarnedAtEnd returns what the EndZones give one robot of a team, for the places and the lamps with which
// their epochs ended, and the objects' last places.
// It runs once an epoch, so the vector kernels have no version of their own.
func (s *Scene) EarnedAtEnd(e *Ending, robot int) (earned float32) {
	if len(s.EndZones) == 0 {
		return 0
	}
	var buffer [MaxRobots]Pose
	discs, own, o := layout{s, buffer[:0], e.Field}, s.ByRobot[robot], &e.Robots[robot]
	var x, y, count float32
	for k := range e.Robots {
		at := e.Robots[k].Pose
		if discs.robots = append(discs.robots, at); s.ByRobot[k] == own {
			x, y, count = x+at.X, y+at.Y, count+1
		}
	}
	for i := range s.EndZones {
		z := &s.EndZones[i]
		if z.For != 0 {
			_, amount := discs.chooseObjects(z, o.Lit)
			earned += amount
			continue
		}
		var crowd float32
		for k := range e.Robots {
			_, inside := z.locate(discs.centre(z, k, &e.Robots[k].Pose))
			if inside && z.isFor(s.ByRobot[k]) && e.Robots[k].inRange(z) {
				crowd++
			}
		}
		ownX, ownY := discs.centre(z, robot, &o.Pose)
		if d2, acts := z.acts(ownX, ownY, o.Lit); acts && crowd >= z.Crowd && z.isFor(own) && o.inRange(z) {
			earned += o.timesFactors(z, z.worth(d2, s.Mates.scatter(o.X-x/count, o.Y-y/count)))
		}
	}
	return earned
}

// A lampTimer finds the cycles of one epoch at which lamps toggle. The vector kernels are stopped for them.
type lampTimer struct {
	seed uint64
	next int // no lamp toggles before this cycle
}

// due returns the lamps that toggle as a cycle begins. It must be called for the cycle t.next.
func (t *lampTimer) due(s *Scene, cycle int) (lamps uint32) {
	if cycle != t.next {
		return 0
	}
	t.next = math.MaxInt
	for _, toggle := range s.Toggles {
		// The range is the draw's key, so lamps with equal ranges toggle together.
		stream := random.New(t.seed, uint64(toggle.From), uint64(toggle.To))
		switch at := toggle.From + stream.IntN(toggle.To-toggle.From+1); {
		case at == cycle:
			lamps |= toggle.Bit
		case at > cycle:
			t.next = min(t.next, at)
		}
	}
	return lamps
}
