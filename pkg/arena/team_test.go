package arena

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/arena/internal/sim"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

// placeTeam puts a robot at each pose, with its motors at standstill.
func placeTeam(t *testing.T, s Settings, poses ...Pose) *sim.Team {
	t.Helper()
	s.Robots = len(poses)
	p := planOf(t, s)
	team := sim.NewTeam(s.scene(p), nil, placeRobots(p, poses)...)
	for _, r := range team.Robots {
		r.Left, r.Right = 0.5, 0.5
	}
	return team
}

func placeRobots(p *floorPlan, poses []Pose) (starts []sim.EpochStart) {
	for _, at := range poses {
		starts = append(starts, sim.EpochStart{Pose: simPose(Point{at.X, at.Y}, direction(at.Heading)), Lit: p.starts[0].lit, Noise: 1})
	}
	return starts
}

func centre(r *sim.Robot) Point { return Point{float64(r.X), float64(r.Y)} }

func TestRobotsSenseOneAnother(t *testing.T) {
	sense := func(world string, poses ...Pose) []float32 {
		return placeTeam(t, quiet(t, room+earning+world), poses...).Robots[0].Sense()
	}
	// The left ray meets the rim after a gap of 30 mm, which is halfway between saturation and range.
	near(t, "abeam", sense("", Pose{}, Pose{Y: 85}), []float64{0.25, 0, 0, 0, 0, 0, 0, 0}, 1e-5)
	// A ray 10° off the line between the centres.
	hit := 85*math.Cos(radians(10)) - math.Sqrt(27.5*27.5-math.Pow(85*math.Sin(radians(10)), 2))
	front := (72.5 - hit) * (72.5 - hit) / (30 * 30)
	near(t, "ahead", sense("", Pose{}, Pose{X: 85}), []float64{0, 0, front, front, 0, 0, 0, 0}, 1e-5)
	const screen = "obstacles: [{points: [[40, -100], [40, 100]], brightness: 0}]\n"
	near(t, "behind a black wall", sense(screen, Pose{}, Pose{X: 85}), make([]float64, 8), 0)

	// At 200 mm a robot spans ±7.9°, and the rays are at ±1°, ±3° and so on.
	const camera = "sensors: {infrared: none, camera: 3}\n"
	near(t, "camera", sense(camera, Pose{}, Pose{X: 200}), []float64{1.0 / 6, 1, 1.0 / 6}, 1e-6)
	near(t, "one behind another", sense(camera, Pose{}, Pose{X: 200}, Pose{X: 260}), []float64{1.0 / 6, 1, 1.0 / 6}, 1e-6)
	near(t, "behind the camera", sense(camera, Pose{}, Pose{X: -200}), []float64{0, 0, 0}, 0)
	near(t, "half hidden", sense(camera+"obstacles: [{points: [[100, 0], [100, 100]]}]", Pose{}, Pose{X: 200}), []float64{0, 0.5, 1.0 / 6}, 1e-6)

	const sectors = "sensors: {infrared: none, neighbours: 4, neighbour_range: 100}\n"
	near(t, "neighbours", sense(sectors+screen, Pose{}, Pose{X: 80}, Pose{X: 140}, Pose{Y: -105}, Pose{X: -200}), []float64{0.75, 0.5, 0, 0}, 1e-6)
	near(t, "no neighbour", sense(sectors, Pose{}), make([]float64, 4), 0)
}

func TestRobotsBlockOneAnotherEvenly(t *testing.T) {
	team := placeTeam(t, quiet(t, room+earning), Pose{X: -100}, Pose{X: 100, Heading: 180})
	a, b := team.Robots[0], team.Robots[1]
	for a.Left, a.Right, b.Left, b.Right = 1, 1, 1, 1; a.Cycles < 20; {
		team.Drive()
	}
	if a.X != -b.X || b.X < 27.49 || b.X > 27.5+14.4 || !a.Touched || !b.Touched {
		t.Errorf("robots that met head on are at %v and %v", a.X, b.X)
	}
	for collision, passes := range map[string]bool{"slide": true, "stop": false} {
		team = placeTeam(t, quiet(t, room+earning+"collision: "+collision), Pose{X: -100, Y: 30}, Pose{})
		a, b = team.Robots[0], team.Robots[1]
		for a.Left, a.Right = 1, 1; a.Cycles < 20; {
			team.Drive()
		}
		if a.X > 50 != passes || centre(b).length() > sim.Slack {
			t.Errorf("%s: a glancing robot got to %v, and left the other at %v", collision, centre(a), centre(b))
		}
	}
}

// The second team is the first, numbered backwards. Three robots can be pushed by two, and a sum of two has no order.
func TestNoRobotGainsByItsNumber(t *testing.T) {
	d := generator{random.New(1)}
	s := quiet(t, "walls: [{points: [[0, 0], [200, 0], [200, 130], [0, 130], [0, 0]]}]\nzones: [{at: [0, 0], radius: 140, crowd: 2, fitness: [presence]}]")
	poses := []Pose{{40, 40, 0}, {100, 80, 90}, {160, 40, 180}}
	first, second := placeTeam(t, s, poses...), placeTeam(t, s, poses[2], poses[1], poses[0])
	for range 2000 {
		for i, r := range first.Robots {
			r.Left, r.Right = float32(d.between(0.3, 1)), float32(d.between(0.3, 1))
			second.Robots[2-i].Left, second.Robots[2-i].Right = r.Left, r.Right
		}
		first.Drive()
		second.Drive()
	}
	for i, r := range first.Robots {
		if other := second.Robots[2-i]; r.Outcome != other.Outcome || r.Earned == 0 {
			t.Errorf("robot %d ends with %+v, and under another number with %+v", i, r.Outcome, other.Outcome)
		}
	}
}

func TestNoRobotPassesThroughAWallOrARobot(t *testing.T) {
	contacts := 0
	for seed := range uint64(60) {
		d := generator{random.New(seed)}
		s := d.team()
		p, starts := planOf(t, s), make([]sim.EpochStart, s.Robots)
		p.drawTeam(seed, 0, starts)
		team := sim.NewTeam(s.scene(p), nil, starts...)
		for cycle := 0; cycle < 100 && team.Running() > 0; cycle++ {
			robots := slices.DeleteFunc(slices.Clone(team.Robots), (*sim.Robot).Ended)
			var before []Point
			for _, r := range robots {
				r.Left, r.Right, before = float32(d.between(0.6, 1)), float32(d.between(0.6, 1)), append(before, centre(r))
			}
			team.Drive()
			for i, r := range robots {
				move := edge{from: before[i], to: centre(r)}
				if p.gap(move.to) < p.radius-2*sim.Slack || !p.enclosed(move.to) || !r.Restarted && slices.ContainsFunc(p.edges, move.crosses) {
					t.Fatalf("seed %d: a robot went from %v to %v, through a wall", seed, move.from, move.to)
				}
				for k, other := range robots[:i] {
					was, is := before[i].minus(before[k]), move.to.minus(centre(other))
					jumped := r.Restarted || other.Restarted
					if was.length() < s.Diameter-2*sim.Slack || !jumped && (is.length() < s.Diameter-2*sim.Slack || was.dot(is) <= 0) {
						t.Fatalf("seed %d, cycle %d: the offset of two robots went from %v to %v", seed, cycle, was, is)
					}
					if is.length() < s.Diameter+1 {
						contacts++
					}
				}
			}
		}
	}
	if contacts < 1000 {
		t.Errorf("robots met only %d times", contacts)
	}
}

func TestZonesActOnATeam(t *testing.T) {
	earned := func(world string, poses ...Pose) (each []float32) {
		team := placeTeam(t, quiet(t, world), poses...)
		team.Drive()
		for _, r := range team.Robots {
			each = append(each, r.EarnedInCycle+r.OnceInCycle)
		}
		return each
	}
	const pair = room + "zones: [{at: [0, 0], radius: 100, crowd: 2, fitness: [presence]}]"
	near(t, "a crowd", earned(pair, Pose{}, Pose{X: 60}, Pose{X: 200}), []float64{1, 1, 0}, 0)
	near(t, "too few", earned(pair, Pose{}, Pose{X: 120}, Pose{X: 200}), []float64{0, 0, 0}, 0)
	near(t, "alone", earned(pair, Pose{}), []float64{0}, 0)

	const together = room + "zones: [{fitness: [cohesion]}]"
	half := math.Hypot(300, 200)
	near(t, "cohesion", earned(together, Pose{X: -200}, Pose{X: 50}, Pose{X: 150}), []float64{1 - 200/half, 1 - 50/half, 1 - 150/half}, 1e-6)
	near(t, "a lone robot's cohesion", earned(together, Pose{X: 99}), []float64{1}, 0)

	near(t, "one holds the switch", earned("teams", Pose{X: -250}, Pose{}, Pose{X: 250}), []float64{1, 0, 0}, 0)
	near(t, "none holds it", earned("teams", Pose{X: -250}, Pose{}, Pose{X: 150}), []float64{0, 0, 0}, 0)
}

func TestARestartWaitsForAFreeStartAndAFinishMakesRoom(t *testing.T) {
	const zone = room + "zones: [{at: [200, 0], radius: 50, fitness: [presence], "
	team := placeTeam(t, quiet(t, zone+"restart: true}]"), Pose{}, Pose{X: -100})
	a, b := team.Robots[0], team.Robots[1]
	a.X, b.X = 200, -30
	if team.Drive(); a.Restarted || a.Once != 0 {
		t.Errorf("a robot was put on top of another, at %v", centre(a))
	}
	b.X = -60
	if team.Drive(); a.X != 0 || a.Once != 1 {
		t.Errorf("with its start free, a robot is at %v and has earned %v", centre(a), a.Once)
	}
	team = placeTeam(t, quiet(t, zone+"finish: true}]"), Pose{X: 160}, Pose{X: 80})
	b = team.Robots[1]
	for b.Left, b.Right = 1, 1; b.Cycles < 10 && team.Running() > 0; {
		team.Drive()
	}
	if b.Once != 1 || b.Cycles != 5 {
		t.Errorf("the second robot earned %v in %d cycles, want 1 in 5", b.Once, b.Cycles)
	}
}

func TestTeamsStartApartInEveryWorld(t *testing.T) {
	for _, name := range Worlds() {
		s := task(name, neural.Static)
		s.Robots = 8
		p, starts := planOf(t, s), make([]sim.EpochStart, s.RobotCount())
		for epoch := range 20 {
			p.drawTeam(1, epoch, starts)
			for i, a := range starts {
				at := Point{float64(a.X), float64(a.Y)}
				overlaps := func(b sim.EpochStart) bool {
					return at.distance(Point{float64(b.X), float64(b.Y)}) < s.Diameter-sim.Slack
				}
				if p.gap(at) < p.radius-sim.Slack || !p.enclosed(at) || slices.ContainsFunc(starts[:i], overlaps) || a.Lit != starts[0].Lit {
					t.Fatalf("%s: robot %d of %+v has a bad start", name, i, starts)
				}
			}
		}
	}
}

func TestEachRobotIsAsLikelyToGetTheOnlyStart(t *testing.T) {
	s := quiet(t, room+earning+"starts: [{at: [0, 0]}]")
	s.Robots = 3
	p, starts, counts := planOf(t, s), make([]sim.EpochStart, 3), make([]float32, 3)
	for epoch := range 900 {
		p.drawTeam(1, epoch, starts)
		counts[slices.IndexFunc(starts, func(s sim.EpochStart) bool { return s.X == 0 && s.Y == 0 })]++
	}
	near(t, "turns on the start", counts, []float64{300, 300, 300}, 45)
}

func TestTeamsPastALimitAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Settings){
		"no room for 32 robots":               func(s *Settings) { s.Robots, s.Diameter = 32, 100 },
		"from 1 to 32":                        func(s *Settings) { s.Robots = 33 },
		"limit of 200000":                     func(s *Settings) { s.Robots, s.Hidden = 10, 200 },
		"use clones or a smaller":             func(s *Settings) { s.Robots, s.Team, s.Genes, s.Hidden = 10, Mixed, neural.RealGenes, 50 },
		"only with sensors that have sectors": func(s *Settings) { s.World.Sensors.NeighbourRange = 5 },
	} {
		s := DefaultSettings()
		change(&s)
		if err := s.Resolve().Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSplitCutsBetweenBits(t *testing.T) {
	s := quiet(t, room+earning+"sensors: {infrared: none, floor: true}")
	s.Robots, s.Team, s.Encoding = 3, Mixed, neural.NodeEncoding // three neurons, so 15 bits each
	parts, err := s.Split([]byte{0b11111111, 0b1111111_0, 0b00000000, 0b000001_10, 0b10101010, 0b10101_000})
	want := [][]byte{{0xff, 0xfe}, {0, 0b10}, {0b10101010, 0b10101010}}
	if err != nil || !slices.EqualFunc(parts, want, bytes.Equal) {
		t.Errorf("got %08b, %v; want %08b", parts, err, want)
	}
	if _, err := s.Split([]byte{1, 2}); err == nil {
		t.Error("one controller's genome passes for a team's")
	}
}

func TestKernelsEqualThePlainModelForRandomTeams(t *testing.T) {
	reached := map[string]bool{}
	for seed := range uint64(120) {
		d := generator{random.New(seed)}
		s := d.team()
		compareKernels(t, &d.Stream, s, pick(&d, 1, 2, 3, 18/s.Robots+1), 1)
		scene := s.scene(planOf(t, s))
		taken := paths(s, scene)
		maps.Copy(taken, map[string]bool{
			"weights that outlast a robot": taken["carried weights"] && scene.EndsEarly, "neighbours": len(scene.Mates.Compasses) > 0,
			"cohesion": scene.Mates.Cohesion, "many robots": s.Robots > 16, "mixed reals": s.Team == Mixed && s.Genes == neural.RealGenes,
		})
		for path := range taken {
			reached[path] = reached[path] || taken[path]
		}
	}
	for path, taken := range reached {
		if !taken {
			t.Errorf("no team has %s", path)
		}
	}
}

func TestKernelsEqualThePlainModelForTeamsOfLargeNetworks(t *testing.T) {
	stream := random.New(1)
	for _, team := range []Composition{Clones, Mixed} {
		for _, controller := range controllers {
			s := task("looping-maze", controller)
			s.Robots, s.Team, s.Topology, s.Layers, s.Epochs, s.Cycles = 2, team, neural.Feedforward, []int{22, 25}, 18, 4
			compareKernels(t, &stream, s.Resolve(), 2)
		}
	}
}

func TestReplaysOfATeamAddUpToItsFitness(t *testing.T) {
	for seed := range uint64(15) {
		d := generator{random.New(seed)}
		s := d.team()
		genomes, seeds := randomBatch(&d.Stream, s, 1)
		want, wantCycles := evaluate(t, evaluator(t, s, kernel.Best()), genomes, seeds)
		var traces []Trace
		var cycles uint64
		for epoch := range s.Epochs {
			trace, err := Replay(s, genomes[0], seeds[0], epoch, nil)
			if err != nil {
				t.Fatal(err)
			}
			for _, robot := range trace.Robots() {
				cycles += uint64(len(robot.Cycles))
			}
			traces = append(traces, trace)
		}
		if got := MeanFitness(traces); got != want[0] || cycles != wantCycles {
			t.Errorf("seed %d: the replays give %v in %d cycles, want %v in %d", seed, got, cycles, want[0], wantCycles)
		}
	}
}
