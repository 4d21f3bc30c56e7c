package arena

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena/internal/sim"
)

// A Pooling says how a ring of sensors feeds the network.
type Pooling string

// The poolings.
const (
	None   Pooling = "none"
	Each   Pooling = "each"   // an input for each sensor
	Pairs  Pooling = "pairs"  // infrared: left, front, right and back
	Groups Pooling = "groups" // ambient light: left, right and back
)

// Sensors say what feeds the network. The inputs come in the order of these fields, with the sensed
// variables before the neighbours.
type Sensors struct {
	Infrared Pooling `json:"infrared" enum:"each,pairs,none" doc:"The proximity sensors: an input each, or the means of those to the left, front, right and back."`
	Ambient  Pooling `json:"ambient" enum:"each,groups,none" doc:"The light sensors: an input each, or the means of those to the left, right and back."`
	Camera   int     `json:"camera" min:"0" max:"16" doc:"Pixels of the camera, which reads how dark the walls ahead are."`
	Floor    bool    `json:"floor" doc:"Whether the brightness of the floor under the robot's centre is an input."`
	Reward   bool    `json:"reward,omitempty" doc:"Whether what the robot earned in the last cycle, held to [0, 1], is an input."`

	Neighbours     setting.PerName[int] `json:"neighbours,omitempty" min:"0" max:"16" hash:"bare" doc:"Sectors round the robot, clockwise from the one straight ahead. Each reads how near the nearest other robot in it is, through walls too. {prey: 4} gives a group its own."`
	Signals        int                  `json:"signals,omitempty" min:"0" max:"16" doc:"Sectors like those, each of which reads the strongest signal of another robot. The network gains an output, its own signal."`
	Objects        setting.PerName[int] `json:"objects,omitempty" min:"0" max:"16" doc:"Sectors like those, each of which reads how near the nearest object is. {small: 4, large: 4} gives each name its own."`
	NeighbourRange float64              `json:"neighbour_range,omitempty" min:"1" max:"30000" unit:"mm" default:"the arena's diagonal" doc:"The gap at which the reading of a sector falls to 0."`
}

// kheperaAngles are where a Khepera's sensors point.
var kheperaAngles = []float64{90, 45, 10, -10, -45, -90, -170, 170}

// Angles returns where the infrared and light sensors point, in degrees anticlockwise from straight ahead.
func (s Settings) Angles() []float64 {
	if len(s.SensorAngles) == 0 {
		return slices.Clone(kheperaAngles)
	}
	return s.SensorAngles
}

// Inputs returns a name for each of the network's inputs, in order.
func (s Settings) Inputs() []string {
	var names []string
	sensors := s.World.Sensors
	numbered := func(prefix string, count int) {
		for i := range count {
			names = append(names, prefix+strconv.Itoa(i))
		}
	}
	for _, p := range sensors.Infrared.pools(s.Angles()) {
		names = append(names, "infrared_"+p.name)
	}
	for _, p := range sensors.Ambient.pools(s.Angles()) {
		names = append(names, "ambient_"+p.name)
	}
	numbered("camera_", sensors.Camera)
	if sensors.Floor {
		names = append(names, "floor")
	}
	if sensors.Reward {
		names = append(names, "reward")
	}
	for _, v := range s.World.Variables {
		if v.Sensed {
			names = append(names, "sensed_"+v.Name)
		}
	}
	for _, c := range sensors.compasses() {
		numbered(c.prefix, c.sectors)
	}
	return names
}

// Inputs is [Settings.Inputs] for a Khepera.
func (w World) Inputs() []string { return Settings{World: w}.Inputs() }

// Names is [World.Inputs] for a world that has these sensors and nothing else to sense.
func (s Sensors) Names() []string { return World{Sensors: s}.Inputs() }

// A compass is a ring of sectors.
type compass struct {
	prefix  string // of its inputs' names
	sectors int
	signals bool
	kinds   uint32 // of disc that it reads, unless it has a name
	name    string // of a group or of objects
}

const maxSectors = 16

func (s Sensors) compasses() []compass {
	var all []compass
	add := func(prefix string, sectors setting.PerName[int], kinds uint32) {
		for _, name := range slices.Sorted(maps.Keys(sectors)) {
			named := prefix + strings.TrimPrefix(name+"_", "_")
			all = append(all, compass{prefix: named, sectors: sectors[name], kinds: kinds, name: name})
		}
	}
	add("neighbour_", s.Neighbours, sim.AnyRobot)
	all = append(all, compass{prefix: "signal_", sectors: s.Signals, kinds: sim.AnyRobot, signals: true})
	add("object_", s.Objects, sim.AnyObject)
	return slices.DeleteFunc(all, func(c compass) bool { return c.sectors == 0 })
}

func (w World) simCompass(c compass) sim.Compass {
	// Sectors overlap by a hair, so that rounding cannot leave a disc between two.
	angle := 360 / float64(c.sectors)
	table := sim.Compass{Cos: towards(float64(angle/2)).X - 1e-6, Signals: c.signals}
	table.Kinds = cmp.Or(w.kinds(c.name), c.kinds)
	for sector := range c.sectors {
		table.Sectors = append(table.Sectors, towards(float64(-angle*float64(sector))))
	}
	return table
}

// A pool is the sensors of which one input is the mean.
type pool struct {
	name string
	rays []int
}

// Pools go by where the sensors point, so that they mean the same on any robot. These are their borders, in degrees.
const (
	frontEnds  = 30
	backBegins = 135
)

func (p Pooling) pools(angles []float64) (pools []pool) {
	collect := func(name string, has func(angle float64) bool) {
		next := pool{name: name}
		for ray, angle := range angles {
			if has(math.Remainder(angle, 360)) {
				next.rays = append(next.rays, ray)
			}
		}
		pools = append(pools, next)
	}
	left := func(from float64) { collect("left", func(a float64) bool { return from <= a && a <= backBegins }) }
	right := func(from float64) { collect("right", func(a float64) bool { return from <= -a && -a <= backBegins }) }
	back := func() { collect("back", func(a float64) bool { return math.Abs(a) > backBegins }) }
	switch p {
	case Each:
		for ray, angle := range angles {
			name := angleName(math.Remainder(angle, 360))
			if slices.ContainsFunc(pools, func(p pool) bool { return p.name == name }) {
				name += "_sensor_" + strconv.Itoa(ray)
			}
			pools = append(pools, pool{name, []int{ray}})
		}
	case Pairs:
		left(frontEnds)
		collect("front", func(a float64) bool { return math.Abs(a) < frontEnds })
		right(frontEnds)
		back()
	case Groups:
		left(0)
		right(0)
		back()
	case None:
	}
	return pools
}

// angleName is part of a name in C.
func angleName(angle float64) string {
	size := strings.Replace(strconv.FormatFloat(math.Round(math.Abs(angle)*100)/100, 'f', -1, 64), ".", "_", 1)
	switch {
	case size == "0":
		return "front"
	case size == "180":
		return "back"
	case angle > 0:
		return "left_" + size
	}
	return "right_" + size
}

func (s Settings) checkAngles() error {
	if len(s.SensorAngles) > sim.MaxRays {
		return setting.Errorf("sensor_angles", "%d sensors are more than the limit of %d", len(s.SensorAngles), sim.MaxRays)
	}
	check := func(key string, pooling Pooling) error {
		for _, p := range pooling.pools(s.Angles()) {
			if len(p.rays) == 0 {
				return setting.Errorf("sensor_angles", "no sensor points to the %s, which `%s: %s` makes an input of; "+
					"add one, or give the world `%[2]s: each`", p.name, key, pooling)
			}
		}
		return nil
	}
	return cmp.Or(check("infrared", s.World.Sensors.Infrared), check("ambient", s.World.Sensors.Ambient))
}

func (s Settings) simRing(p Pooling) sim.Ring {
	ring := sim.Ring{Needed: p != None, Each: p == Each, Pooled: p == Pairs || p == Groups}
	for _, pool := range p.pools(s.Angles()) {
		ring.Pools = append(ring.Pools, sim.Pool{Rays: pool.rays, Scale: 1 / float32(len(pool.rays))})
	}
	return ring
}

func towards(degrees float64) sim.Direction {
	d := direction(degrees)
	return sim.Direction{X: float32(d[0]), Y: float32(d[1])}
}
