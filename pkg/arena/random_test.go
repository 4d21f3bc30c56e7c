package arena

import (
	"math"
	"slices"
	"strconv"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/neural"
)

// A generator makes up settings and worlds for the property tests.
type generator struct{ random.Stream }

func (d *generator) between(low, high float64) float64 { return low + float64(d.Float64()*(high-low)) }
func (d *generator) chance(p float64) bool             { return d.Float64() < p }
func (d *generator) point() Point                      { return Point{d.between(-220, 220), d.between(-160, 160)} }

func pick[T any](d *generator, choices ...T) T { return choices[d.IntN(len(choices))] }

func sectors(count int) setting.PerName[int] { return setting.PerName[int]{"": count} }

// some makes up to most items.
func some[T any](d *generator, most int, item func() T) []T {
	var items []T
	for range d.IntN(most + 1) {
		items = append(items, item())
	}
	return items
}

// subset keeps each item with even chances.
func subset[T any](d *generator, items ...T) []T {
	var kept []T
	for _, item := range items {
		if d.chance(0.5) {
			kept = append(kept, item)
		}
	}
	return kept
}

// extended returns settings that also use the keys which the first model version's digest leaves out.
func (d *generator) extended() Settings {
	s := d.settings()
	s.CarryWeights, s.ClipLearning, s.ClampOutput = d.chance(0.3), d.chance(0.3), d.chance(0.3)
	s.CameraThreshold = pick(d, 0, 0, 0.2, 0.5)
	if d.chance(0.75) {
		d.addGoals(&s.World)
		s.Measures = subset(d, "final_x", "final_y", "distance", "collisions", "reached.0", "reached.1")
	}
	if d.chance(0.5) {
		s.Genes, s.Topology = neural.RealGenes, pick(d, neural.Recurrent, neural.Feedforward, neural.CTRNN)
		s.Layers, s.Bounds = some(d, 3, func() int { return 1 + d.IntN(9) }), pick(d, [2]float64{-5, 5}, [2]float64{-0.5, 1})
		s.Modulated = s.Controller == neural.Plastic && d.chance(0.5)
	}
	return s
}

// team returns extended settings for several robots, mostly a few.
func (d *generator) team() Settings {
	for {
		s := d.extended()
		s.Robots, s.Team, s.Epochs = pick(d, 2, 2, 3, 3, 5, 2+d.IntN(31)), pick(d, Clones, Mixed), 1+d.IntN(3)
		if s.Robots > 5 {
			s.Hidden, s.Cycles, s.World.Sensors.Camera = 0, min(s.Cycles, 10), min(s.World.Sensors.Camera, 3)
		}
		if s.World.Sensors.Neighbours = pick(d, nil, sectors(1), sectors(2), sectors(5)); s.World.Sensors.Neighbours != nil {
			s.World.Sensors.NeighbourRange = pick(d, 0, 100.0)
		}
		for i := range s.World.Zones {
			z := &s.World.Zones[i]
			z.Crowd, z.Fitness = pick(d, 0, 0, 0, 2, 3), append(z.Fitness, subset(d, Cohesion)...)
		}
		if s.Measures = append(s.Measures, subset(d, "cohesion")...); s.Validate() == nil {
			return s
		}
	}
}

// varied returns settings for a lone robot or a team, whose epochs and sensors differ in every way that they can.
func (d *generator) varied() Settings {
	for {
		s := pick(d, d.extended, d.team)()
		span := func(low, high float64) *[2]float64 {
			middle := (low + high) / 2
			return pick(d, nil, &[2]float64{d.between(low, middle), d.between(middle, high)})
		}
		if s.MotorNoise = pick(d, 0, 0.3); d.chance(0.7) {
			s.Vary = Variation{span(50, 300), span(40, 90), span(0, 0.3), span(0, 0.3), span(20, 200), span(0, 1)}
		}
		if d.chance(0.5) {
			s.SensorAngles = append(some(d, 12, func() float64 { return d.between(-180, 180) }), 0, 70, -100, 180)
		}
		if d.chance(0.4) {
			s.Tasks = append([]World{s.World}, d.world(), d.world())[:2+d.IntN(2)]
			for i := range s.Tasks {
				s.Tasks[i].Sensors, s.Tasks[i].Cycles = s.World.Sensors, 1+d.IntN(20)
			}
			s.Epochs, s.Cycles = s.Epochs+2, pick(d, 0, s.Cycles)
		}
		s.EtaRange, s.Measures = pick(d, 0, 1.0), append(s.Measures, subset(d, largestCluster)...)
		if s.Validate() == nil {
			return s.Resolve()
		}
	}
}

// stateful returns varied settings whose robots have variables, and may signal.
func (d *generator) stateful() Settings {
	for {
		s := d.varied()
		var variables []Variable
		for _, name := range []string{"a", "b", "c"}[:1+d.IntN(3)] {
			variables = append(variables, Variable{
				Name: name, Start: d.Float64(), EachCycle: d.between(-0.05, 0.05), Sensed: d.chance(0.5), FinishAt: pick(d, nil, nil, new(d.Float64())),
			})
		}
		signals := pick(d, 0, 1, 4)
		changeWorlds(&s, func(w *World) {
			w.Variables, w.Sensors.Signals = variables, signals
			for i := range w.Zones {
				d.addVariables(&w.Zones[i], pick(d, variables...).Name)
			}
		})
		if s.SignalGain, s.Measures = pick(d, nil, new(2.5)), append(s.Measures, subset(d, "a")...); s.Validate() == nil {
			return s.Resolve()
		}
	}
}

// cluttered returns settings whose worlds have objects, with sensors and zones for them.
func (d *generator) cluttered() Settings {
	for {
		s := pick(d, d.extended, d.varied, d.stateful)()
		if s.Robots > 6 {
			continue
		}
		compass := pick(d, nil, sectors(3), setting.PerName[int]{"small": 2, "large": 1})
		s.Speed, s.Hidden = min(s.Speed, 250), min(s.Hidden, 1)
		changeWorlds(&s, func(w *World) {
			w.Sensors.Objects, w.Objects = compass, []Object{
				{Name: "small", Radius: d.between(20, 30), Count: 1 + d.IntN(6), Needs: 1, Brightness: d.Float64()},
				{Name: "large", Radius: d.between(20, 60), Count: 1, Needs: 1 + d.IntN(2), Brightness: d.Float64(), At: pick(d, nil, new(d.point()))},
			}
			for i := range w.Zones[:len(w.Zones)-1] {
				d.addObjects(&w.Zones[i])
			}
		})
		if s.Validate() == nil {
			return s.Resolve()
		}
	}
}

func (d *generator) addObjects(z *Zone) {
	if z.shapeless() {
		return
	}
	if z.Round = pick(d, "", "", "small", "large"); z.Round != "" {
		z.At = Point{}
	}
	if z.Finish && d.chance(0.4) {
		z.Finish, z.End = false, true
	}
	if z.For = pick(d, "", "small", "small", "large"); z.For != "" {
		z.When, z.Fitness = nil, slices.DeleteFunc(z.Fitness, func(t Term) bool { return t != Presence && t != Nearness })
		z.Fitness, z.Crowd = slices.Compact(append([]Term{Presence}, z.Fitness...)), pick(d, 0, 0, 0, 2)
	}
}

// changeWorlds changes the world of resolved settings, or each of their tasks.
func changeWorlds(s *Settings, change func(*World)) {
	worlds := s.Worlds()
	for i := range worlds {
		change(&worlds[i])
	}
	s.World = worlds[0]
}

func (d *generator) addVariables(z *Zone, name string) {
	z.Fitness = append(z.Fitness, subset(d, Term(name))...)
	z.When = pick(d, nil, nil, map[string][2]float64{name: {d.between(0, 0.5), d.between(0.5, 1)}})
	if !z.AtEnd {
		z.Set, z.Add = pick(d, nil, nil, map[string]float64{name: d.Float64()}), pick(d, nil, map[string]float64{name: d.between(-0.1, 0.1)})
	}
}

// addGoals adds at least two zones, named by their numbers, and toggles and the reward sensor.
func (d *generator) addGoals(w *World) {
	w.Sensors.Reward = d.chance(0.4)
	var lamps []string
	for i, l := range w.Lamps {
		from := d.IntN(20)
		w.Lamps[i].ToggleAt, lamps = pick(d, nil, &[2]int{0, 5}, &[2]int{from, from + d.IntN(30)}), append(lamps, l.Name)
	}
	for i := range 2 + d.IntN(2) {
		z := d.zone(lamps)
		z.Name, z.Fitness = strconv.Itoa(i), append(z.Fitness, pick(d, Forward, Presence))
		z.Fitness = slices.Compact(slices.Sorted(slices.Values(z.Fitness)))
		if *pick(d, &z.AtEnd, &z.Finish, &z.Restart, new(bool), new(bool)) = true; z.AtEnd {
			z.SwitchOn, z.SwitchOff, z.Fitness = nil, nil, []Term{Presence}
			if z.Radius > 0 {
				z.Fitness = []Term{Nearness}
			}
		}
		w.Zones = slices.Insert(w.Zones, d.IntN(len(w.Zones)+1), z)
	}
}

// settings returns valid ones, with a robot that is fast enough to meet the walls within a few cycles.
func (d *generator) settings() Settings {
	for {
		s := DefaultSettings()
		s.World, s.WallBrightness = d.world(), pick(d, 1, 0.7)
		s.Controller, s.Encoding = pick(d, controllers...), pick(d, neural.SynapseEncoding, neural.SynapseEncoding, neural.NodeEncoding)
		s.Hidden, s.Bias = pick(d, 0, 0, 1, 2, 3, 7), d.chance(0.5)
		s.Input, s.Covariance = pick(d, neural.Outside, neural.Inside), pick(d, neural.Arctan, neural.Tanh)
		s.Epochs, s.Cycles = 1+d.IntN(7), 1+d.IntN(60)
		s.Diameter, s.WheelBase, s.Speed = pick(d, 55, d.between(20, 90)), d.between(40, 90), d.between(100, 800)
		s.SensorRange, s.CameraAngle, s.Noise = pick(d, 45, d.between(20, 250)), d.between(10, 150), pick(d, 0, 0.05, 0.5)
		if s.Validate() == nil {
			return s
		}
	}
}

func (d *generator) world() World {
	w := World{Name: "random", Cycles: 1, Collision: pick(d, Slide, Slide, Stop, End), Sensors: Sensors{
		Infrared: pick(d, Each, Pairs, None), Ambient: pick(d, Each, Groups, None), Camera: pick(d, 0, 1, 3, 16), Floor: d.chance(0.5),
	}}
	varied := d.chance(0.4)
	brightness := func() float64 {
		if varied {
			return pick(d, 0, 1, d.Float64())
		}
		return 1
	}
	corners := d.outline()
	for i, from := range corners {
		to := corners[(i+1)%len(corners)]
		w.Walls = append(w.Walls, Wall{Points: []Point{from, to}, Brightness: brightness()})
		if along := to.minus(from); d.chance(0.2) {
			w.Marks = append(w.Marks, Mark{From: from.plus(along.times(d.Float64())), To: from.plus(along.times(d.Float64())), Brightness: d.Float64()})
		}
	}
	if d.chance(0.4) {
		w.Obstacles = some(d, 4, func() Obstacle { return d.obstacle(brightness()) })
	}
	var lamps []string
	w.Lamps = some(d, 3, func() Lamp {
		lamps = append(lamps, strconv.Itoa(len(lamps)))
		return Lamp{Name: lamps[len(lamps)-1], At: pick(d, d.point(), corners[0]), Lit: d.chance(0.6), Reach: d.between(10, 400)}
	})
	w.Floor = some(d, 3, d.shade)
	w.Zones = append(some(d, 3, func() Zone { return d.zone(lamps) }),
		// This one makes fitness depend on the last bit of every cycle's motors.
		Zone{Fitness: []Term{Speed}, Weight: 1})
	w.Starts = some(d, 2, func() Start {
		return Start{Region: pick(d, Region{At: d.point()}, d.region()), Heading: pick(d, nil, new(90.0)), SwitchOn: subset(d, lamps...)}
	})
	return w
}

// outline returns the corners of a rectangle, a regular polygon, an L or a star.
func (d *generator) outline() (corners []Point) {
	x, y, shift := d.between(60, 300), d.between(60, 200), d.point().times(0.2)
	switch sides := 3 + d.IntN(8); d.IntN(5) {
	case 0, 1:
		corners = []Point{{-x, -y}, {x, -y}, {x, y}, {-x, y}}
	case 2:
		for i := range sides {
			corners = append(corners, direction(float64(i*360)/float64(sides)).times(x+60))
		}
	case 3:
		corners = []Point{{-x, -y}, {-x, y}, {0, y}, {0, 0}, {x, 0}, {x, -y}, {0, -y}}
	default:
		for i := range sides {
			corners = append(corners, direction((float64(i)+d.between(0, 0.7))*360/float64(sides)).times(d.between(80, 400)))
		}
	}
	for i := range corners {
		corners[i] = corners[i].plus(shift)
	}
	return corners
}

func (d *generator) region() Region {
	if d.chance(0.5) {
		return Region{At: d.point(), Radius: d.between(20, 200)}
	}
	return Region{At: d.point(), Size: Point{d.between(20, 300), d.between(20, 300)}}
}

func (d *generator) obstacle(brightness float64) Obstacle {
	if d.chance(0.5) {
		return Obstacle{Points: append(some(d, 1, d.point), d.point(), d.point()), Brightness: brightness}
	}
	r := d.region()
	return Obstacle{Region: Region{At: r.At, Radius: r.Radius / 4, Size: r.Size.times(0.25)}, Brightness: brightness}
}

func (d *generator) shade() Shade {
	s := Shade{Region: pick(d, Region{}, d.region(), d.region()), Brightness: d.Float64()}
	if s.Radius > 0 && d.chance(0.7) {
		s.InnerBrightness, s.InnerRadius = new(d.Float64()), math.Floor(s.Radius/3)
	}
	return s
}

func (d *generator) zone(lamps []string) Zone {
	z := Zone{Region: d.region(), Weight: d.between(-2, 2), Fitness: subset(d, Presence, Speed, Straightness, Clearance)}
	if z.Radius > 0 && d.chance(0.5) {
		z.Fitness = append(z.Fitness, Nearness)
	}
	for _, lamp := range lamps {
		list := pick(d, &z.WhileLit, &z.SwitchOn, &z.SwitchOff, new([]string))
		*list = append(*list, lamp)
	}
	return z
}
