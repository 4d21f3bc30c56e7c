package arena

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/arena/internal/sim"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

// compareKernels gives each kernel's evaluator batches of the given sizes, one after another,
// so that lanes also start from whatever the last batch left in them.
func compareKernels(t *testing.T, stream *random.Stream, s Settings, sizes ...int) {
	t.Helper()
	evaluators := map[kernel.Kernel]*Evaluator{}
	for _, k := range kernel.Available() {
		evaluators[k] = evaluator(t, s, k)
	}
	plain := evaluators[kernel.Portable]
	delete(evaluators, kernel.Portable)
	for _, size := range sizes {
		genomes, seeds := randomBatch(stream, s, size)
		want, wantCycles := evaluate(t, plain, genomes, seeds)
		for k, e := range evaluators {
			if got, cycles := evaluate(t, e, genomes, seeds); !slices.Equal(got, want) || cycles != wantCycles {
				t.Fatalf("%s gives %v in %d cycles, and the plain model %v in %d, with\n%+v", k, got, cycles, want, wantCycles, s)
			}
			for i := range genomes {
				for group := range max(1, len(s.Groups)) {
					if got, want := scoreOf(e, i, group), scoreOf(plain, i, group); !maps.Equal(got, want) {
						t.Fatalf("%s measures %v, and the plain model %v, with\n%+v", k, got, want, s)
					}
				}
			}
		}
	}
}

// scoreOf returns a group's measures and fitness in the last batch.
func scoreOf(e *Evaluator, genome, group int) map[string]float64 {
	score := maps.Collect(e.GroupMeasures(genome, group))
	score["fitness"] = e.Fitness(genome, group)
	return score
}

func TestKernelsEqualThePlainModelInBuiltInWorlds(t *testing.T) {
	stream := random.New(1)
	for _, name := range Worlds() {
		for _, controller := range controllers {
			s := task(name, controller)
			// Most random robots earn nothing in these tasks, which would hide a difference.
			s.World.Zones = append(s.World.Zones, Zone{Fitness: []Term{Speed}, Weight: 1})
			if testing.Short() {
				s.Cycles = 40
			}
			compareKernels(t, &stream, s, 3, 0, 1)
		}
	}
}

// paths names the parts of the kernels that only some settings reach.
func paths(s Settings, scene *sim.Scene) map[string]bool {
	walls, slides := scene.Infrared.Needed && !scene.Boxed, s.World.Collision == Slide
	paired := slices.ContainsFunc(scene.Bounds, func(b sim.Bound) bool { return b.Opposite > -sim.Unbounded })
	zone := func(has func(sim.Zone) bool) bool { return slices.ContainsFunc(scene.Zones, has) }
	return map[string]bool{
		"sliding in a box": scene.Boxed && scene.Infrared.Needed && slides, "ending in a box": scene.Boxed && scene.Ends,
		"opposite bounds": walls && paired, "equal walls": walls && !scene.Varied, "varied walls": walls && scene.Varied,
		"sliding on segments": walls && len(scene.Segments) > 0 && slides, "stopping": scene.Stops,
		"single infrared": scene.Infrared.Each, "pooled infrared": scene.Infrared.Pooled,
		"single ambient": scene.Ambient.Each, "pooled ambient": scene.Ambient.Pooled,
		"shadows":   scene.Ambient.Needed && slices.ContainsFunc(scene.Lamps, func(l sim.Lamp) bool { return len(l.Shadows) > 0 }),
		"cast rays": len(scene.Camera.Rays) > 0, "integrated patches": len(scene.Camera.Rays) == 0 && len(scene.Camera.Patches) > 0,
		"gradient": scene.SensesFloor && slices.ContainsFunc(scene.Floor, func(s sim.Shade) bool { return s.Gradient }),
		"nearness": zone(func(z sim.Zone) bool { return z.Nearness }), "clearance": zone(func(z sim.Zone) bool { return z.Clearance }),
		"switching off":         zone(func(z sim.Zone) bool { return z.Off != 0 }),
		"plastic, input inside": s.Controller == neural.Plastic && s.Input == neural.Inside,
		"finishing":             zone(func(z sim.Zone) bool { return z.Finish }), "restarting": zone(func(z sim.Zone) bool { return z.Restart }),
		"forward": zone(func(z sim.Zone) bool { return z.Forward }), "a reached zone": zone(func(z sim.Zone) bool { return z.Measure != 0 }),
		"an end by collision in a zone": scene.Ends && len(scene.EndZones) > 0, "toggles": len(scene.Toggles) > 1,
		"the reward sensor": scene.SensesReward, "the odometer": scene.Odometer,
		"carried weights":  s.Controller == neural.Plastic && s.CarryWeights && s.Epochs > 1,
		"clipped learning": s.Controller == neural.Plastic && s.ClipLearning && s.Input == neural.Outside && !s.ClampOutput,
		"clamped output":   s.ClampOutput && s.Input == neural.Outside, "thresholded pixels": scene.Camera.Thresholded && len(scene.Camera.Patches) > 0,
	}
}

func TestKernelsEqualThePlainModelInRandomWorlds(t *testing.T) {
	worlds := 300
	if testing.Short() {
		worlds = 150
	}
	reached := map[string]bool{}
	for seed := range uint64(worlds) {
		d := generator{random.New(seed)}
		s := d.extended()
		compareKernels(t, &d.Stream, s, 1+d.IntN(8), 1+d.IntN(3))
		reached[fmt.Sprint(s.Genes, s.Topology, s.Controller, s.Modulated)] = true
		for path, taken := range paths(s, s.scene(planOf(t, s))) {
			reached[path] = reached[path] || taken
		}
	}
	if networks := len(reached) - len(paths(DefaultSettings(), new(sim.Scene))); networks != 2+3*3 {
		t.Errorf("only %d kinds of network were drawn", networks)
	}
	for path, taken := range reached {
		if !taken {
			t.Errorf("no world has %s", path)
		}
	}
}

// compareInRandomWorlds compares the kernels under some settings, each of whose named paths must come up.
func compareInRandomWorlds(t *testing.T, settings func(*generator) Settings, paths func(Settings, *sim.Scene) map[string]bool) {
	t.Helper()
	reached, worlds := map[string]bool{}, uint64(150)
	if testing.Short() { // as under an emulator
		worlds = 50
	}
	for seed := range worlds {
		d := generator{random.New(seed)}
		s := settings(&d)
		compareKernels(t, &d.Stream, s, 1+d.IntN(4), 1)
		for path, taken := range paths(s, s.scene(planOf(t, s))) {
			reached[path] = reached[path] || taken
		}
	}
	for path, taken := range reached {
		if !taken && !testing.Short() {
			t.Errorf("no world has %s", path)
		}
	}
}

func TestKernelsEqualThePlainModelWhenEpochsVary(t *testing.T) {
	compareInRandomWorlds(t, (*generator).varied, func(s Settings, scene *sim.Scene) map[string]bool {
		infrared, angled, team := scene.Infrared.Needed, len(scene.Rays) > 0, s.Robots > 1
		carries := s.CarryWeights && s.Controller == neural.Plastic && len(s.Tasks) > 1
		return map[string]bool{
			"a dimmed box": scene.Dims && scene.Boxed && infrared && !angled, "dimmed pixels": scene.Dims && len(scene.Camera.Pixels) > 0,
			"dimmed equal walls":  scene.Dims && !scene.Boxed && !scene.Varied && infrared && !angled,
			"dimmed varied walls": scene.Dims && scene.Varied && infrared && !angled,
			"rays to segments":    angled && infrared && len(scene.Segments) > 0, "rays to mates": angled && infrared && team,
			"rays to lamps": angled && scene.Ambient.Needed && len(scene.Lamps) > 1, "clearance along rays": angled && scene.Clearance,
			"a slipping team": scene.Slips && team, "a slipping robot": scene.Slips && !team,
			"weights carried from task to task": carries && !team, "a team's weights carried so": carries && team,
		}
	})
}

func TestKernelsEqualThePlainModelWithVariablesAndSignals(t *testing.T) {
	compareInRandomWorlds(t, (*generator).stateful, func(s Settings, scene *sim.Scene) map[string]bool {
		team := s.Robots > 1
		finishes := slices.ContainsFunc(s.World.Variables, func(v Variable) bool { return v.FinishAt != nil })
		return map[string]bool{
			"a lone finish at a value": finishes && !team, "one in a team": finishes && team,
			"signals of bits": scene.Mates.Signals && team && s.Genes == neural.BitGenes, "a lone signal": scene.Mates.Signals && !team,
			"signals of reals":     scene.Mates.Signals && team && s.Genes == neural.RealGenes,
			"variables at the end": slices.ContainsFunc(scene.EndZones, func(z sim.Zone) bool { return len(z.Factors) > 0 }),
		}
	})
}

func TestKernelsEqualThePlainModelAmongObjects(t *testing.T) {
	compareInRandomWorlds(t, (*generator).cluttered, func(s Settings, scene *sim.Scene) map[string]bool {
		zone := func(has func(sim.Zone) bool) bool { return slices.ContainsFunc(scene.Zones, has) }
		places := replayOf(t, s, anyGenome(s), 0)
		last := places.Cycles[len(places.Cycles)-1].Objects
		moved := !slices.Equal(places.Objects, last)
		return map[string]bool{
			"a lone robot's push": moved && s.Robots < 2, "a team's push": moved && s.Robots > 1, "pushes among segments": moved && len(scene.Segments) > 0,
			"a removed object": slices.ContainsFunc(last, func(p Place) bool { return p.Gone }),
			"a new start":      slices.ContainsFunc(last, func(p Place) bool { return p.Starts > 0 }),
			"objects on rays":  scene.Infrared.Needed && len(scene.Rays) > 0, "objects on cast pixels": len(scene.Camera.Rays) > 0,
			"an end by robots":              zone(func(z sim.Zone) bool { return z.End && z.For == 0 }) && s.Robots > 1,
			"an end by objects":             zone(func(z sim.Zone) bool { return z.End && z.For != 0 }),
			"objects round objects":         zone(func(z sim.Zone) bool { return z.For != 0 && z.Round != 0 }),
			"counted objects":               zone(func(z sim.Zone) bool { return z.For != 0 && z.Measure != 0 }),
			"objects that change variables": zone(func(z sim.Zone) bool { return z.For != 0 && len(z.Changes) > 0 }),
			"objects at the end":            slices.ContainsFunc(scene.EndZones, func(z sim.Zone) bool { return z.For != 0 }),
		}
	})
}

// In a crowded room for a long time, discs jam, contest places and wait for their starts.
func TestKernelsEqualThePlainModelInACrush(t *testing.T) {
	s := quiet(t, crush+"sensors: {infrared: pairs, objects: 2}\nzones: [{fitness: [speed]}, {name: out, for: small, at: [0, 0], radius: 70, restart: true}]")
	s.Controller, s.Robots, s.Epochs, s.Cycles, s.Measures = neural.Static, 4, 3, 150, []string{"reached.out", "distance"}
	compareKernels(t, new(random.Stream), s, 7)
}

func TestKernelsCarryManyGenomesWeightsFromTaskToTask(t *testing.T) {
	s := task("looping-maze", neural.Plastic)
	s.Tasks = []World{s.World, s.World}
	s.Tasks[1].Collision, s.CarryWeights, s.Epochs, s.Cycles = End, true, 3, 30
	compareKernels(t, new(random.Stream), s, 35)
}

func TestKernelsTakeTheLargestNetwork(t *testing.T) {
	stream := random.New(2)
	for _, controller := range controllers {
		s := quiet(t, room+"zones: [{fitness: [speed]}]\nsensors: {infrared: each, ambient: each, camera: 16, floor: true}")
		s.Controller, s.Hidden, s.Epochs, s.Cycles = controller, 200, 2, 3
		compareKernels(t, &stream, s, 1)
	}
}

// With networks this large, the lanes share one genome at a time unless that would leave most of them idle.
func TestKernelsEqualThePlainModelWithLargeNetworks(t *testing.T) {
	d := generator{random.New(8)}
	for _, topology := range []neural.Topology{neural.Recurrent, neural.Feedforward, neural.CTRNN} {
		for kind, controller := range []neural.Controller{neural.Static, neural.Plastic, neural.Plastic} {
			for _, epochs := range []int{1, 11, 16, 27} {
				s := d.extended()
				s.Genes, s.Topology, s.Controller, s.Modulated, s.Bounds = neural.RealGenes, topology, controller, kind == 2, [2]float64{-1, 1}
				s.Hidden, s.Layers, s.Epochs, s.Cycles = 23, []int{22, 25}, epochs, 6
				compareKernels(t, &d.Stream, s, 3, 1)
			}
		}
	}
}

// The digest only guards against change: if it must change, so must ModelVersion.
func TestKernelsGiveTheModelVersionsDigest(t *testing.T) {
	want := map[int]string{1: "e207491351f72424"}[ModelVersion]
	for _, k := range kernel.Available() {
		hash, d := sha256.New(), generator{random.New(3)}
		for range 30 {
			s := d.settings()
			genomes, seeds := randomBatch(&d.Stream, s, 2)
			fitness, cycles := evaluate(t, evaluator(t, s, k), genomes, seeds)
			fmt.Fprintln(hash, fitness, cycles)
		}
		if got := fmt.Sprintf("%x", hash.Sum(nil)[:8]); got != want {
			t.Errorf("%s gives %s, want %s", k, got, want)
		}
	}
}

func TestScoreIsTheSameInAnyBatch(t *testing.T) {
	stream := random.New(4)
	s := task("looping-maze", neural.Plastic)
	s.World.Collision, s.Epochs = End, 3
	e := evaluator(t, s, kernel.Best())
	genomes, seeds := randomBatch(&stream, s, 20)
	together, _ := evaluate(t, e, genomes, seeds)
	for i, want := range together {
		if alone, _ := evaluate(t, e, genomes[i:i+1], seeds[i:i+1]); alone[0] != want {
			t.Errorf("genome %d scores %v alone and %v in a batch", i, alone[0], want)
		}
	}
}

func TestCollisionsLeaveFewLanesIdle(t *testing.T) {
	stream := random.New(5)
	s := task("gradient-grey", neural.Static)
	e := evaluator(t, s, kernel.Best())
	genomes, seeds := randomBatch(&stream, s, 100)
	_, cycles := evaluate(t, e, genomes, seeds)
	if most := uint64(100 * 10 * 300); cycles > most*3/4 {
		t.Fatalf("the robots lived %d of %d cycles, so too few collided", cycles, most)
	}
	if live, all := e.LaneCycles(); live != cycles || float64(live) < 0.95*float64(all) {
		t.Errorf("%d of %d lane cycles were live, and the robots lived %d", live, all, cycles)
	}
}

func TestEvaluateAllocatesOnlyItsResult(t *testing.T) {
	stream := random.New(6)
	for _, controller := range controllers {
		s := task("light-switching", controller)
		s.Cycles = 5
		e := evaluator(t, s, kernel.Best())
		count := func(n int) float64 {
			genomes, seeds := randomBatch(&stream, s, n)
			return testing.AllocsPerRun(3, func() { evaluate(t, e, genomes, seeds) })
		}
		if few, many := count(1), count(50); many > few && kernel.Best() != kernel.Portable {
			t.Errorf("%s: %v allocations for 1 genome, and %v for 50", controller, few, many)
		}
	}
}

func TestEvaluatorRecoversFromErrors(t *testing.T) {
	stream := random.New(7)
	s := task("looping-maze", neural.Plastic)
	s.Cycles = 20
	genomes, seeds := randomBatch(&stream, s, 4)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, k := range kernel.Available() {
		e := evaluator(t, s, k)
		want, _ := evaluate(t, e, genomes, seeds)
		if _, _, err := e.Evaluate(cancelled, genomes, seeds); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: %v", k, err)
		}
		if _, _, err := e.Evaluate(t.Context(), genomes, seeds[:3]); err == nil {
			t.Errorf("%s takes too few seeds", k)
		}
		short := [][]byte{genomes[0], genomes[1], genomes[2][:9], genomes[3]}
		if _, _, err := e.Evaluate(t.Context(), short, seeds); err == nil || !strings.Contains(err.Error(), "genome 2: ") {
			t.Errorf("%s, a short genome: %v", k, err)
		}
		if got, _ := evaluate(t, e, genomes, seeds); !slices.Equal(got, want) {
			t.Errorf("%s gives %v after errors, and gave %v before", k, got, want)
		}
	}
}
