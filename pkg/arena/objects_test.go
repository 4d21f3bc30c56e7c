package arena

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena/internal/sim"
	"github.com/brood/brood/pkg/kernel"
)

// crush is a small room that is full of objects.
const crush = `walls: [{points: [[0, 0], [320, 0], [320, 260], [0, 260], [0, 0]]}]
obstacles: [{points: [[200, 0], [200, 70]]}]
objects: [{name: small, radius: 15, count: 6}, {name: large, radius: 35, count: 2, needs: 2}]
`

// among puts robots at some poses in the room, with the world's objects at their starts.
func among(t *testing.T, world string, poses ...Pose) *sim.Team {
	t.Helper()
	s := quiet(t, room+world)
	s.Robots = len(poses)
	p, field := planOf(t, s), new(sim.Field)
	team := placeRobots(p, poses)
	if p.scatter(1, team, field) < len(field.Objects) {
		t.Fatal("the objects have no room")
	}
	return sim.NewTeam(s.scene(p), field, team...)
}

// driveTeam runs some cycles, with each robot's wheels at a share of top speed.
func driveTeam(team *sim.Team, cycles int, speeds ...float32) {
	for i, speed := range speeds {
		team.Robots[i].Left, team.Robots[i].Right = (1+speed)/2, (1+speed)/2
	}
	for range cycles {
		team.Drive()
	}
}

// coordinates lists x and y of each robot, and then of each object.
func coordinates(team *sim.Team) (all []float32) {
	for _, r := range team.Robots {
		all = append(all, r.X, r.Y)
	}
	for _, o := range team.Field.Objects {
		all = append(all, o.X, o.Y)
	}
	return all
}

// A robot's radius is 27.5 mm, and its step 14.4 mm. With a radius of 22.5 mm, a disc touches it at 50 mm.
func TestPushing(t *testing.T) {
	const box = earning + "objects: [{name: box, radius: 22.5, at: [0, 0]"
	for _, collision := range []string{"slide", "stop", "end"} {
		team := among(t, box+"}]\ncollision: "+collision, Pose{X: -60})
		driveTeam(team, 2, 1)
		if near(t, "head on", coordinates(team), []float64{-31.2, 0, 18.8, 0}, 1e-4); team.Robots[0].Touched {
			t.Errorf("%s: a push counts as a collision", collision)
		}
		// The step ends at (−32, −24), 40 mm from the centre, so the overlap is (8, 6).
		team = among(t, box+"}]\ncollision: "+collision, Pose{X: -46.4, Y: -24})
		driveTeam(team, 1, 1)
		near(t, "along the line of centres", coordinates(team), []float64{-32, -24, 8, 6}, 1e-4)
		team = among(t, box+", needs: 2}]\ncollision: "+collision, Pose{X: -46.4, Y: -24})
		driveTeam(team, 1, 1)
		near(t, "round a heavy one", coordinates(team), []float64{-40, -30, 0, 0}, 1e-4)
	}

	// The overlaps are 14.4 mm along x and 7.2 mm along y. Each robot then slides out of what is left.
	team := among(t, box+", needs: 2}]", Pose{X: -50}, Pose{Y: -50, Heading: 90})
	driveTeam(team, 1, 1, 0.5)
	near(t, "by the mean of two", coordinates(team)[4:], []float64{7.2, 3.6}, 1e-4)
	out := 50 / math.Hypot(42.8, 3.6)
	near(t, "a pusher follows", coordinates(team)[:2], []float64{7.2 - 42.8*out, 3.6 - 3.6*out}, 1e-4)
	team = among(t, box+", needs: 2}]", Pose{X: -50}, Pose{Y: -50, Heading: 90})
	driveTeam(team, 5, 1, 0)
	near(t, "one that only rests against it", coordinates(team)[4:], []float64{0, 0}, 0)

	team = among(t, earning+"objects: [{name: box, radius: 22.5, at: [0, 177.5]}]", Pose{X: -46.4, Y: 153.5})
	driveTeam(team, 1, 1)
	near(t, "along a wall", coordinates(team)[2:], []float64{8, 177.5}, 1e-4)
	team = among(t, box+"}, {name: box, radius: 22.5, at: [46, 0]}]", Pose{X: -50})
	driveTeam(team, 3, 1)
	near(t, "against another", coordinates(team), []float64{-50, 0, 0, 0, 46, 0}, 1e-4)
	team = among(t, box+"}]", Pose{X: -50}, Pose{X: 51})
	driveTeam(team, 3, 1, 0)
	near(t, "against a robot", coordinates(team), []float64{-50, 0, 51, 0, 0, 0}, 1e-4)
	team = among(t, box+"}]\nobstacles: [{points: [[-23, -50], [-23, 50]]}]", Pose{X: -51})
	driveTeam(team, 3, 1)
	near(t, "through a thin wall", coordinates(team)[2:], []float64{0, 0}, 0)
}

func TestRobotsSenseObjects(t *testing.T) {
	sense := func(world string) []float32 { return among(t, earning+world, Pose{}).Robots[0].Sense() }
	// The gap of 30 mm is halfway between saturation and range.
	near(t, "infrared", sense("objects: [{name: a, radius: 10, at: [0, 67.5], brightness: 0.8}]"), []float64{0.2, 0, 0, 0, 0, 0, 0, 0}, 1e-5)
	// At 200 mm it spans ±5.7°, which covers the middle pixel's rays at ±1°, ±3° and ±5°.
	const camera = "sensors: {infrared: none, camera: 3}\nobjects: [{name: a, radius: 20, at: [200, 0], brightness: 0.25}"
	near(t, "camera", sense(camera+"]"), []float64{0, 0.75, 0}, 1e-6)
	near(t, "half hidden", sense(camera+"]\nobstacles: [{points: [[100, 0], [100, 100]]}]"), []float64{0, 0.375, 0}, 1e-6)
	near(t, "a nearer one at ±3.8°", sense(camera+", {name: a, radius: 10, at: [150, 0], brightness: 1}]"), []float64{0, 0.25, 0}, 1e-6)

	const two = "objects: [{name: small, radius: 12.5, at: [65, 0]}, {name: large, radius: 42.5, at: [-120, 0]}]\nsensors: {infrared: none, neighbour_range: 100, "
	near(t, "sectors", sense(two+"neighbours: 1, objects: 2}"), []float64{0, 0.75, 0.5}, 1e-6)
	near(t, "by name", sense(two+"objects: {small: 2, large: 2}}"), []float64{0, 0.5, 0.75, 0}, 1e-6)
	w := quiet(t, room+earning+two+"objects: {small: 1, large: 1}}").World
	if want := []string{"object_large_0", "object_small_0"}; !slices.Equal(w.Inputs(), want) {
		t.Errorf("the inputs are %v", w.Inputs())
	}
	for _, sectors := range []string{"3", "{small: 1}"} {
		if got := setting.Encode(quiet(t, room+earning+two+"objects: "+sectors+"}").World).At("sensors.objects").String(); got != sectors {
			t.Errorf("%s is written back as %s", sectors, got)
		}
	}
}

func TestZonesAndObjects(t *testing.T) {
	const objects = `objects: [{name: food, radius: 20, at: [0, 0]}, {name: food, radius: 20, at: [50, 0]}, {name: nest, radius: 20, at: [0, 80], needs: 9}]
variables: [{name: fed}]
`
	poses := []Pose{{X: 110}, {X: -250}}
	// Each gives what the robots have earned after two cycles, in all, and how many of them still run.
	for zones, want := range map[string][]float64{
		"{for: food, at: [0, 0], radius: 100, fitness: [nearness]}":                                               {3, 3, 2},
		"{for: food, at: [0, 0], radius: 10, crowd: 2, fitness: [presence]}":                                      {0, 0, 2},
		"{for: food, finish: true, fitness: [presence]}":                                                          {2, 2, 2},
		"{for: food, at: [0, 0], radius: 10, end: true, fitness: [presence]}":                                     {1, 1, 0},
		"{for: food, round: nest, radius: 90, fitness: [presence]}":                                               {2, 2, 2},
		"{for: food, round: food, radius: 100, fitness: [nearness]}":                                              {2, 2, 2},
		"{for: food, add: {fed: 0.125}}, {fitness: [fed]}":                                                        {0.75, 0.75, 2},
		"{for: food, at_end: true, at: [0, 0], radius: 200, fitness: [nearness]}":                                 {1.75, 1.75, 2},
		"{round: food, radius: 120, fitness: [nearness]}":                                                         {1, 0, 2},
		"{round: food, radius: 120, at_end: true, fitness: [nearness]}":                                           {0.5, 0, 2},
		"{for: food, finish: true}, {round: food, radius: 120, fitness: [presence]}":                              {0, 0, 2},
		"{fitness: [presence]}, {round: food, radius: 70, end: true, fitness: [presence]}, {fitness: [presence]}": {2, 1, 0},
	} {
		world := objects + "zones: [" + zones + "]"
		team, s := among(t, world, poses...), quiet(t, room+world)
		s.Robots = 2
		driveTeam(team, 2, 0, 0)
		var got []float32
		for i, r := range team.Robots {
			got = append(got, r.Earned+r.Once+s.scene(planOf(t, s)).EarnedAtEnd(team.Ending(), i))
		}
		near(t, zones, append(got, float32(team.Running())), want, 1e-6)
	}
}

func TestARestartedObjectIsCountedAgain(t *testing.T) {
	const world = `objects: [{name: box, radius: 22.5, at: [0, 0]}]
zones: [{name: home, for: box, at: [60, 0], radius: 20, restart: true, fitness: [presence]}]
`
	team := among(t, world, Pose{X: -50})
	box := &team.Field.Objects[0]
	if driveTeam(team, 3, 1); box.Present() || team.Robots[0].Once != 1 {
		t.Errorf("with the robot on its start, the box is %+v", box)
	}
	if driveTeam(team, 3, -1); !box.Present() || box.X != 0 || box.Starts != 1 {
		t.Errorf("with its start free, the box is %+v", box)
	}

	s := quiet(t, room+`objects: [{name: a, radius: 10, count: 2, at: [200, 0], size: [100, 100]}, {name: b, radius: 10, count: 3}]
zones: [{name: a, for: a, restart: true, fitness: [presence]}, {name: b, for: b, fitness: [presence]}]
starts: [{at: [-200, 0]}]`)
	s.Cycles, s.Measures = 5, []string{"reached.a", "reached.b"}
	for _, k := range kernel.Available() {
		e := evaluator(t, s, k)
		fitness, _ := evaluate(t, e, [][]byte{anyGenome(s)}, []uint64{1})
		if got := maps.Collect(e.Measures(0)); got["reached.a"] != 10 || got["reached.b"] != 3 || fitness[0] != 10+3 {
			t.Errorf("%s: fitness %v, and %v", k, fitness, got)
		}
	}
}

func TestNothingPassesThroughAnything(t *testing.T) {
	var pushes, heavyPushes, lonePushes int
	for seed := range uint64(80) {
		d := generator{random.New(seed)}
		s := quiet(t, crush+earning)
		if s.Robots = 1 + d.IntN(4); seed%4 != 0 {
			s = d.cluttered()
		}
		tasks, err := s.stagedTasks()
		if err != nil {
			t.Fatal(err)
		}
		p, starts, field := tasks[0].plan, make([]sim.EpochStart, s.RobotCount()), new(sim.Field)
		tasks[0].draw(seed, 0, starts, field)
		team := sim.NewTeam(tasks[0].scene, field, starts...)
		sorts := append(slices.Repeat([]Object{{Radius: p.radius}}, len(starts)), p.Discs()...)
		before := discPlaces(team)
		for cycle := 0; cycle < 300 && team.Running() > 0; cycle++ {
			steerAtObjects(&d, team)
			team.Drive()
			after := discPlaces(team)
			for i, now := range after {
				if now.Gone {
					continue
				}
				move, jumped := edge{from: before[i].At, to: now.At}, now.Starts > before[i].Starts
				if p.gap(now.At) < sorts[i].Radius-2*sim.Slack || !p.enclosed(now.At) || !jumped && slices.ContainsFunc(p.edges, move.crosses) {
					t.Fatalf("seed %d: disc %d went from %v to %v, through a wall", seed, i, move.from, move.to)
				}
				for k, other := range after[:i] {
					was, is := move.from.minus(before[k].At), now.At.minus(other.At)
					passed := !jumped && other.Starts <= before[k].Starts && was.dot(is) <= 0
					if !other.Gone && (is.length() < sorts[i].Radius+sorts[k].Radius-2*sim.Slack || passed) {
						t.Fatalf("seed %d, cycle %d: the offset of discs %d and %d went from %v to %v", seed, cycle, i, k, was, is)
					}
				}
				if i < len(starts) || jumped {
					continue
				}
				inReach := 0
				for _, robot := range before[:len(starts)] {
					if !robot.Gone && robot.At.distance(move.from) < p.radius+sorts[i].Radius+2*s.longestStep() {
						inReach++
					}
				}
				switch moved := move.from != move.to; {
				case moved && inReach < sorts[i].Needs:
					t.Fatalf("seed %d: a disc that needs %d robots moved with %d in reach", seed, sorts[i].Needs, inReach)
				case moved && sorts[i].Needs > 1:
					heavyPushes++
				case moved:
					pushes++
				case sorts[i].Needs > 1 && inReach == 1:
					lonePushes++
				}
			}
			before = after
		}
	}
	if pushes < 500 || heavyPushes < 20 || lonePushes < 500 {
		t.Errorf("light discs moved %d times and heavy ones %d, and one robot was at a heavy one %d times", pushes, heavyPushes, lonePushes)
	}
}

// discPlaces lists the robots and then the objects. A robot's Starts rises when it is put back.
func discPlaces(team *sim.Team) (all []Place) {
	for _, r := range team.Robots {
		place := Place{At: centre(r), Gone: r.Ended()}
		if r.Restarted {
			place.Starts = r.Cycles
		}
		all = append(all, place)
	}
	return append(all, placesOf(team.Field, nil)...)
}

// steerAtObjects sends the robots, unsteadily, all at one object after another.
func steerAtObjects(d *generator, team *sim.Team) {
	for _, r := range team.Robots {
		goal := team.Field.Objects[len(team.Field.Objects)-1-r.Cycles/60%len(team.Field.Objects)]
		r.Left, r.Right = float32(d.between(0.7, 1)), float32(d.between(0.3, 1))
		if r.Cos*(goal.Y-r.Y) > r.Sin*(goal.X-r.X) {
			r.Left, r.Right = r.Right, r.Left
		}
	}
}

// The second world is the first, with its robots and its objects numbered backwards. A sum of two has no order.
func TestNoDiscGainsByItsNumber(t *testing.T) {
	const a, b = "{name: a, radius: 20, at: [0, 40]}", "{name: b, radius: 40, at: [0, -40]}"
	poses, d := []Pose{{X: -100}, {X: 100, Heading: 180}}, generator{random.New(1)}
	first := among(t, earning+"objects: ["+a+", "+b+"]", poses...)
	second := among(t, earning+"objects: ["+b+", "+a+"]", poses[1], poses[0])
	for range 2000 {
		steerAtObjects(&d, first)
		for i, r := range first.Robots {
			second.Robots[1-i].Left, second.Robots[1-i].Right = r.Left, r.Right
		}
		first.Drive()
		second.Drive()
	}
	got, want := coordinates(second), coordinates(first)
	if got = slices.Concat(got[2:4], got[:2], got[6:], got[4:6]); !slices.Equal(got, want) || want[4] == 0 || want[6] == 0 {
		t.Errorf("the discs end at %v, and under other numbers at %v", want, got)
	}
}

func TestBadObjectsAreRefused(t *testing.T) {
	const box = "objects: [{name: box, radius: 20}]\n"
	for text, want := range map[string]string{
		earning + "objects: [{name: a, radius: 250}]":                                   "objects[0]: has no room",
		earning + "objects: [{name: a, radius: 20, at: [290, 0]}]":                      "objects[0].at: has no room",
		earning + "objects: [{name: a, radius: 50, count: 40}]":                         "no room for 40 objects beside 1 robot",
		earning + "objects: [{name: a, radius: 20, count: 2, at: [0, 0]}]":              "cannot start at one point",
		earning + "objects: [&a {name: a, radius: 9, count: 40}, *a]":                   "80 objects are more than the limit of 64",
		earning + "objects: [&a {name: a, radius: 9, at: [0, 0]}, *a]":                  "overlaps an earlier object",
		earning + "objects: [{name: a, radius: 9, at: [0, 0]}]\nstarts: [{at: [9, 0]}]": "overlaps an object that starts there",
		earning + "sensors: {objects: 4}":                                               "there are no objects to sense",
		earning + box + "sensors: {objects: 17}":                                        "must be from 0 to 16",
		earning + box + "sensors: {objects: {box: -1}}":                                 "sensors.objects.box: must be from 0 to 16",
		earning + box + "sensors: {objects: {bax: 4}}":                                  `did you mean "box"?`,
		box + "zones: [{for: bax, fitness: [presence]}]":                                `zones[0].for: no object or group is called "bax"`,
		box + "zones: [{for: box, fitness: [speed]}]":                                   "only presence and nearness",
		box + "zones: [{round: box, fitness: [presence]}]":                              "needs a radius or a size",
		box + "zones: [{for: box, round: box, radius: 50, fitness: [presence]}]":        "there is no other",
		box + "zones: [{for: box, at: [300, 200], radius: 9, fitness: [presence]}]":     "the box's centre cannot be in this zone",
		box + "zones: [{end: true, finish: true}]":                                      "can have only one of",
	} {
		_, err := ParseWorld("w.yaml", []byte(room+text))
		refuses(t, err, want)
	}
	refuses(t, quiet(t, room+earning+"objects: [{name: a, radius: 5}]").Validate(), "task.objects[0].radius: must be at least 8 mm")
	s := quiet(t, crush+earning)
	s.Robots = 14
	refuses(t, s.Validate(), "no room for 8 objects beside 14 robots")
}
