package arena

import (
	"cmp"
	"math"
	"slices"

	"github.com/brood/brood/pkg/arena/internal/sim"
)

// scene turns valid settings into the tables that the plain model and the kernels read. It returns the first group's,
// which lead to the other's.
func (s Settings) scene(p *floorPlan) *sim.Scene {
	var byRobot []*sim.Scene
	for _, g := range s.GroupSettings() {
		scene := g.groupScene(p.of(len(byRobot)))
		byRobot = append(byRobot, slices.Repeat([]*sim.Scene{scene}, g.RobotCount())...)
	}
	for _, scene := range byRobot {
		scene.ByRobot = byRobot
	}
	return byRobot[0]
}

// groupScene makes the tables of one group. It finds the short cuts that the geometry allows.
func (s Settings) groupScene(p *floorPlan) *sim.Scene {
	low, high := s.extremes()
	if s.Vary.WallBrightness != nil {
		s.WallBrightness = 1 // each epoch dims the walls by its own factor
	}
	scene := &sim.Scene{
		Body: s.body(high.sensorRange), Physics: s.physics(low), Cycles: s.Cycles,
		Drawn: low != high, Dims: s.Vary.WallBrightness != nil, Slips: high.motorNoise > 0,
		Infrared: s.simRing(p.Sensors.Infrared), Ambient: s.simRing(p.Sensors.Ambient),
		SensesFloor: p.Sensors.Floor, SensesReward: p.Sensors.Reward,
		Stops: p.Collision == Stop, Ends: p.Collision == End, EndsEarly: p.Collision == End, Rewards: p.Sensors.Reward,
		Odometer: slices.Contains(s.Measures, distance) || slices.Contains(s.Measures, collisions),
		Camera:   s.camera(p), Mates: s.mates(p),
		Group: p.Group, Clones: s.Team == Clones,
	}
	for _, angle := range s.SensorAngles {
		scene.Rays = append(scene.Rays, towards(angle))
	}
	inner := s.addWalls(scene, p)
	s.addKinds(scene, p)
	for i, l := range p.Lamps {
		if !l.Hidden {
			scene.Lamps = append(scene.Lamps, sim.Lamp{
				X: float32(l.At[0]), Y: float32(l.At[1]), Reach: float32(l.Reach), Bit: 1 << i, Shadows: shadows(l.At, inner),
			})
		}
		if at := l.ToggleAt; at != nil {
			scene.Toggles = append(scene.Toggles, sim.Toggle{From: at[0], To: at[1], Bit: 1 << i})
		}
	}
	for _, shade := range p.Floor {
		scene.Floor = append(scene.Floor, simShade(shade))
	}
	for _, v := range p.Variables {
		scene.Variables, scene.EndsEarly = append(scene.Variables, simVariable(v)), scene.EndsEarly || v.FinishAt != nil
	}
	for _, z := range p.Zones {
		s.addZone(scene, p, z)
	}
	scene.Detailed = len(s.Measures) > 0 || len(scene.EndZones) > 0 || scene.Rewards ||
		scene.Mates.Count > 0 || len(p.Variables) > 0
	scene.Halts = scene.Stops || scene.Ends && !scene.Detailed
	scene.Infrared.Needed = scene.Infrared.Needed || scene.Clearance
	return scene
}

func (s Settings) body(sensorRange float64) sim.Body {
	radius := float64(s.Diameter / 2)
	return sim.Body{Hull: simHull(radius), Sight: float32(radius + sensorRange + 1), Sight2: square(radius + sensorRange + 1)}
}

func simHull(radius float64) sim.Hull {
	return sim.Hull{
		Radius: float32(radius), Touch2: square(radius), Clear2: square(radius - sim.Slack),
		MaxMove2: square(1.9 * radius),
	}
}

func square(x float64) float32 { return float32(x * x) }

// addWalls sorts the edges into bounds and segments, and returns those that became segments.
func (s Settings) addWalls(scene *sim.Scene, p *floorPlan) (inner []edge) {
	scene.Brightness = float32(p.edges[0].brightness * s.WallBrightness)
	for i, e := range p.edges {
		brightness := float32(e.brightness * s.WallBrightness)
		scene.Varied = scene.Varied || brightness != scene.Brightness
		if i < len(p.outline) && p.outline.supports(e, touching) {
			addBound(scene, rightOf(e), brightness)
			continue
		}
		t := e.tangent()
		scene.Segments = append(scene.Segments, sim.Segment{
			Ends: ends(e), TangentX: float32(t[0]), TangentY: float32(t[1]), Length: float32(e.length()), Brightness: brightness,
		})
		inner = append(inner, e)
	}
	scene.Grid = sim.NewGrid(scene.Segments, scene.Body)
	// Two bounds that close the arena have an opposite wall each.
	if b := scene.Bounds; len(inner) == 0 && len(b) == 2 && !scene.Varied {
		slices.SortFunc(b, func(a, b sim.Bound) int { return cmp.Compare(b.NormalX, a.NormalX) })
		scene.Boxed = b[0].NormalX == 1 && b[0].NormalY == 0 && b[1].NormalX == 0 && b[1].NormalY == 1
	}
	return inner
}

// addBound makes a wall the opposite of an earlier bound, or else a bound of its own.
func addBound(scene *sim.Scene, wall sim.Line, brightness float32) {
	bound := func(l sim.Line, opposite float32) sim.Bound {
		return sim.Bound{
			Line: l, Opposite: opposite, Middle: float32((l.Offset + opposite) / 2),
			Low: opposite + scene.Radius, High: l.Offset - scene.Radius, Brightness: brightness,
		}
	}
	for i, b := range scene.Bounds {
		faces := b.NormalX == -wall.NormalX && b.NormalY == -wall.NormalY
		if faces && b.Brightness == brightness && b.Offset+wall.Offset >= 2*scene.Sight {
			if wall.NormalX+wall.NormalY < 0 { // so that a box has the axes as its normals
				wall, b.Line = b.Line, wall
			}
			scene.Bounds[i] = bound(wall, -b.Offset)
			return
		}
	}
	scene.Bounds = append(scene.Bounds, bound(wall, -sim.Unbounded))
}

// supports reports whether all other corners lie more than a margin to the left of an edge.
func (g polygon) supports(e edge, margin float64) bool {
	return !slices.ContainsFunc(g, func(f edge) bool {
		return f.from != e.from && f.from != e.to && e.beside(f.from) <= margin
	})
}

// rightOf returns the line through an edge, with its normal to the right.
func rightOf(e edge) sim.Line {
	t := e.tangent()
	normal := Point{t[1], -t[0]}
	return sim.Line{NormalX: float32(normal[0]), NormalY: float32(normal[1]), Offset: float32(normal.dot(e.from))}
}

func ends(e edge) sim.Ends {
	return sim.Ends{FromX: float32(e.from[0]), FromY: float32(e.from[1]), ToX: float32(e.to[0]), ToY: float32(e.to[1])}
}

// shadows returns the wedge behind each edge, other than one that the lamp is on or in line with.
func shadows(lamp Point, edges []edge) []sim.Shadow {
	var wedges []sim.Shadow
	for _, e := range edges {
		if e.beside(lamp) < 0 {
			e = e.reversed()
		}
		if e.beside(lamp) > onWall {
			wedges = append(wedges, sim.Shadow{rightOf(e), opposite(rightOf(edge{from: lamp, to: e.from})), rightOf(edge{from: lamp, to: e.to})})
		}
	}
	return wedges
}

// opposite turns a line round exactly, so that no light leaks between neighbouring shadows.
func opposite(l sim.Line) sim.Line {
	return sim.Line{NormalX: -l.NormalX, NormalY: -l.NormalY, Offset: -l.Offset}
}

func (s Settings) camera(p *floorPlan) sim.Camera {
	var c sim.Camera
	pixels := p.Sensors.Camera
	if pixels == 0 {
		return c
	}
	c.Thresholded, c.Threshold = s.CameraThreshold > 0, float32(s.CameraThreshold)
	// slope gives the tangent of the bearing at so many pixels from the left of the view.
	slope := func(at float64) float32 {
		d := direction(float64(s.CameraAngle * (0.5 - at/float64(pixels))))
		return float32(d[1] / d[0])
	}
	for i := range pixels {
		low, high := slope(float64(i+1)), slope(float64(i))
		c.Pixels = append(c.Pixels, sim.Pixel{Low: low, High: high, Scale: 1 / (high - low)})
	}
	surfaces := p.surfaces()
	darkness := func(e edge) float32 { return float32(1 - float64(e.brightness*s.WallBrightness)) }
	plain := !slices.ContainsFunc(surfaces, func(e edge) bool { return e.brightness != surfaces[0].brightness })
	if plain && len(p.byRobot) == 1 && len(p.Objects) == 0 || p.convex() { // a wall that hides no paint can still hide a disc
		c.Background = darkness(p.edges[0])
		if plain {
			c.Background = darkness(surfaces[0])
		}
	} else {
		for ray := range pixels * sim.RaysAPixel {
			c.Rays = append(c.Rays, slope((float64(ray)+0.5)/sim.RaysAPixel))
		}
	}
	for _, e := range surfaces {
		if len(c.Rays) > 0 || darkness(e) != c.Background {
			c.Patches = append(c.Patches, sim.Patch{Ends: ends(e), Darkness: darkness(e) - c.Background})
		}
	}
	return c
}

// convex reports whether every wall can be seen from everywhere.
func (p *floorPlan) convex() bool {
	return len(p.Obstacles) == 0 && !slices.ContainsFunc(p.outline, func(e edge) bool { return !p.outline.supports(e, -touching) })
}

// surfaces cuts the edges where marks begin and end, into pieces of one brightness.
func (p *floorPlan) surfaces() []edge {
	var pieces []edge
	for _, e := range p.edges {
		cuts := []float64{0, e.length()}
		for _, m := range p.Marks {
			if from, to, ok := m.span(e); ok {
				cuts = append(cuts, from, to)
			}
		}
		slices.Sort(cuts)
		cuts = slices.Compact(cuts)
		from := e.from
		for i, cut := range cuts[1:] {
			piece := edge{from, e.from.plus(e.tangent().times(cut)), e.brightness}
			if cut == e.length() {
				piece.to = e.to
			}
			for _, m := range p.Marks {
				if from, to, ok := m.span(e); ok && from <= cuts[i] && cut <= to {
					piece.brightness = m.Brightness
				}
			}
			pieces, from = append(pieces, piece), piece.to
		}
	}
	return pieces
}

func simRegion(r Region) sim.Region {
	region := sim.Region{X: float32(r.At[0]), Y: float32(r.At[1]), Radius2: math.MaxFloat32}
	if r.Radius > 0 {
		region.Radius2 = float32(r.Radius * r.Radius)
	}
	if r.Size != (Point{}) {
		region.Rectangle, region.HalfWidth, region.HalfHeight = true, float32(r.Size[0]/2), float32(r.Size[1]/2)
	}
	return region
}

func simShade(s Shade) sim.Shade {
	shade := sim.Shade{Region: simRegion(s.Region), Brightness: float32(s.Brightness)}
	if inner := s.InnerBrightness; inner != nil {
		shade.Gradient, shade.Brightness, shade.InnerRadius = true, float32(*inner), float32(s.InnerRadius)
		shade.Slope = float32((s.Brightness - *inner) / (s.Radius - s.InnerRadius))
	}
	return shade
}

// addZone adds a zone to the scene's tables, and turns on the parts of a cycle that it needs.
func (s Settings) addZone(scene *sim.Scene, p *floorPlan, z Zone) {
	if !p.isObject(z.For) && max(1, z.Crowd) > p.robotsCalled(z.For) || z.Round != "" && scene.Mates.Count == 0 {
		return
	}
	zone := s.World.simZone(z)
	if i := slices.Index(s.Measures, reached+z.Name); i >= 0 {
		zone.Measure = 1 << i
	}
	if z.AtEnd {
		scene.EndZones = append(scene.EndZones, zone)
		if zone.Earns = false; zone.Measure == 0 {
			return
		}
	}
	zone.Notable = zone.Measure != 0 || zone.Once || len(zone.Changes) > 0
	scene.Zones = append(scene.Zones, zone)
	scene.Mates.Cohesion = scene.Mates.Cohesion || zone.Cohesion
	scene.Clearance, scene.Rewards = scene.Clearance || zone.Clearance, scene.Rewards || zone.Once
	scene.EndsEarly = scene.EndsEarly || zone.Finish || zone.End
	scene.Redraws = scene.Redraws || zone.Restart && zone.For != 0
}

func (w World) simZone(z Zone) sim.Zone {
	has := func(t Term) bool { return slices.Contains(z.Fitness, t) }
	zone := sim.Zone{
		Region: simRegion(z.Region),
		Needs:  w.lampSet(z.WhileLit), On: w.lampSet(z.SwitchOn), Off: w.lampSet(z.SwitchOff),
		Earns: len(z.Fitness) > 0, Weight: float32(z.Weight), Crowd: float32(z.Crowd), Cohesion: has(Cohesion),
		Nearness: has(Nearness), Speed: has(Speed), Forward: has(Forward), Straightness: has(Straightness), Clearance: has(Clearance),
		Finish: z.Finish, Restart: z.Restart, End: z.End, Once: z.Finish || z.Restart || z.End,
		For: w.kinds(z.For) & sim.AnyObject, Groups: cmp.Or(w.kinds(z.For), sim.AnyRobot) & sim.AnyRobot, Round: w.kinds(z.Round),
	}
	if w.addVariables(&zone, z); zone.Nearness {
		zone.PerRadius = float32(1 / z.Radius)
	}
	return zone
}
