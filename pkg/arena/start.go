package arena

import (
	"cmp"
	"errors"
	"slices"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena/internal/sim"
)

// A Pose is where the robot's centre is, and which way it faces.
type Pose struct {
	X, Y    float64
	Heading float64 // degrees, anticlockwise from the x axis
}

// FixedStarts returns the poses of the starts that have both a fixed place and a fixed heading.
func (w World) FixedStarts() []Pose {
	var poses []Pose
	for _, s := range w.Starts {
		if s.shapeless() && s.Heading != nil {
			poses = append(poses, Pose{s.At[0], s.At[1], *s.Heading})
		}
	}
	return poses
}

// A start is a Start that is known to have room.
type start struct {
	Region
	fixed  bool
	room   Point  // the fixed place, or one to fall back on
	facing *Point // nil for a random heading
	lit    uint32
}

func (p *floorPlan) placeStarts() error {
	var lit uint32
	for i, l := range p.Lamps {
		if l.Lit {
			lit |= 1 << i
		}
	}
	anywhere, hasRoom := p.findRoom(Region{}, new(random.Stream))
	free := !slices.ContainsFunc(p.Starts, func(s Start) bool { return !p.isOtherGroup(s.For) })
	if !hasRoom && free && len(p.fixed) > 0 {
		return setting.Errorf("objects", "they leave no room for a robot %v mm across", 2*p.radius)
	}
	if size := p.box.high.minus(p.box.low); !hasRoom && free || min(size[0], size[1]) < 2*p.radius {
		return setting.Errorf("walls", "the arena has no room for a robot %v mm across; lengths are in millimetres", 2*p.radius)
	}
	if free {
		p.starts = []start{{room: anywhere, lit: lit}}
	}
	return each("starts", p.Starts, func(s Start) error {
		err := cmp.Or(s.check(), p.checkLampNames("switch_on", s.SwitchOn), p.checkGroupName("for", s.For))
		if err != nil || p.isOtherGroup(s.For) {
			return err
		}
		placed := start{Region: s.Region, fixed: s.shapeless(), room: s.At, lit: lit | p.lampSet(s.SwitchOn)}
		if s.Heading != nil {
			placed.facing = new(direction(*s.Heading))
		}
		if !placed.fixed {
			var ok bool
			if placed.room, ok = p.findRoom(s.Region, new(random.Stream)); !ok {
				return errors.New("wherever it starts in this region, the robot is inside a wall or an object, or outside the arena")
			}
		}
		p.starts = append(p.starts, placed)
		return p.checkRoom(placed.room)
	})
}

// The random streams of an epoch.
const (
	startStream = iota
	noiseStream
	weightStream
	toggleStream
	variationStream
	objectStream
)

// drawEpoch makes a lone robot's random draws for an epoch.
func (p *floorPlan) drawEpoch(seed uint64, epoch int) sim.EpochStart {
	key := random.Derive(seed, uint64(epoch))
	stream := random.New(key, startStream)
	s, at := p.drawPlace(&stream)
	drawn := sim.EpochStart{
		Pose: s.drawPose(at, &stream), Lit: s.lit,
		Noise: uint32(random.Derive(key, noiseStream)) | 1, Weights: random.Derive(key, weightStream),
	}
	if len(p.Lamps) > 0 {
		drawn.Toggles = random.Derive(key, toggleStream)
	}
	return drawn
}

// drawPlace draws one of the starts, and a place in it.
func (p *floorPlan) drawPlace(stream *random.Stream) (*start, Point) {
	s := &p.starts[stream.IntN(len(p.starts))]
	if !s.fixed {
		if room, ok := p.findRoom(s.Region, stream); ok {
			return s, room
		}
	}
	return s, s.room
}

// drawPose gives a robot at a place the start's heading, or a random one.
func (s *start) drawPose(at Point, stream *random.Stream) sim.Pose {
	if s.facing != nil {
		return simPose(at, *s.facing)
	}
	return simPose(at, direction(float64(stream.Float64()*360)))
}

// drawTeam makes an epoch's random draws for each robot. A group is dealt its places in a random order.
func (p *floorPlan) drawTeam(seed uint64, epoch int, starts []sim.EpochStart) {
	if len(starts) == 1 {
		starts[0] = p.drawEpoch(seed, epoch)
		return
	}
	key := random.Derive(seed, uint64(epoch))
	stream := random.New(key, startStream)
	places, ok := p.drawLineUp(nil, len(starts), &stream)
	if !ok {
		places = p.lineUp
	}
	// The lamps are those of each group's first start.
	lit, first := places[0].lit|places[p.firstLike(len(places)-1)].lit, 0
	for i, place := range places {
		if place.plan != places[first].plan {
			first = i
		}
		k := first + stream.IntN(i-first+1)
		starts[i].Pose = starts[k].Pose
		starts[k].Pose = place.drawPose(place.at, &stream)
		starts[i].Lit, starts[i].Toggles = lit, random.Derive(key, toggleStream)
		starts[i].Noise, starts[i].Weights = uint32(random.Derive(key, noiseStream, uint64(i)))|1, random.Derive(key, weightStream, uint64(i))
	}
}

// A lineUp is where the robots of a team begin.
type lineUp []startingPlace

type startingPlace struct {
	*start
	plan *floorPlan // of the robot's group
	at   Point
}

// of returns the plan of a robot's group.
func (p *floorPlan) of(robot int) *floorPlan {
	if robot < 0 || robot >= len(p.byRobot) {
		return p
	}
	return p.byRobot[robot]
}

// firstLike returns the first robot of a robot's group.
func (p *floorPlan) firstLike(robot int) int { return max(0, slices.Index(p.byRobot, p.of(robot))) }

// findRoomForTeam refuses a team for which no line-up can be found.
func (p *floorPlan) findRoomForTeam(robots int) error {
	const tries = 10
	var stream random.Stream
	most := 0
	for range tries {
		var ok bool
		if p.lineUp, ok = p.drawLineUp(nil, robots, &stream); ok {
			return nil
		}
		most = max(most, len(p.lineUp))
	}
	return setting.Errorf("robots", "the world %s has no room for %d robots %v mm across: at most %d could be placed at and round its starts",
		setting.Quote(p.Name), robots, 2*p.of(most).radius, most)
}

// drawLineUp adds places to a line-up, one at a time, and reports whether it found enough.
func (p *floorPlan) drawLineUp(places lineUp, robots int, stream *random.Stream) (lineUp, bool) {
	for places = slices.Grow(places, robots); len(places) < robots; {
		own, mates := p.of(len(places)), places[p.firstLike(len(places)):]
		if len(mates) == 0 {
			mates = places
		}
		next, ok := own.drawAtStarts(places, stream)
		if !ok {
			if next, ok = own.drawBeside(mates, places, stream); !ok {
				return places, false
			}
		}
		places = append(places, next)
	}
	return places, true
}

// drawAtStarts draws from the starts until it has a free place.
func (p *floorPlan) drawAtStarts(taken lineUp, stream *random.Stream) (_ startingPlace, ok bool) {
	const tries = 50
	if !slices.ContainsFunc(p.starts, func(s start) bool { return !s.fixed || taken.leaves(s.room, p.radius) }) {
		stream.Skip(tries) // each would take one number, and fail
		return startingPlace{}, false
	}
	for range tries {
		if s, at := p.drawPlace(stream); taken.leaves(at, p.radius) {
			return startingPlace{s, p, at}, true
		}
	}
	return startingPlace{}, false
}

// drawBeside is for when the starts are full, as a single fixed one soon is. It draws a free place beside one of
// the mates, with no wall between them.
func (p *floorPlan) drawBeside(mates, taken lineUp, stream *random.Stream) (_ startingPlace, ok bool) {
	const tries = 450
	for range tries {
		mate := &mates[stream.IntN(len(mates))]
		radius := float64((p.radius + mate.plan.radius) / 2)
		at := mate.at.plus(direction(float64(stream.Float64() * 360)).times(float64(radius * (2.05 + stream.Float64()))))
		if !taken.leaves(at, p.radius) || !p.clear(at) || !p.enclosed(at) || p.separates(mate.at, at) {
			continue
		}
		if mate.plan != p {
			return startingPlace{&p.starts[0], p, at}, true
		}
		return startingPlace{mate.start, p, at}, true
	}
	return startingPlace{}, false
}

// leaves reports whether the line-up leaves room for a robot at a place.
func (l lineUp) leaves(at Point, radius float64) bool {
	for i := range l {
		if l[i].at.distance(at) < l[i].plan.radius+radius {
			return false
		}
	}
	return true
}

// separates reports whether a wall lies between two points.
func (p *floorPlan) separates(a, b Point) bool {
	way, middle, reach := edge{from: a, to: b}, a.plus(b).times(0.5), float64(a.distance(b)/2)+touching
	for i := range p.edges {
		if e := &p.edges[i]; e.spans(0, middle[0], reach) && e.spans(1, middle[1], reach) && way.crosses(*e) {
			return true
		}
	}
	return false
}

func simPose(at, facing Point) sim.Pose {
	return sim.Pose{X: float32(at[0]), Y: float32(at[1]), Cos: float32(facing[0]), Sin: float32(facing[1])}
}
