package evolution

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
	arenaproblem "github.com/brood/brood/pkg/problem/arena"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A contest has sides, and is never evaluated.
type contest struct {
	problem.Scorer
	sides problem.Sides
}

func (c contest) Sides() problem.Sides             { return c.sides }
func (c contest) Space() evolve.Space              { return c.sides[0].Space }
func (contest) FirstGenes() func(uint64) []float64 { return nil }

var (
	catAndMouse = problem.Sides{
		{Name: "cat", Space: evolve.Space{Reals: 2, Low: -1, High: 1}},
		{Name: "mouse", Space: evolve.Space{Reals: 40, Low: -1, High: 1}},
	}
	oneSide = problem.Sides{{Space: evolve.Space{Bits: 64}}}
)

func readContest(sides problem.Sides, keys string) (*Search, error) {
	s, _, err := Read(must(setting.Parse("test", []byte("{"+keys+"}"))), new(setting.Files), func(*setting.Node) (problem.Scorer, error) {
		return contest{arenaproblem.Defaults(), sides}, nil
	})
	return s, err
}

// playBouts gives each bout a fitness that depends on all of its input and on its seed.
func playBouts(trials record.Trials) (outputs [][]byte) {
	for i, input := range trials.Inputs {
		sum := trials.Seeds[i] % 1000
		for _, b := range input {
			sum += uint64(b)
		}
		outputs = append(outputs, problem.Encode(&broodv1.Score{Fitness: float64(sum)}))
	}
	return outputs
}

func TestEachGroupHasItsOwnRow(t *testing.T) {
	run := must(must(readContest(catAndMouse, "population: 3, opponents: 2")).Resume(search.Replication{Seed: 1}, search.Checkpoint{}))
	trials := run.Ask(1)
	var outputs [][]byte
	for _, fitness := range []float64{1, 5, 3, 9, 0, 0} {
		outputs = append(outputs, problem.Encode(&broodv1.Score{Fitness: fitness}))
	}
	genome := func(trial int) []byte { return must(catAndMouse.ReadBout(trials.Inputs[trial])).Genome }
	want := []*broodv1.Generation{
		{Group: "cat", Best: 5, Mean: 3, Worst: 1, Evaluations: 6, ChampionIndex: 1, Champion: genome(1)},
		{Group: "mouse", Best: 9, Mean: 3, Worst: 0, Evaluations: 6, ChampionIndex: 0, Champion: genome(3)},
	}
	rows := search.SplitGroups(must(run.Tell(outputs)).Rows)
	if !slices.EqualFunc(rows, want, func(r *broodv1.Row, g *broodv1.Generation) bool { return proto.Equal(r.GetGeneration(), g) }) {
		t.Errorf("the rows are %v, want %v", rows, want)
	}
	// A mouse of 320 bytes follows a cat of 16 twice, and the other way round.
	if cat, mouse := len(trials.Inputs[0]), len(trials.Inputs[3]); cat != 1+16+2*320 || mouse != 1+320+2*16 {
		t.Errorf("the bouts have %d and %d bytes", cat, mouse)
	}
}

func TestACoevolutionGoesOnFromAnyCheckpoint(t *testing.T) {
	for _, c := range []struct {
		sides problem.Sides
		keys  string
	}{
		{oneSide, "population: 6"},
		{oneSide, "population: 6, optimizer: random, opponents: 1"},
		{catAndMouse, "population: 6, mutation: 1/L"},
		{catAndMouse, "optimizer: cma-es"},
		{catAndMouse, "optimizer: sep-cma-es"},
		{catAndMouse, "population: 6, optimizer: openai-es"},
	} {
		s, r := must(readContest(c.sides, c.keys)), search.Replication{Seed: 3, Number: 1}
		var at search.Checkpoint
		champions, firstState := make([][][]byte, len(c.sides)), 0
		for straight := must(s.Resume(r, at)); at.Rows < 6; {
			trials, again := straight.Ask(6), must(s.Resume(r, at)).Ask(6)
			if !slices.EqualFunc(trials.Inputs, again.Inputs, bytes.Equal) || !slices.Equal(trials.Seeds, again.Seeds) {
				t.Fatalf("%s: generation %d differs when it is resumed", c.keys, at.Rows)
			}
			if sent := must(must(s.Expand(trials.Shared))(nil, trials.Parts)); !slices.EqualFunc(sent, trials.Inputs, bytes.Equal) {
				t.Fatalf("%s: a worker gets other bouts in generation %d", c.keys, at.Rows)
			}
			for _, input := range trials.Inputs {
				bout := must(c.sides.ReadBout(input))
				hall := champions[c.sides.Facing(bout.Side)]
				met := must(s.Meets(r, bout.Side, at.Rows, func(g int) []byte { return hall[g] }))
				if !slices.EqualFunc(bout.Opponents, met, bytes.Equal) || at.Rows > 0 && !bytes.Equal(met[0], hall[at.Rows-1]) {
					t.Fatalf("%s: generation %d meets the wrong opponents", c.keys, at.Rows)
				}
			}
			step := must(straight.Tell(playBouts(trials)))
			for side, row := range search.SplitGroups(step.Rows) {
				champions[side] = append(champions[side], row.GetGeneration().GetChampion())
			}
			if at.Rows == 0 {
				firstState = len(step.State)
			}
			if len(step.State) != firstState || len(step.Cells) != len(c.sides) || step.Size != s.Limits().Population {
				t.Fatalf("%s: generation %d stores %d bytes and %d cells", c.keys, at.Rows, len(step.State), len(step.Cells))
			}
			at.Rows, at.Evaluations = at.Rows+1, at.Evaluations+uint64(step.Evaluated)
			at.State, at.Archive = step.State, append(at.Archive, step.Cells...)
		}
	}
}

func TestPastChampionsAreDrawnEvenly(t *testing.T) {
	s, counts := must(readContest(oneSide, "opponents: 5")), make([]int, 4)
	for n := range 1000 {
		for _, met := range must(s.Meets(search.Replication{Number: n}, 0, 4, func(g int) []byte { return []byte{byte(g)} }))[1:] {
			counts[met[0]]++
		}
	}
	// Each count is binomial, with a mean of 1000 and a deviation of 27.
	if slices.Min(counts) < 900 || slices.Max(counts) > 1100 {
		t.Errorf("generations 0 to 3 were drawn %v times", counts)
	}
}

func TestEachGroupsOptimizerFollowsItsGenomes(t *testing.T) {
	// 4 + ⌊3 ln n⌋ is 6 for 2 reals, and 15 for 40.
	s := must(readContest(catAndMouse, "optimizer: cma-es, evaluations: 43"))
	if l := s.Limits(); l.Population != 21 || l.Length != 3 {
		t.Errorf("it has %d generations of %d", l.Length, l.Population)
	}
	if population := s.Block(setting.InFull).Get("population"); population != nil {
		t.Errorf("its file would give both groups a population of %v", population)
	}
}

func TestCoevolutionRefusesWhatKeepsOldScores(t *testing.T) {
	for keys, want := range map[string]string{
		"optimizer: novelty, descriptor: [final_x]":           "novelty cannot meet opponents",
		"optimizer: map-elites":                               "map-elites cannot meet opponents",
		"optimizer: nsga2":                                    "nsga2 cannot meet opponents",
		"optimizer: own.mine":                                 "cannot meet opponents",
		"objectives: {fitness: maximize, distance: minimize}": "keep survivors",
		"optimizer: cma-es, restarts: 2":                      "stops rising",
		"target: 0.5":                                         "brood test",
		"initial: {genomes: [[0, 0]]}":                        "cannot start groups",
		"bounds: [[0, 1], [0, 2]]":                            "one pair",
		"opponents: 0":                                        "opponents",
	} {
		if _, err := readContest(catAndMouse, keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", keys, err, want)
		}
	}
}
