package sim

import (
	"math"

	"github.com/brood/brood/internal/base/random"
)

// enterZones lets each zone act in turn. It returns the paper's f(c), and what the cycle earned once.
// The wheels' speeds are in [−½, ½].
func (r *Robot) enterZones(left, right float32) (earned, once float32) {
	for i := 0; i < len(r.scene.Zones) && !r.ended; i++ {
		z := &r.scene.Zones[i]
		d2, acts := z.acts(r.X, r.Y, r.Lit)
		if !acts {
			continue
		}
		r.Lit, r.Reached = r.Lit&^z.Off|z.On, r.Reached|z.Measure
		switch {
		case z.Earns && z.Once:
			once += r.fitness(z, d2, left, right)
		case z.Earns:
			earned += r.fitness(z, d2, left, right)
		}
		r.ended = z.Finish
		if z.Restart {
			r.Pose, r.Restarted = r.start, true
		}
	}
	return earned, once
}

// acts returns the squared distance of a robot from the zone's centre, and whether the zone acts on it.
func (z *Zone) acts(x, y float32, lit uint32) (d2 float32, acts bool) {
	d2, inside := z.locate(x, y)
	return d2, inside && lit&z.Needs == z.Needs
}

// fitness multiplies a zone's terms.
func (r *Robot) fitness(z *Zone, d2, left, right float32) float32 {
	f := z.worth(d2)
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
		var highest float32
		for _, reading := range r.infrared {
			highest = max(highest, reading)
		}
		f = float32(f * (1 - highest))
	}
	return f
}

// worth multiplies the zone's weight by the terms that depend on the robot's place alone.
func (z *Zone) worth(d2 float32) float32 {
	if z.Nearness {
		return float32(z.Weight * (1 - float32(sqrt(d2)*z.PerRadius)))
	}
	return z.Weight
}

// EarnedAtEnd returns what the EndZones give for the place and the lamps with which an epoch ended.
// It runs once an epoch, so the vector kernels have no version of their own.
func (s *Scene) EarnedAtEnd(o *Outcome) (earned float32) {
	for i := range s.EndZones {
		if d2, acts := s.EndZones[i].acts(o.X, o.Y, o.Lit); acts {
			earned += s.EndZones[i].worth(d2)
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
