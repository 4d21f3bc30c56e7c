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
	"github.com/brood/brood/pkg/neural"
)

// grouped returns settings for two groups that differ in body, sensors and network, with zones and starts for each.
func (d *generator) grouped() Settings {
	for {
		s := pick(d, d.extended, d.varied, d.stateful, d.cluttered)()
		s.Groups, s.Modulated, s.Cycles = map[string]Group{"cat": d.group(), "mouse": d.group()}, false, min(s.Cycles, 30)
		s.Speed, s.Hidden, s.Measures = min(s.Speed, 250), min(s.Hidden, 1), append(s.Measures, subset(d, cohesion, largestCluster)...)
		changeWorlds(&s, func(w *World) {
			for i := range w.Starts {
				w.Starts[i].For = pick(d, "", "cat", "mouse")
			}
			for i := range w.Zones[:len(w.Zones)-1] {
				d.addGroups(&w.Zones[i])
			}
		})
		if s.Validate() == nil {
			return s.Resolve()
		}
	}
}

func (d *generator) group() Group {
	sensors := map[string]any{}
	for _, change := range subset(d,
		Group{"camera": pick(d, 0, 2)}, Group{"infrared": pick(d, "each", "none")}, Group{"signals": pick(d, 0, 2)},
		Group{"neighbours": pick[any](d, 3, map[string]any{"cat": 1, "mouse": 2}), "neighbour_range": 150},
		Group{"reward": true},
	) {
		maps.Copy(sensors, change)
	}
	g := Group{"robots": pick(d, 1, 1, 2, 3), "team": pick(d, "clones", "mixed"), "sensors": sensors}
	for _, change := range subset(d,
		Group{"diameter": d.between(35, 80)}, Group{"speed": d.between(50, 250)}, Group{"motor_noise": 0.2},
		Group{"sensor_range": d.between(20, 200), "camera_angle": d.between(10, 150)},
		Group{"sensor_angles": []float64{0, 70, -100, 180}}, Group{"vary": map[string]any{"noise": []float64{0, 0.2}}},
		Group{"controller": pick(d, "static", "plastic")}, Group{"network": pick(d, "feedforward", "ctrnn")},
	) {
		maps.Copy(g, change)
	}
	return g
}

func (d *generator) addGroups(z *Zone) {
	if z.For == "" {
		z.For = pick(d, "", "cat", "mouse")
		if !slices.Contains(z.Fitness, Cohesion) {
			z.Fitness = append(z.Fitness, subset(d, Cohesion)...)
		}
	}
	if !z.shapeless() && d.chance(0.5) {
		z.Round, z.At = pick(d, "cat", "mouse"), Point{}
	}
	if z.Finish && d.chance(0.4) {
		z.Finish, z.End = false, true
	}
}

func TestKernelsEqualThePlainModelInGroups(t *testing.T) {
	compareInRandomWorlds(t, (*generator).grouped, func(s Settings, scene *sim.Scene) map[string]bool {
		zone := func(has func(sim.Zone) bool) bool { return slices.ContainsFunc(scene.Zones, has) }
		roundRobots := func(z sim.Zone) bool { return z.Round&sim.AnyRobot != 0 }
		cats, mice, other := s.InGroup(0), s.InGroup(1), scene.ByRobot[len(scene.ByRobot)-1]
		return map[string]bool{
			"bits against reals": cats.Genes != mice.Genes, "a box for one group only": scene.Boxed != other.Boxed,
			"one group that signals":         scene.Mates.Signals != other.Mates.Signals,
			"one group whose epochs vary":    scene.Drawn != other.Drawn,
			"one group that carries weights": s.CarryWeights && cats.Controller != mice.Controller && s.Epochs > 1,
			"clones against a mixed team":    cats.Robots > 1 && mice.Robots > 1 && cats.Team != mice.Team,
			"cohesion of two groups":         scene.Mates.Cohesion && cats.Robots > 1 && mice.Robots > 1,
			"an end by one group":            zone(func(z sim.Zone) bool { return z.End && z.Groups == 2 }),
			"a restart of one group":         zone(func(z sim.Zone) bool { return z.Restart && z.Groups == 1 }),
			"objects round robots":           zone(func(z sim.Zone) bool { return z.For != 0 && roundRobots(z) }),
			"robots round their own group":   zone(func(z sim.Zone) bool { return z.Groups == z.Round && cats.Robots > 1 }),
			"a zone round robots at the end": slices.ContainsFunc(scene.EndZones, roundRobots),
		}
	})
}

// Only one group's lanes share their network.
func TestKernelsEqualThePlainModelWithOneLargeGroup(t *testing.T) {
	s := task("pursuit", neural.Static)
	s.Groups["prey"], s.Epochs, s.Cycles = Group{"network": "feedforward", "layers": []int{30, 30}, "robots": 2}, 16, 5
	s.World.Zones = append(s.World.Zones, Zone{Fitness: []Term{Speed}, Weight: 1})
	compareKernels(t, new(random.Stream), s, 3)
}

func TestTwoEqualGroupsMoveAsOneTeam(t *testing.T) {
	team := quiet(t, room+"sensors: {camera: 2, neighbours: 3}\nzones: [{fitness: [speed, clearance]}]")
	team.Controller, team.Robots, team.Team = neural.Static, 3, Mixed
	groups := team
	groups.Groups = map[string]Group{"a": {}, "b": {"robots": 2}}
	parts, _ := team.Split(anyGenome(team))
	var outcomes [2][]sim.Outcome
	for i, s := range []Settings{team, groups} {
		p := planOf(t, s)
		networks, _ := s.networks()
		for k, network := range networks {
			if err := network.Load(parts[k]); err != nil {
				t.Fatal(err)
			}
		}
		arena := sim.NewTeam(s.Resolve().scene(p), nil, placeRobots(p, []Pose{{-60, 0, 0}, {0, 10, 170}, {60, 0, 90}})...)
		arena.Live(networks, 0)(func(int) bool { return true })
		outcomes[i] = arena.Ending().Robots
	}
	if !slices.Equal(outcomes[0], outcomes[1]) || outcomes[0][0].Earned == 0 {
		t.Errorf("a team ends with %+v, and two groups with %+v", outcomes[0], outcomes[1])
	}
}

// chase returns two groups, of which the cat drives right from the origin at 10 mm a cycle, and the mouse at 5.
func chase(t *testing.T, zones string) (Settings, []byte) {
	t.Helper()
	s, genome := fullAhead(t, earning)
	s.World = quiet(t, room+"starts: [{for: cat, at: [0, 0], heading: 0}, {for: mouse, at: [120, 0], heading: 0}]\n"+zones).World
	s.Groups = map[string]Group{"cat": {}, "mouse": {"speed": s.Speed / 2, "diameter": 30}}
	return s, slices.Concat(genome, genome)
}

func TestGroupsAgainstWorkedExamples(t *testing.T) {
	// The centres are 120 − 5c apart after cycle c of 50, so within 62 mm from cycle 12 on.
	const (
		catch = "{name: catch, for: cat, round: mouse, radius: 62, end: true, fitness: [presence]}"
		free  = "{for: mouse, fitness: [presence]}"
	)
	type score = map[string]float64
	for zones, want := range map[string][2]score{
		free + ", " + catch: {
			{"fitness": 1, "final_x": 120, "reached.catch": 1}, {"fitness": 12.0 / 50, "final_x": 180, "reached.catch": 0}},
		catch + ", " + free: {{"fitness": 1}, {"fitness": 11.0 / 50}}, // no zone acts after the end
		catch + ", {for: mouse, round: cat, radius: 100, at_end: true, fitness: [nearness]}": {{"fitness": 1}, {"fitness": 0.4}},
		// The cat is no centre for itself, and each group is at its own centre.
		catch + ", {round: cat, radius: 500, at_end: true, fitness: [cohesion]}": {{"fitness": 1}, {"fitness": 1}},
		// The mouse has left after cycle 4, and the cat drives on to the wall.
		catch + ", {for: mouse, at: [200, 0], size: [125, 50], finish: true, fitness: [presence], weight: 2}": {
			{"fitness": 0, "final_x": 272.5}, {"fitness": 2, "final_x": 140}},
	} {
		s, genome := chase(t, "zones: ["+zones+"]")
		s.Measures = []string{"final_x", "reached.catch"}
		for _, k := range kernel.Available() {
			e := evaluator(t, s, k)
			evaluate(t, e, [][]byte{genome}, []uint64{1})
			for group, values := range want {
				for name, value := range values {
					if got := scoreOf(e, 0, group)[name]; math.Abs(got-value) > 2e-3*max(1, value) {
						t.Errorf("%s, %s: group %d has the %s %v, want %v", zones, k, group, name, got, value)
					}
				}
			}
		}
	}
}

func TestGroupsSenseEachOtherWithTheirOwnSensors(t *testing.T) {
	s := quiet(t, room+earning+"sensors: {infrared: none, neighbours: {cat: 1, mouse: 1}, neighbour_range: 100}")
	s.Groups = map[string]Group{
		"cat":   {"sensors": map[string]any{"camera": 3}},
		"mouse": {"diameter": 30, "robots": 2, "sensors": map[string]any{"infrared": "each", "neighbours": 0}},
	}
	p := planOf(t, s)
	team := sim.NewTeam(s.Resolve().scene(p), nil, placeRobots(p, []Pose{{}, {X: 200}, {Y: -72.5}})...)
	// At 200 mm a mouse spans ±4.3°, and the rays are at ±1°, ±3° and so on. The other one leaves a gap of 30 mm.
	near(t, "the cat", team.Robots[0].Sense(), []float64{0, 4.0 / 6, 0, 0, 0.7}, 1e-5)
	near(t, "the mouse beside it", team.Robots[2].Sense(), []float64{0.25, 0, 0, 0, 0, 0, 0, 0}, 1e-5)
	if want := []string{"camera_0", "camera_1", "camera_2", "neighbour_cat_0", "neighbour_mouse_0"}; !slices.Equal(s.InGroup(0).Inputs(), want) {
		t.Errorf("the cat's inputs are %v", s.InGroup(0).Inputs())
	}
}

func TestGroupsStartApartAndAtTheirOwnStarts(t *testing.T) {
	for starts, separate := range map[string]bool{
		"starts: [{at: [0, 0]}]": false, "starts: [{for: cat, at: [0, 0]}]": false,
		"starts: [{for: cat, at: [-200, 0], size: [100, 300]}, {for: mouse, at: [200, 0]}]": true,
	} {
		s := quiet(t, room+earning+starts)
		s.Groups = map[string]Group{"cat": {"robots": 2, "diameter": 90}, "mouse": {"robots": 3, "diameter": 30}}
		p, robots := planOf(t, s), make([]sim.EpochStart, 5)
		at := func(i int) Point { return Point{float64(robots[i].X), float64(robots[i].Y)} }
		for seed := range uint64(100) {
			p.drawTeam(seed, 0, robots)
			for i := range robots {
				if p.gap(at(i)) < p.of(i).radius-sim.Slack || separate && at(i)[0] < 0 != (i < 2) {
					t.Fatalf("%s: robot %d starts at %v", starts, i, at(i))
				}
				for k := range i {
					if at(i).distance(at(k)) < p.of(i).radius+p.of(k).radius-sim.Slack {
						t.Fatalf("%s: robots %d and %d start at %v and %v", starts, k, i, at(k), at(i))
					}
				}
			}
		}
	}
}

func TestReplayGivesEachGroupsFitness(t *testing.T) {
	for seed := range uint64(15) {
		d := generator{random.New(seed)}
		s := d.grouped()
		e, genome, sums := evaluator(t, s, kernel.Best()), anyGenome(s), [2]float64{}
		evaluate(t, e, [][]byte{genome}, []uint64{1})
		for epoch := range s.Epochs {
			trace := replayOf(t, s, genome, epoch)
			sums[0], sums[1] = sums[0]+trace.Fitness, sums[1]+trace.GroupFitness(1)
		}
		for group, sum := range sums {
			if got, want := sum/float64(s.Epochs), e.Fitness(0, group); got != want {
				t.Errorf("seed %d: group %d has %v in its replays, and %v in its evaluation", seed, group, got, want)
			}
		}
	}
}

func TestAGroupCanRunAlone(t *testing.T) {
	s := task("pursuit", neural.Static)
	for group, want := range []float64{0, 1} {
		alone := s.InGroup(group)
		compareKernels(t, new(random.Stream), alone, 1)
		if got := replayOf(t, alone, anyGenome(alone), 0).Fitness; got != want {
			t.Errorf("group %d earns %v alone, want %v", group, got, want)
		}
	}
}

func TestNeighboursKeepTheirHash(t *testing.T) {
	type released struct {
		Neighbours int `json:"neighbours"`
	}
	if got, want := setting.Canonical(Sensors{Neighbours: sectors(4)}), setting.Canonical(released{4}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
