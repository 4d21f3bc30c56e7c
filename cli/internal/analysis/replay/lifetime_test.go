package replay

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/brood/brood/cli/internal/analysis/chamber"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
)

func reversalTrial(t *testing.T) Trial {
	t.Helper()
	text, _ := arena.WorldFile("reversal")
	s := arena.DefaultSettings()
	var err error
	if s.World, err = arena.ParseWorld("reversal", text); err != nil {
		t.Fatal(err)
	}
	return Trial{Settings: s}
}

func genome(reals []float64) []byte {
	bytes, _ := binary.Append(nil, binary.LittleEndian, reals)
	return bytes
}

func TestAWorldReversesByItsShape(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*arena.World)
		want   bool
	}{
		"as it is":                {func(*arena.World) {}, true},
		"a low arm pays nothing":  {func(w *arena.World) { w.Zones[2].Fitness, w.Zones[3].Fitness = nil, nil }, true},
		"both arms pay the same":  {func(w *arena.World) { w.Zones[2].Weight, w.Zones[3].Weight = 1, 1 }, false},
		"a reward that varies":    {func(w *arena.World) { w.Zones[0].Fitness = []arena.Term{arena.Speed} }, false},
		"no timers":               {func(w *arena.World) { w.Lamps[0].ToggleAt, w.Lamps[1].ToggleAt = nil, nil }, false},
		"a zone switches the lot": {func(w *arena.World) { w.Zones[3].SwitchOff = []string{"left", "right"} }, false},
	} {
		w := reversalTrial(t).World
		if c.change(&w); Reverses(w) != c.want {
			t.Errorf("%s: Reverses is %v", name, !c.want)
		}
	}
}

func TestChoicesAreCountedFromTheFirstReversal(t *testing.T) {
	// A letter is a cycle: H and l end a trial, and the lamps swap as a cycle under ^ begins.
	const cycles, swaps = "l-HH-ll-HHl", "     ^    ^"
	trace := arena.Trace{Lit: 1}
	lit := trace.Lit
	for i, c := range cycles {
		if swaps[i] == '^' {
			lit ^= 3
		}
		trace.Cycles = append(trace.Cycles, arena.Cycle{Lit: lit, Restarted: c != '-', Once: map[rune]float32{'H': 1, 'l': 0.2}[c]})
	}
	l, tally := NewLifetime(reversalTrial(t).World, trace), Tally{}
	tally.Add(l)
	tally.Add(Lifetime{Choices: []Choice{{High: true}}}) // it has no reversal, and does not count
	if l.String() != ".HH|..HH|." || !slices.Equal(l.Reversals, []int{5, 10}) {
		t.Errorf("the lifetime is %s, with reversals at %v", l, l.Reversals)
	}
	got := []float64{tally.Before(), tally.After(), tally.Share(-3, -3), tally.Share(-1, -1), tally.Share(1, 2), tally.Share(3, 4)}
	if want := []float64{2.0 / 3, 0.5, 0, 1, 0, 1}; !slices.Equal(got, want) || !math.IsNaN(tally.Share(0, 0)) || !math.IsNaN(tally.Share(5, 9)) {
		t.Errorf("the shares are %v, want %v and none elsewhere", got, want)
	}
}

func TestARobotThatAlwaysTurnsRightChoosesHighHalfTheTime(t *testing.T) {
	trial := reversalTrial(t)
	trial.Topology, trial.Controller = neural.Feedforward, neural.Static
	trial.Settings, trial.Genome = trial.Resolve(), genome(append(make([]float64, 2*6), 5, 2)) // no weights; the left wheel is faster
	trial.World.Lamps[0].ToggleAt, trial.World.Lamps[1].ToggleAt = &[2]int{200, 200}, &[2]int{200, 200}
	tally, err := trial.Tally(4, func(int) uint64 { return 1 })
	if err != nil || tally.Before() != 0.5 || tally.After() != 0.5 {
		t.Errorf("it chose high in %v of the trials before the reversal, and in %v after it (%v)", tally.Before(), tally.After(), err)
	}
}

func TestATallyLeavesOutTheOtherGroup(t *testing.T) {
	s := reversalTrial(t).Settings
	s.Topology, s.Controller, s.Groups = neural.Feedforward, neural.Static, map[string]arena.Group{"idle": {}, "runner": {}}
	s.World.Starts = []arena.Start{s.World.Starts[0], s.World.Starts[0]}
	s.World.Starts[0].For, s.World.Starts[0].At = "idle", arena.Point{-80, 70}
	s.World.Starts[1].For = "runner"
	genomes := [][]byte{genome(make([]float64, 2*6+2)), genome(append(make([]float64, 2*6), 5, 2))}
	for side, chooses := range []bool{false, true} {
		game := &chamber.Game{Settings: s.Resolve(), Side: side, Opponent: genomes[1-side]}
		tally, err := Trial{Settings: s.InGroup(side), Groups: game, Genome: genomes[side]}.Tally(2, func(int) uint64 { return 1 })
		if err != nil || (len(tally) > 0) != chooses {
			t.Errorf("the group %s has the tally %v (%v)", s.GroupNames()[side], tally, err)
		}
	}
}

func TestLearningNamesTheWeightsThatItHolds(t *testing.T) {
	for _, topology := range []neural.Topology{neural.Recurrent, neural.Feedforward, neural.CTRNN} {
		for _, size := range []int{2, 30} {
			for _, modulated := range []bool{false, true} {
				trial := reversalTrial(t)
				trial.Genes, trial.Topology, trial.Modulated, trial.Cycles = neural.RealGenes, topology, modulated, 5
				if trial.Hidden = size; topology == neural.Feedforward {
					trial.Hidden, trial.Layers = 0, []int{3, size}
				}
				trial.Settings = trial.Resolve()
				trial.Genome = genome(trial.Network().FirstGenes(1))
				trace, err := trial.Epoch(0)
				if err != nil {
					t.Fatal(err)
				}
				// The last synapse between two neurons is that of the last layer: a gate's comes before it.
				want, neurons, i := map[[2]string]float32{}, trial.Neurons(), 0
				for from, to := range trial.Network().Connections() {
					weight := trace.Cycles[4].Weights[i]
					if modulated {
						weight -= trace.Weights[i]
					}
					want[[2]string{neurons[from], neurons[to]}], i = weight, i+1
				}
				l := trial.Learning(trace)
				for i, got := range l.Values[5] {
					if synapse := [2]string{l.Senders[i%len(l.Senders)], l.Receivers[i/len(l.Senders)]}; got != want[synapse] || max(got, -got) > l.Limit {
						t.Fatalf("%+v: %v is %v within ±%v, want %v", trial.Network(), synapse, got, l.Limit, want[synapse])
					}
				}
			}
		}
	}
}
