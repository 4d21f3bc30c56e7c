package arena

import (
	"cmp"
	"errors"

	"github.com/brood/brood/internal/base/random"
	"github.com/brood/brood/internal/base/setting"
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
	if size := p.box.high.minus(p.box.low); !hasRoom && len(p.Starts) == 0 || min(size[0], size[1]) < 2*p.radius {
		return setting.Errorf("walls", "the arena has no room for a robot %v mm across; lengths are in millimetres", 2*p.radius)
	}
	if len(p.Starts) == 0 {
		p.starts = []start{{room: anywhere, lit: lit}}
	}
	return each("starts", p.Starts, func(s Start) error {
		if err := cmp.Or(s.check(), p.checkLampNames("switch_on", s.SwitchOn)); err != nil {
			return err
		}
		placed := start{Region: s.Region, fixed: s.shapeless(), room: s.At, lit: lit | p.lampSet(s.SwitchOn)}
		if s.Heading != nil {
			placed.facing = new(direction(*s.Heading))
		}
		if !placed.fixed {
			var ok bool
			if placed.room, ok = p.findRoom(s.Region, new(random.Stream)); !ok {
				return errors.New("wherever it starts in this region, the robot is inside a wall or outside the arena")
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
)

// drawEpoch makes an epoch's random draws.
func (p *floorPlan) drawEpoch(seed uint64, epoch int) sim.EpochStart {
	key := random.Derive(seed, uint64(epoch))
	stream := random.New(key, startStream)
	s := &p.starts[stream.IntN(len(p.starts))]
	at, facing := s.room, s.facing
	if !s.fixed {
		if room, ok := p.findRoom(s.Region, &stream); ok {
			at = room
		}
	}
	if facing == nil {
		facing = new(direction(float64(stream.Float64() * 360)))
	}
	drawn := sim.EpochStart{
		Pose: simPose(at, *facing), Lit: s.lit,
		Noise: uint32(random.Derive(key, noiseStream)) | 1, Weights: random.Derive(key, weightStream),
	}
	if len(p.Lamps) > 0 {
		drawn.Toggles = random.Derive(key, toggleStream)
	}
	return drawn
}

func simPose(at, facing Point) sim.Pose {
	return sim.Pose{X: float32(at[0]), Y: float32(at[1]), Cos: float32(facing[0]), Sin: float32(facing[1])}
}
