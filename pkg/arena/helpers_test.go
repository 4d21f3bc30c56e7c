package arena

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/arena/internal/sim"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

var controllers = []neural.Controller{neural.Static, neural.Plastic}

// room is a world file's first lines: a white room of 600 by 400 mm about the origin.
const room = "walls: [{points: [[-300, -200], [300, -200], [300, 200], [-300, 200], [-300, -200]]}]\n"

// earning is a zone that makes a world valid.
const earning = "zones: [{fitness: [presence]}]\n"

func task(name string, controller neural.Controller) Settings {
	s := DefaultSettings()
	s.World, s.Controller = builtIn(name), controller
	if groups := s.World.GroupNames(); groups != nil {
		s.Groups = map[string]Group{groups[0]: {}, groups[1]: {}}
	}
	return s
}

// quiet returns the settings of a built-in world, or of a world file's text, without noise.
func quiet(t *testing.T, world string) Settings {
	t.Helper()
	text, ok := WorldFile(world)
	if !ok {
		text = []byte(world)
	}
	w, err := ParseWorld("test.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	s := DefaultSettings()
	s.World, s.Noise = w, 0
	return s
}

func planOf(t *testing.T, s Settings) *floorPlan {
	t.Helper()
	tasks, err := s.tasks()
	if err != nil {
		t.Fatal(err)
	}
	return tasks[0].plan
}

// A loneRobot is a team of one, whose motors a test sets.
type loneRobot struct {
	*sim.Robot
	team *sim.Team
}

func newLoneRobot(scene *sim.Scene, start sim.EpochStart) loneRobot {
	team := sim.NewTeam(scene, nil, start)
	return loneRobot{team.Robots[0], team}
}

// Drive returns the cycle's f(c), and what it earned once.
func (r loneRobot) Drive(left, right float32) (earned, once float32) {
	r.Left, r.Right = left, right
	r.team.Drive()
	return r.EarnedInCycle, r.OnceInCycle
}

// place puts a robot at a pose, with the lamps of the world's first start.
func place(t *testing.T, s Settings, at Pose) loneRobot {
	t.Helper()
	p := planOf(t, s)
	pose, err := p.checkedPose(at)
	if err != nil {
		t.Fatal(err)
	}
	return newLoneRobot(s.scene(p), sim.EpochStart{Pose: pose, Lit: p.starts[0].lit, Noise: 1})
}

func evaluator(t testing.TB, s Settings, k kernel.Kernel) *Evaluator {
	t.Helper()
	e, err := NewEvaluator(s, k)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func evaluate(t testing.TB, e *Evaluator, genomes [][]byte, seeds []uint64) (fitness []float64, cycles uint64) {
	t.Helper()
	fitness, cycles, err := e.Evaluate(t.Context(), genomes, seeds)
	if err != nil {
		t.Fatal(err)
	}
	return fitness, cycles
}

func randomBatch(stream *random.Stream, s Settings, n int) (genomes [][]byte, seeds []uint64) {
	groups := s.GroupSettings()
	for range n {
		var genome []byte
		for _, g := range groups {
			a := g.Network()
			for range (g.Controllers()*a.Bits() + 7) / 8 {
				genome = append(genome, byte(stream.Uint64()))
			}
			for range g.Controllers() * a.Reals() {
				gene := a.Bounds[0] + float64(stream.Float64()*(a.Bounds[1]-a.Bounds[0]))
				genome = binary.LittleEndian.AppendUint64(genome, math.Float64bits(gene))
			}
		}
		genomes, seeds = append(genomes, genome), append(seeds, stream.Uint64())
	}
	return genomes, seeds
}

func near(t *testing.T, what string, got []float32, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d numbers, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i])-want[i]) <= tolerance) {
			t.Errorf("%s: got %.4f, want %.4f", what, got, want)
			return
		}
	}
}

func radians(degrees float64) float64 { return degrees * math.Pi / 180 }
