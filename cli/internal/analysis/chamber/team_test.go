package chamber

import (
	"math"
	"slices"
	"testing"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
)

func teamOf(controller neural.Controller, composition arena.Composition) arena.Settings {
	s := settings(controller)
	s.Robots, s.Team, s.Cycles = 3, composition, 60
	return s
}

func randomGenes(s arena.Settings, seed uint64) []int {
	genes, draw := make([]int, s.Network().Bits()/neural.GeneBits), random.New(seed)
	for i := range genes {
		genes[i] = draw.IntN(32)
	}
	return genes
}

func measuredTeam(t *testing.T, s arena.Settings, genes ...[]int) (Team, []int) {
	t.Helper()
	genome := pack(slices.Concat(genes...))
	team, err := measureTeam(t.Context(), Game{Settings: s}, genome, func(int) uint64 { return 1 }, TeamOptions{Epochs: 2, Baselines: true})
	if err != nil {
		t.Fatal(err)
	}
	trace, err := arena.Replay(s, genome, 1, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	castes, err := Castes(s, genome, trace)
	if err != nil {
		t.Fatal(err)
	}
	return team, castes
}

func TestStaticClonesHaveNoEntropy(t *testing.T) {
	s := teamOf(neural.Static, arena.Clones)
	genes := randomGenes(s, 1)
	clones, castes := measuredTeam(t, s, genes)
	// A mixed team of one genome takes no short cut.
	copies, _ := measuredTeam(t, teamOf(neural.Static, arena.Mixed), genes, genes, genes)
	for _, team := range []Team{clones, copies} {
		if team.Hierarchic != 0 || team.Alone != 0 || team.Self != 0 || slices.Max(castes) != 0 {
			t.Errorf("got %+v, with castes %v", team, castes)
		}
	}
}

// With all weights 0, a motor's output is the logistic of its bias, whatever is sensed.
func TestTheEntropyOfTwoAlikeAndOneOther(t *testing.T) {
	s := teamOf(neural.Static, arena.Mixed)
	still := make([]int, s.Network().Bits()/neural.GeneBits)
	turning := slices.Clone(still)
	turning[len(turning)-1] = 8 // a bias of ½ on the right motor
	team, castes := measuredTeam(t, s, still, turning, still)
	difference := 1/(1+math.Exp(-0.5)) - 0.5
	entropy := math.Log2(3) - 2.0/3
	if math.Abs(team.Differences[0][1]-difference) > 1e-4 || team.Differences[0][2] != 0 || math.Abs(team.Hierarchic-difference*entropy) > 1e-4 {
		t.Errorf("got %+v, want a difference of %v and an entropy of %v", team, difference, difference*entropy)
	}
	if castes[0] != castes[2] || castes[0] == castes[1] {
		t.Errorf("the castes are %v", castes)
	}
}

func TestASignalIsAResponseUnlessItIsMuted(t *testing.T) {
	s := teamOf(neural.Static, arena.Mixed)
	s.World.Sensors.Signals = 2
	quiet := make([]int, s.Network().Bits()/neural.GeneBits)
	loud := slices.Clone(quiet)
	loud[len(loud)-1] = 8 // a bias of ½ on the signal
	for gain, want := range map[float64]float64{1: 1/(1+math.Exp(-0.5)) - 0.5, 0: 0} {
		s.SignalGain = &gain
		if team, _ := measuredTeam(t, s, quiet, loud, quiet); math.Abs(team.Differences[0][1]-want) > 1e-4 {
			t.Errorf("with a gain of %v the robots differ by %v, want %v", gain, team.Differences[0][1], want)
		}
	}
}

func TestPlasticClonesDifferFromEachOtherAndFromThemselves(t *testing.T) {
	s := teamOf(neural.Plastic, arena.Clones)
	team, _ := measuredTeam(t, s, randomGenes(s, 2))
	if min(team.Hierarchic, team.Alone, team.Self) <= 0 || team.Alone == team.Hierarchic {
		t.Errorf("got %+v", team)
	}
}

func TestClonesAreRankedByTheirTimeInTheFirstZone(t *testing.T) {
	at := func(xs ...float64) (robot arena.Trace) {
		for _, x := range xs {
			robot.Cycles = append(robot.Cycles, arena.Cycle{Pose: arena.Pose{X: x}})
		}
		return robot
	}
	zones := []arena.Zone{{Region: arena.Region{At: arena.Point{100, 0}, Radius: 10}}, {Region: arena.Region{Size: arena.Point{20, 20}}}}
	for composition, want := range map[arena.Composition][][]float64{arena.Clones: {{0.75, 0}, {0, 0.5}}, arena.Mixed: {{0, 0.5}, {0.75, 0}}} {
		c := teamChamber{Settings: arena.Settings{Team: composition}, robots: []arena.Trace{at(9, 11), at(89, 91, 100, 109)}}
		if got := c.timeIn(zones); !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
