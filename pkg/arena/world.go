package arena

import (
	"cmp"
	"embed"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brood/brood/internal/setting"
)

// A World is an arena and the task in it. Its fields are the keys of a world file.
// To build one in Go, call SetDefaults on it, and on each wall, obstacle, lamp and zone.
type World struct {
	Name        string    `json:"name" doc:"What labels call this world. A file's own name by default."`
	Description string    `json:"description,omitempty" doc:"What the robot is meant to do."`
	Cycles      int       `json:"cycles" min:"1" max:"100000" doc:"Cycles in an epoch, unless the experiment says otherwise."`
	Collision   Collision `json:"collision" enum:"slide,stop,end" doc:"What touching a wall or another robot does: the robot slides along it, stays where it was, or ends the epoch."`
	Sensors     Sensors   `json:"sensors" doc:"What feeds the network."`

	Walls     []Wall     `json:"walls" required:"true" max:"1024" doc:"The outline of the arena. Joined end to end, the walls must make one closed loop."`
	Obstacles []Obstacle `json:"obstacles,omitempty" max:"256" doc:"Solid shapes and thin walls inside the arena."`
	Marks     []Mark     `json:"marks,omitempty" max:"256" doc:"Paint on walls and obstacles, which only the camera sees. Later marks cover earlier ones."`
	Lamps     []Lamp     `json:"lamps,omitempty" max:"32" doc:"What the ambient light sensors see."`
	Floor     []Shade    `json:"floor,omitempty" max:"256" doc:"Paint on the white floor. Later shades cover earlier ones."`
	Objects   []Object   `json:"objects,omitempty" max:"16" doc:"Discs that robots can push. There may be 64 in all."`
	Variables []Variable `json:"variables,omitempty" max:"8" doc:"Numbers from 0 to 1 of which each robot has its own, such as a battery or a load."`
	Zones     []Zone     `json:"zones,omitempty" max:"64" doc:"Places that switch lamps, change variables, earn fitness, or end an epoch or a trial. They act in order, after each move."`
	Starts    []Start    `json:"starts,omitempty" max:"256" doc:"Each epoch draws one of these for each robot. Without any, the robot starts anywhere, facing any way."`

	// These are no keys: Settings.InGroup sets them.
	Groups []string `json:"-"` // the experiment's, which zones, starts and sensors may name
	Group  int      `json:"-"` // the one whose sensors and starts count
}

// SetDefaults gives the keys that a file may leave out their values.
func (w *World) SetDefaults() {
	w.Cycles, w.Collision, w.Sensors = 500, Slide, Sensors{Infrared: Each, Ambient: None}
}

// A Collision is what touching a wall, an obstacle or another robot does.
type Collision string

// The kinds of collision.
const (
	Slide Collision = "slide" // the robot loses the part of its step that points into the wall
	Stop  Collision = "stop"  // it loses the whole step, but still turns
	End   Collision = "end"   // the epoch ends, and this cycle earns nothing
)

// A Point is x, to the right, and y, upwards.
type Point [2]float64

// A Region is a disc if it has a Radius, and a rectangle along the axes if it has a Size.
type Region struct {
	At     Point   `json:"at" min:"-10000" max:"10000" unit:"mm" doc:"The centre, as [x, y]."`
	Radius float64 `json:"radius,omitempty" min:"0" max:"30000" unit:"mm" doc:"Makes a disc."`
	Size   Point   `json:"size,omitzero" min:"0" max:"20000" unit:"mm" doc:"Makes a rectangle: [width, height]."`
}

// A Wall is a part of the arena's outline.
type Wall struct {
	Points     []Point `json:"points" required:"true" min:"2" max:"1025" doc:"The corners that the wall runs through, each as [x, y]."`
	Brightness float64 `json:"brightness" min:"0" max:"1" doc:"From black, 0, to white, 1."`
}

// SetDefaults makes the wall white.
func (w *Wall) SetDefaults() { w.Brightness = 1 }

// An Obstacle is either its Points or its Region.
type Obstacle struct {
	Points []Point `json:"points,omitempty" max:"1025" doc:"The two ends of a thin wall, or the corners of a solid shape."`
	Region
	Brightness float64 `json:"brightness" min:"0" max:"1" doc:"From black, 0, to white, 1."`
}

// SetDefaults makes the obstacle white.
func (o *Obstacle) SetDefaults() { o.Brightness = 1 }

// A Mark is paint along a straight stretch of wall or obstacle.
type Mark struct {
	From       Point   `json:"from" required:"true" min:"-10000" max:"10000" unit:"mm" doc:"One end."`
	To         Point   `json:"to" required:"true" min:"-10000" max:"10000" unit:"mm" doc:"The other end."`
	Brightness float64 `json:"brightness" min:"0" max:"1" doc:"From black, 0, to white, 1."`
}

// A Lamp shines on whatever no wall or obstacle hides from it.
type Lamp struct {
	Name  string  `json:"name,omitempty" doc:"What zones and starts call this lamp."`
	At    Point   `json:"at" required:"true" min:"-10000" max:"10000" unit:"mm" doc:"In the arena, or on a wall."`
	Lit   bool    `json:"lit" doc:"Whether it is on when an epoch starts."`
	Reach float64 `json:"reach" min:"1" max:"30000" unit:"mm" doc:"Within this distance it is at its brightest; beyond, it fades as 1/distance."`

	Hidden   bool    `json:"hidden,omitempty" doc:"Whether it is only a flag for zones. It then gives no light, and pictures leave it out."`
	ToggleAt *[2]int `json:"toggle_at,omitempty" min:"0" max:"100000" doc:"[from, to]: it switches over once, at a cycle that each epoch draws from this range. Lamps with equal ranges share the draw."`
}

// SetDefaults makes a lamp that is on.
func (l *Lamp) SetDefaults() { l.Lit, l.Reach = true, 200 }

// A Shade is paint on the floor: all of it, if the region has neither radius nor size.
type Shade struct {
	Region
	Brightness      float64  `json:"brightness" min:"0" max:"1" doc:"From black, 0, to white, 1. In a gradient, that of the rim."`
	InnerBrightness *float64 `json:"inner_brightness,omitempty" min:"0" max:"1" doc:"Makes a disc a gradient, from this brightness at inner_radius."`
	InnerRadius     float64  `json:"inner_radius,omitempty" min:"0" max:"30000" unit:"mm" doc:"Where a gradient begins."`
}

// A Zone acts in each cycle that leaves the robot's centre in it: in every cycle, if the region has
// neither radius nor size.
type Zone struct {
	Name string `json:"name,omitempty" doc:"What pictures, messages and measures call this zone."`
	Region
	For   string `json:"for,omitempty" default:"all robots" doc:"A group, on whose robots alone the zone acts. Or the name of objects: it then acts on each of those, and every robot gets all that they earn."`
	Round string `json:"round,omitempty" doc:"A group, or the name of objects. In place of at, the zone is centred on the nearest of them, but never on the robot itself."`

	WhileLit  []string `json:"while_lit,omitempty" max:"32" doc:"The zone acts only while all of these lamps are on."`
	SwitchOn  []string `json:"switch_on,omitempty" max:"32" doc:"Lamps that it switches on."`
	SwitchOff []string `json:"switch_off,omitempty" max:"32" doc:"Lamps that it switches off."`
	Fitness   []Term   `json:"fitness,omitempty" max:"15" doc:"A cycle earns the product of these terms: presence, nearness, speed, forward, straightness, clearance, cohesion or a variable's name."`
	Weight    float64  `json:"weight" min:"-1000" max:"1000" doc:"A factor on what it earns. A negative one makes a penalty."`
	Crowd     int      `json:"crowd,omitempty" min:"1" max:"32" default:"1" doc:"The zone acts only while at least this many robots, or objects, are in it."`

	When map[string][2]float64 `json:"when,omitempty" doc:"The zone acts only on a robot whose variables are in these ranges, as in {load: [0.5, 1]}."`
	Set  map[string]float64    `json:"set,omitempty" doc:"Values that it gives the robot's variables, as in {battery: 1}."`
	Add  map[string]float64    `json:"add,omitempty" doc:"What it then adds to them, from -1 to 1."`

	// A zone with one of these earns once, and that is not divided by the cycles.
	AtEnd   bool `json:"at_end,omitempty" doc:"It earns once, by where the robot is when its epoch ends, however that ends."`
	Finish  bool `json:"finish,omitempty" doc:"It earns once, when the robot enters it, and ends that robot's epoch. An object is removed."`
	Restart bool `json:"restart,omitempty" doc:"It earns once, when the robot enters it, and puts the robot back at its start. Weights, activations and lamps stay as they are. An object gets a new start."`
	End     bool `json:"end,omitempty" doc:"It earns once, for the robots that set it off, and ends the epoch for all."`
}

// SetDefaults gives the zone a weight of 1.
func (z *Zone) SetDefaults() { z.Weight = 1 }

// A Term is a factor of fitness, in [0, 1]: one of these, or the name of a variable.
type Term string

// The terms. Speed, straightness and clearance are those of Floreano and Mondada's obstacle avoidance.
const (
	Presence     Term = "presence"     // 1
	Nearness     Term = "nearness"     // 1 − r/R, at a distance r from the centre of a disc of radius R
	Speed        Term = "speed"        // the mean of the wheels' unsigned speeds, over the top speed
	Forward      Term = "forward"      // the mean of the wheels' signed speeds, over the top speed, or 0 if that is negative
	Straightness Term = "straightness" // 1 − √Δv, where Δv is 1 with the wheels at top speed in opposite directions
	Clearance    Term = "clearance"    // 1 − the highest infrared reading, before noise
	Cohesion     Term = "cohesion"     // 1 − r/R, at a distance r from the team's centre, where R is half the arena's diagonal
)

var fixedTerms = []Term{Presence, Nearness, Speed, Forward, Straightness, Clearance, Cohesion}

// readsCycle reports whether a term needs the wheels or the sensors, of which an epoch's end has no record.
func (t Term) readsCycle() bool {
	return t == Speed || t == Forward || t == Straightness || t == Clearance
}

// MarshalText returns the word of a world file.
func (t Term) MarshalText() ([]byte, error) { return []byte(t), nil }

// UnmarshalText reads that word. Like any fixed word of a file, a fixed term may be written with capitals.
func (t *Term) UnmarshalText(text []byte) error {
	if *t = Term(setting.Fold(string(text))); !slices.Contains(fixedTerms, *t) {
		*t = Term(text)
	}
	return nil
}

// A Start is a point or, with a radius or a size, wherever in the region the robot fits.
type Start struct {
	Region
	For      string   `json:"for,omitempty" default:"all robots" doc:"The group that starts here. A group that has no start starts anywhere."`
	Heading  *float64 `json:"heading,omitempty" min:"-360" max:"360" unit:"degrees" doc:"Anticlockwise from facing right. Random if left out."`
	SwitchOn []string `json:"switch_on,omitempty" max:"32" doc:"Lamps that are on from this start, besides those that always are."`
}

// Validate reports an open arena, a start inside a wall, a world in which nothing earns fitness and
// whatever else is wrong with it for a robot of the default size. It takes [World.GroupNames] for its groups.
func (w World) Validate() error { return w.ValidateFor(nil) }

// ValidateFor is Validate for an experiment's groups, if they are known.
func (w World) ValidateFor(groups []string) (err error) {
	if err := setting.Check(w); err != nil {
		return err
	}
	if w.Groups = groups; len(groups) == 0 {
		w.Groups = w.GroupNames()
	}
	for w.Group = 0; w.Group < max(1, len(w.Groups)) && err == nil; w.Group++ {
		var p *floorPlan
		if p, err = newFloorPlan(w, kheperaDiameter/2.0); err == nil {
			err = cmp.Or(p.checkOutside(), p.findRoomForTeam(1), p.findRoomForObjects(1))
		}
	}
	return err
}

// ParseWorld reads a world file, in YAML or JSON, and validates it for the groups, if any are given.
// Errors give the name, line and key.
func ParseWorld(name string, text []byte, groups ...string) (World, error) {
	w := World{Name: stem(name)}
	w.SetDefaults()
	root, err := setting.Parse(name, text)
	if err == nil {
		err = root.Decode(&w)
	}
	if err == nil {
		err = root.Locate(w.ValidateFor(groups))
	}
	if err != nil {
		return World{}, err
	}
	return w, nil
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

//go:embed worlds/*.yaml
var worldFiles embed.FS

// Worlds lists the built-in worlds.
func Worlds() []string {
	names, _ := fs.Glob(worldFiles, "worlds/*.yaml") // only a bad pattern fails
	for i, path := range names {
		names[i] = stem(path)
	}
	slices.Sort(names) // as files, homing-unsensed.yaml comes before homing.yaml
	return names
}

// WorldFile returns the text of a built-in world, and whether there is one of that name.
func WorldFile(name string) ([]byte, bool) {
	text, err := worldFiles.ReadFile("worlds/" + name + ".yaml")
	return text, err == nil
}

func builtIn(name string) World {
	text, _ := WorldFile(name)
	w, err := ParseWorld(name, text)
	if err != nil {
		panic(err)
	}
	return w
}
