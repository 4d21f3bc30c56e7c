package sim

import (
	"math/bits"

	"github.com/brood/brood/internal/random"
)

// A Field is the objects of one epoch.
type Field struct {
	Objects []Object
	Seed    uint64 // of their later starts

	counted [MaxMeasures]int32 // what objects had reached before they were given a new start
	taken   []Circle
}

// An Object is a disc that robots can push.
type Object struct {
	Pose           // without a heading
	Reached uint32 // the Measure bits of the zones that have acted on it since its start
	Waiting bool   // it is Away until it gets a new start
	Starts  int    // how many new ones it has had

	acts bool // the zone whose turn it is
}

// Present reports whether the object is in the arena.
func (o *Object) Present() bool { return o.X > Away }

// Reset begins an epoch with objects at some places.
func (f *Field) Reset(seed uint64, places []Circle) {
	*f = Field{Objects: f.Objects[:0], Seed: seed, taken: f.taken}
	for _, at := range places {
		f.Objects = append(f.Objects, Object{Pose: Pose{X: at.X, Y: at.Y}})
	}
}

// Reached counts the objects that the zones of a measure have acted on. One with a new start counts as another.
func (f *Field) Reached(measure int) int {
	count := int(f.counted[measure])
	for i := range f.Objects {
		count += int(f.Objects[i].Reached >> measure & 1)
	}
	return count
}

// moveObjects lets the robots push, once they have found their next places, and then slides them round the objects.
func (t *Team) moveObjects() {
	objects := t.discs[len(t.running):]
	for _, o := range objects {
		o.yield()
	}
	for _, o := range objects {
		if !o.contested(AnyObject) {
			o.at.X, o.at.Y = o.nextX, o.nextY
		}
	}
	for _, r := range t.running {
		x, y, touched := r.pushFrom(AnyObject, r.nextX, r.nextY)
		if touched && (r.jammed(x, y) || r.occupied(AnyDisc, x, y)) {
			x, y = r.X, r.Y
		}
		r.nextX, r.nextY = x, y
	}
}

// yield finds an object's next place: away from the next places of enough robots, by the mean of their overlaps,
// and out of the walls. A robot that only rests against it overlaps by less than Slack, and does not push.
func (d *disc) yield() {
	d.nextX, d.nextY = d.at.X, d.at.Y
	var pushX, pushY, pushers float32
	for robot, c := range d.others(AnyRobot) {
		dx, dy := d.at.X-robot.nextX, d.at.Y-robot.nextY
		if d2 := dot(dx, dy, dx, dy); d2 < c.Clear2 {
			push := overlap(c.Apart, d2)
			pushX, pushY, pushers = pushX+float32(dx*push), pushY+float32(dy*push), pushers+1
		}
	}
	if pushers < d.scene.Kinds[d.kind].Needs {
		return
	}
	if x, y, _ := d.pushBack(d.at.X+pushX/pushers, d.at.Y+pushY/pushers); !d.jammed(x, y) && !d.occupied(AnyDisc, x, y) {
		d.nextX, d.nextY = x, y
	}
}

// A layout is where the discs stand when a zone's turn comes. The robots have the first numbers.
type layout struct {
	scene  *Scene
	robots []Pose // Unbounded for one that the zone ignores
	field  *Field
}

// layout leaves out the robots whose epoch has ended. The next call overwrites it.
func (t *Team) layout() layout {
	t.places = t.places[:0]
	for _, r := range t.Robots {
		if t.places = append(t.places, r.Pose); r.ended {
			t.places[len(t.places)-1] = Pose{X: Unbounded, Y: Unbounded}
		}
	}
	return layout{t.scene, t.places, t.Field}
}

// centre returns a disc's place as a zone's region must see it: from the nearest other disc that the zone is round,
// if it is.
func (l layout) centre(z *Zone, self int, at *Pose) (x, y float32) {
	if z.Round == 0 {
		return at.X, at.Y
	}
	x, y = Unbounded, Unbounded
	least := float32(Unbounded * Unbounded)
	offer := func(disc, kind int, other *Pose) {
		dx, dy := at.X-other.X, at.Y-other.Y
		if d2 := dot(dx, dy, dx, dy); disc != self && 1<<kind&z.Round != 0 && d2 < least {
			x, y, least = dx, dy, d2
		}
	}
	for i := range l.robots {
		offer(i, l.scene.ByRobot[i].Group, &l.robots[i])
	}
	for i, kind := range l.scene.Objects {
		offer(len(l.robots)+i, kind, &l.field.Objects[i].Pose)
	}
	return x, y
}

// chooseObjects marks the objects in a zone. It returns how many it acts on, which is 0 without its crowd,
// and what they earn.
func (l layout) chooseObjects(z *Zone, lit uint32) (count, amount float32) {
	for i, kind := range l.scene.Objects {
		o := &l.field.Objects[i]
		if o.acts = 1<<kind&z.For != 0 && o.Present(); !o.acts {
			continue
		}
		x, y := l.centre(z, len(l.robots)+i, &o.Pose)
		var d2 float32
		if d2, o.acts = z.acts(x, y, lit); o.acts {
			count, amount = count+1, amount+z.worth(d2, 0)
		}
	}
	if count < z.Crowd {
		return 0, 0
	}
	return count, amount
}

// enterObjectZone lets a zone act on the objects in it, and gives every robot the whole of what they earn.
func (t *Team) enterObjectZone(z *Zone) {
	var count, amount float32
	for _, r := range t.running {
		if !r.ended { // they all have the same lamps
			count, amount = t.layout().chooseObjects(z, r.Lit)
			break
		}
	}
	if count == 0 {
		return
	}
	for _, r := range t.running {
		if !r.ended {
			r.Lit, r.ended = r.Lit&^z.Off|z.On, z.End
			r.earn(z, amount)
			r.change(z, count)
		}
	}
	for i := range t.Field.Objects {
		if o := &t.Field.Objects[i]; o.acts {
			if o.Reached |= z.Measure; z.Finish || z.Restart {
				o.X, o.Y, o.Waiting = Away, Away, z.Restart
			}
		}
	}
}

// redraw gives each waiting object a new start at the end of a cycle, clear of the robots and of the other objects.
// One that finds no room waits for the next cycle. The vector kernels are stopped for this.
func (f *Field) redraw(s *Scene, cycle int, robots []Circle) {
	for i, kind := range s.Objects {
		o := &f.Objects[i]
		if !o.Waiting {
			continue
		}
		f.taken = append(f.taken[:0], robots...)
		for k, other := range f.Objects {
			f.taken = append(f.taken, Circle{other.X, other.Y, s.Kinds[s.Objects[k]].Radius})
		}
		if at, ok := s.DrawStart(kind, random.Derive(f.Seed, uint64(cycle), uint64(i)), f.taken); ok {
			for ; o.Reached != 0; o.Reached &= o.Reached - 1 {
				f.counted[bits.TrailingZeros32(o.Reached)]++
			}
			o.X, o.Y, o.Waiting, o.Starts = at.X, at.Y, false, o.Starts+1
		}
	}
}
