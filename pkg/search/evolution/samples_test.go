package evolution

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const largeStrategy = "evaluator: e, genome: {reals: 32}, optimizer: openai-es, population: 6"

func TestASharedInputExpandsToTheGenerationsGenomes(t *testing.T) {
	s := read(largeStrategy)
	run := must(s.Resume(search.Replication{Seed: 5, Number: 2}, search.Checkpoint{}))
	for generation := range 3 {
		trials := run.Ask(3)
		got := must(must(s.Expand(trials.Shared))([]uint32{6, 0, 3}, nil))
		if want := [][]byte{trials.Inputs[6], trials.Inputs[0], trials.Inputs[3]}; !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("generation %d expands to other genomes", generation)
		}
		if len(trials.Shared) > 2*len(trials.Inputs[0]) {
			t.Errorf("the shared input has %d bytes, and a genome %d", len(trials.Shared), len(trials.Inputs[0]))
		}
		outputs := make([][]byte, len(trials.Inputs))
		for i := range outputs {
			outputs[i] = problem.Encode(&broodv1.Score{Fitness: float64(i)})
		}
		must(run.Tell(outputs))
	}
}

func TestOnlyLargeSamplesAreShared(t *testing.T) {
	for _, keys := range []string{
		"evaluator: e, genome: {reals: 31}, optimizer: openai-es",
		"evaluator: e, genome: {reals: 32}, optimizer: sep-cma-es",
		largeStrategy + ", initial: {genomes: ['[" + strings.Repeat("1,", 31) + "1]']}",
	} {
		if begin(keys).Ask(1).Shared != nil {
			t.Errorf("the first generation of %s has a shared input", keys)
		}
	}
}

func TestAChampionsSeedIsThatOfItsTrial(t *testing.T) {
	for keys, short := range map[string]bool{largeStrategy: true, "population: 6": false} {
		s, r := read(keys), search.Replication{Seed: 5, Number: 2}
		seeds := must(s.Resume(r, search.Checkpoint{})).Ask(1).Seeds
		if got := s.ChampionSeed(r, &broodv1.Generation{ChampionIndex: 3}); got != seeds[3] {
			t.Errorf("%s: the seed is %d, want %d", keys, got, seeds[3])
		}
		// Mirrored samples share a trial, and an evaluator gets 32 bits.
		if seeds[2] == seeds[3] != short || slices.Max(seeds) <= math.MaxUint32 != short {
			t.Errorf("%s has the seeds %v", keys, seeds)
		}
	}
}

func TestCommonSeedsAreOneForEachGeneration(t *testing.T) {
	for _, keys := range []string{largeStrategy, "population: 6"} {
		s, r := read(keys+", common_seeds: true"), search.Replication{Seed: 5, Number: 2}
		run, seen := must(s.Resume(r, search.Checkpoint{})), map[uint64]bool{}
		for generation := range uint32(3) {
			seeds := run.Ask(3).Seeds
			champion := s.ChampionSeed(r, &broodv1.Generation{Generation: generation, ChampionIndex: 3})
			if slices.Min(seeds) != champion || slices.Max(seeds) != champion || seen[champion] {
				t.Errorf("%s: generation %d has the seeds %v, and its champion %d", keys, generation, seeds, champion)
			}
			seen[champion] = true
			must(run.Tell(slices.Repeat([][]byte{problem.Encode(&broodv1.Score{Fitness: 1})}, len(seeds))))
		}
	}
}

func TestStartJoinsTheFirstProposalUnseenByItsOptimizer(t *testing.T) {
	s := read("evaluator: e, genome: {reals: 2}, optimizer: own.mine, start: 1, evaluate_start: true, common_seeds: true")
	run := must(s.Resume(search.Replication{Seed: 5}, search.Checkpoint{})).(search.Follower)
	for _, want := range []string{"[1,1]", "[0,0]"} {
		trials := must(run.Propose(&broodv1.Proposal{Genomes: [][]byte{make([]byte, 16), make([]byte, 16)}}))
		outputs := make([][]byte, len(trials.Inputs))
		for i := range outputs {
			outputs[i] = problem.Encode(&broodv1.Score{Fitness: float64(i)})
		}
		step, answers := must(run.Tell(outputs)), new(broodv1.Answers)
		champion := s.Space().Format(step.Rows[0].GetGeneration().GetChampion())
		if err := proto.Unmarshal(step.Answers, answers); err != nil || len(answers.Scores) != 2 || champion != want {
			t.Errorf("%d answers and the champion %s, want 2 and %s: %v", len(answers.Scores), champion, want, err)
		}
		if slices.Min(trials.Seeds) != slices.Max(trials.Seeds) {
			t.Errorf("the seeds are %v", trials.Seeds)
		}
	}
}
