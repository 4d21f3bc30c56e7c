package arena

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/arena/internal/sim"
)

const maxObjects = 64

// An Object is some equal discs, which robots push and which have no inertia.
type Object struct {
	Name       string  `json:"name" required:"true" doc:"What zones and sensors call these discs. Several entries may share a name."`
	Radius     float64 `json:"radius" required:"true" min:"1" max:"5000" unit:"mm" doc:"Of each disc."`
	Count      int     `json:"count" min:"1" max:"64" doc:"How many there are."`
	Needs      int     `json:"needs" min:"1" max:"1000" doc:"How many robots must push one at once for it to move. More than there are makes a landmark."`
	At         *Point  `json:"at,omitempty" min:"-10000" max:"10000" unit:"mm" default:"anywhere" doc:"Where it starts, or the centre of the rectangle that they start in."`
	Size       Point   `json:"size,omitzero" min:"0" max:"20000" unit:"mm" doc:"The [width, height] of that rectangle."`
	Brightness float64 `json:"brightness" min:"0" max:"1" doc:"From black, 0, which infrared cannot see, to white, 1, which the camera cannot tell from a white wall."`
}

// SetDefaults makes one grey disc, which one robot can push.
func (o *Object) SetDefaults() { o.Count, o.Needs, o.Brightness = 1, 1, 0.5 }

// Start returns the region in which the centres start, which is shapeless for anywhere, and whether it is one point.
func (o Object) Start() (r Region, fixed bool) {
	if r.Size = o.Size; o.At != nil {
		r.At = *o.At
	}
	return r, o.At != nil && r.shapeless()
}

// Discs repeats each of the world's objects by its count. Traces number the objects in this order.
func (w World) Discs() (discs []Object) {
	for _, o := range w.Objects {
		discs = append(discs, slices.Repeat([]Object{o}, o.Count)...)
	}
	return discs
}

// kinds has a bit for the group, or for each entry of the objects, that has a name.
func (w World) kinds(name string) (set uint32) {
	if group := slices.Index(w.Groups, name); group >= 0 {
		return 1 << group
	}
	for i, o := range w.Objects {
		if o.Name == name {
			set |= 1 << (sim.MaxGroups + i)
		}
	}
	return set
}

func (w World) objectNames() (names []string) {
	for _, o := range w.Objects {
		names = append(names, o.Name)
	}
	return names
}

func (w World) isObject(name string) bool { return w.kinds(name)&sim.AnyObject != 0 }

func (w World) checkObjectName(key, name string) error {
	return checkKnown(key, name, w.objectNames(), "object", "add one of that name under objects")
}

// checkKnown refuses a name, if one is given, that no such thing has. The advice is for when there are none.
func checkKnown(key, name string, known []string, thing, advice string) error {
	if name == "" || slices.Contains(known, name) {
		return nil
	}
	if len(known) > 0 {
		advice = setting.Suggest(name, known)
	}
	return setting.Errorf(key, "no %s is called %s; %s", thing, setting.Quote(name), advice)
}

func (w World) checkObjectsOf(z Zone) error {
	if err := cmp.Or(w.checkDiscName("for", z.For), w.checkDiscName("round", z.Round)); err != nil {
		return err
	}
	count := len(slices.DeleteFunc(w.Discs(), func(o Object) bool { return o.Name != z.For }))
	switch {
	case z.Round != "" && (z.shapeless() || z.At != Point{}):
		return setting.Errorf("round", "gives the zone its centre, so the zone needs a radius or a size, and no at")
	case !w.isObject(z.For):
	case slices.ContainsFunc(z.Fitness, func(t Term) bool { return t != Presence && t != Nearness }):
		return setting.Errorf("fitness", "an object has only a place, so a zone for objects takes only presence and nearness")
	case len(z.When) > 0:
		return setting.Errorf("when", "an object has no variables; to switch a zone for objects on and off, use while_lit")
	case z.Crowd > count:
		return setting.Errorf("crowd", "is more than the number of objects called %s, which is %d", setting.Quote(z.For), count)
	case z.For == z.Round && count == 1:
		return setting.Errorf("round", "never means the object itself, and there is no other %s", setting.Quote(z.For))
	}
	return nil
}

// An objectPlan is the geometry of a world for one entry of its objects.
type objectPlan struct {
	*floorPlan // for their radius
	region     Region
	fixed      bool
	room       Point // the fixed place, or one to fall back on
}

func (p *floorPlan) objectPlan(kind int) *objectPlan { return &p.objects[kind-sim.MaxGroups] }

// placeObjects makes sure that the walls leave each object a start, and keeps the robots' starts off the fixed ones.
func (p *floorPlan) placeObjects() error {
	if count := len(p.Discs()); count > maxObjects {
		return setting.Errorf("objects", "%d objects are more than the limit of %d", count, maxObjects)
	}
	bare := *p
	err := each("objects", p.Objects, func(o Object) error {
		plan := objectPlan{floorPlan: new(bare)}
		plan.radius = o.Radius
		plan.region, plan.fixed = o.Start()
		if err := cmp.Or(checkPlainName(o.Name), plan.region.check(), plan.findOpenBox(), plan.findStart(o.Count)); err != nil {
			return err
		}
		if plan.fixed {
			if overlapsAny(p.fixed, plan.room, o.Radius) {
				return setting.Errorf("at", "it overlaps an earlier object")
			}
			p.fixed, p.open = append(p.fixed, circle(plan.room, o.Radius)), box{}
		}
		p.objects = append(p.objects, plan)
		p.kindOf = append(p.kindOf, slices.Repeat([]int{sim.MaxGroups + len(p.objects) - 1}, o.Count)...)
		p.placing = append(p.placing, make([]int, o.Count)...)
		return nil
	})
	for i := range p.placing {
		p.placing[i] = i
	}
	// Those that are hardest to place go first.
	difficulty := func(object int) float64 {
		if o := p.objectPlan(p.kindOf[object]); !o.fixed {
			return o.radius
		}
		return math.Inf(1)
	}
	slices.SortStableFunc(p.placing, func(a, b int) int { return cmp.Compare(difficulty(b), difficulty(a)) })
	return err
}

func (o *objectPlan) findStart(count int) error {
	var ok bool
	switch o.room = o.region.At; {
	case !o.fixed:
		if o.room, ok = o.findRoom(o.region, new(random.Stream)); !ok {
			return fmt.Errorf("has no room: wherever it starts, a disc with a radius of %v mm is in a wall or outside the arena",
				o.radius)
		}
	case count > 1:
		return errors.New("several objects cannot start at one point; add a size, or leave out at")
	case !o.clear(o.room) || !o.enclosed(o.room):
		return setting.Errorf("at",
			"has no room: a disc with a radius of %v mm at %v is in a wall or outside the arena", o.radius, o.room)
	}
	return nil
}

func circle(at Point, radius float64) sim.Circle {
	return sim.Circle{X: float32(at[0]), Y: float32(at[1]), Radius: float32(radius)}
}

func overlapsAny(circles []sim.Circle, at Point, radius float64) bool {
	for _, c := range circles {
		if at.distance(Point{float64(c.X), float64(c.Y)}) < radius+float64(c.Radius)-sim.Slack/2 {
			return true
		}
	}
	return false
}

// draw returns a start that overlaps none of the circles, if it finds one in so many tries.
func (o *objectPlan) draw(stream *random.Stream, tries int, taken []sim.Circle) (sim.Circle, bool) {
	if o.fixed {
		return circle(o.room, o.radius), !overlapsAny(taken, o.room, o.radius)
	}
	for range tries {
		at, ok := o.findRoom(o.region, stream)
		if !ok {
			at = o.room
		}
		if !overlapsAny(taken, at, o.radius) {
			return circle(at, o.radius), true
		}
	}
	return sim.Circle{}, false
}

// redrawObject is the scene's DrawStart. It gives up soon, since the next cycle tries again.
func (p *floorPlan) redrawObject(kind int, seed uint64, taken []sim.Circle) (sim.Circle, bool) {
	const tries = 20
	return p.objectPlan(kind).draw(new(random.New(seed)), tries, taken)
}

// scatter draws the objects' starts, clear of the robots'. It returns how many it could place.
func (p *floorPlan) scatter(seed uint64, robots []sim.EpochStart, field *sim.Field) (placed int) {
	const tries = 200
	var places [maxObjects]sim.Circle
	stream, taken := random.New(seed), make([]sim.Circle, 0, 2*maxObjects)
	for i, r := range robots {
		taken = append(taken, sim.Circle{X: r.X, Y: r.Y, Radius: float32(p.of(i).radius)})
	}
	for _, object := range p.placing {
		at, ok := p.objectPlan(p.kindOf[object]).draw(&stream, tries, taken)
		if !ok {
			break
		}
		places[object], taken, placed = at, append(taken, at), placed+1
	}
	field.Reset(seed, places[:len(p.placing)])
	return placed
}

// arrange draws the starts of the robots and then of the objects, again and again until all have room.
// It returns the most objects that it could place.
func (p *floorPlan) arrange(seed uint64, epoch int, robots []sim.EpochStart, field *sim.Field) (most int) {
	const tries = 20
	for range tries {
		p.drawTeam(seed, epoch, robots)
		seed = random.Derive(random.Derive(seed, uint64(epoch)), objectStream)
		if most = max(most, p.scatter(seed, robots, field)); most == len(p.placing) {
			break
		}
	}
	return most
}

// findRoomForObjects refuses a world in which the objects and a team cannot all be placed.
func (p *floorPlan) findRoomForObjects(robots int) error {
	if len(p.placing) == 0 {
		return nil
	}
	if most := p.arrange(0, 0, make([]sim.EpochStart, robots), new(sim.Field)); most < len(p.placing) {
		return setting.Errorf("objects", "the world has no room for %d objects beside %s: at most %d could be placed; "+
			"use fewer or smaller ones, or a larger size to start in", len(p.placing), words.Count(robots, "robot"), most)
	}
	return nil
}

// drawField makes an epoch's draws in a world with objects. If those find no room, it takes the places that
// findRoomForObjects found.
func (p *floorPlan) drawField(seed uint64, epoch int, robots []sim.EpochStart, field *sim.Field) {
	if p.arrange(seed, epoch, robots, field) < len(p.placing) {
		p.arrange(0, 0, robots, field)
	}
}

// checkObjectSizes holds the objects to the limit on a step that the robot has.
func (s Settings) checkObjectSizes() error {
	return each("objects", s.World.Objects, func(o Object) error {
		if least := s.longestStep() / (2 * maxStep); o.Radius < least-1e-9 {
			return setting.Errorf("radius", "must be at least %v mm, or one push could take it through a wall; "+
				"for a smaller object, lower speed or cycle_time", math.Ceil(float64(least*10)-1e-6)/10)
		}
		return nil
	})
}

// addKinds gives a scene that has its walls the tables by which its discs meet and sense one another.
func (s Settings) addKinds(scene *sim.Scene, p *floorPlan) {
	_, high := s.extremes()
	// The groups come first. One that is not in the arena is a spare.
	sorts := append([]Object{{Radius: p.of(0).radius}, {Radius: p.of(len(p.byRobot) - 1).radius}}, p.Objects...)
	for i, own := range sorts {
		kind := sim.Kind{Hull: simHull(own.Radius), Bit: 1 << i, Needs: float32(own.Needs)}
		for _, b := range scene.Bounds {
			b.Low, b.High = b.Opposite+kind.Radius, b.Offset-kind.Radius
			kind.Bounds = append(kind.Bounds, b)
		}
		for k, other := range sorts {
			apart := own.Radius + other.Radius
			c := sim.Contact{
				Apart: float32(apart), Touch2: square(apart), Clear2: square(apart - sim.Slack),
				Sight2: square(apart + high.sensorRange + 1),
				Kind:   1 << k, Radius: float32(other.Radius), Radius2: square(other.Radius),
				Brightness: float32(other.Brightness), Shade: float32(other.Brightness),
			}
			if k < sim.MaxGroups { // a robot is white to infrared, and black to the camera
				c.Brightness = 1
			}
			if reach := p.NeighbourRange(); reach > 0 {
				c.NeighbourFrom = float32(1 + apart/reach)
			}
			kind.Contacts = append(kind.Contacts, c)
		}
		scene.Kinds = append(scene.Kinds, kind)
	}
	scene.Objects, scene.DrawStart = p.kindOf, p.redrawObject
}
