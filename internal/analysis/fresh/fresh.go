// Package fresh scores champions again, on trials that evolution has not seen. The fitness that made
// one a champion is the best of a population's noisy scores, and so is inflated by luck.
package fresh

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/analysis/stats"
	"github.com/brood/brood/internal/work/evaluation"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A trial is one evaluation, with all its epochs or repeats.
const (
	DefaultTrials = 30
	MaxTrials     = 100_000
)

// A Tester scores champions. Its zero value runs the built-in tasks on all cores, and no evaluator.
type Tester struct {
	// Trials of each champion. The default is DefaultTrials, or as many as a reused score had.
	Trials int
	// Reuse takes a stored score, where there is one, in place of computing it.
	Reuse bool

	Local evaluation.Local
	// Workers lets the running coordinator's workers run the trials that they can.
	Workers bool
}

// A Score is a champion's result. Its trials count only those that gave a fitness, and with
// none its fitness is NaN.
type Score struct {
	Champion champion.Champion
	*broodv1.Test
	// Failed counts the trials that gave no fitness. It is not stored.
	Failed int
}

// A scoreKey identifies a stored score.
type scoreKey struct {
	condition, replication int
	generation             uint32
	changes                string
}

// Test scores the champions, which are in the order of their conditions, under overrides such as
// "wall_brightness=0.7". A trial's seed depends only on its number and the replication, so a
// champion meets the same starts and noise with and without the overrides.
func (t Tester) Test(ctx context.Context, e *results.Experiment, champions []champion.Champion, sets []string) ([]Score, error) {
	stored, err := t.stored(ctx, e)
	if err != nil {
		return nil, err
	}
	// Every condition is checked before the first trial runs, so that a refusal comes at once.
	scores := make([]Score, len(champions))
	var variant variant
	var batches []*batch
	for i, c := range champions {
		if i == 0 || c.Condition != champions[i-1].Condition {
			if variant, err = vary(e.Conditions[c.Condition], sets); err != nil {
				return nil, err
			}
		}
		scores[i] = Score{Champion: c, Test: stored[scoreKey{c.Condition, c.Replication, c.GetGeneration(), variant.changes}]}
		if scores[i].Test != nil {
			continue
		}
		if last := len(batches) - 1; last < 0 || !t.fits(batches[last], c) {
			score, err := t.scorer(ctx, e, variant.Condition)
			if err != nil {
				return nil, err
			}
			batches = append(batches, &batch{score: score, changes: variant.changes})
		}
		b := batches[len(batches)-1]
		b.pending = append(b.pending, &scores[i])
	}
	for _, b := range batches {
		if err := t.run(ctx, e, b); err != nil {
			return nil, fmt.Errorf("testing %s: %w", e.Conditions[b.pending[0].Champion.Condition].Label, err)
		}
	}
	return scores, nil
}

func (t Tester) trials() int { return cmp.Or(t.Trials, DefaultTrials) }

func (t Tester) stored(ctx context.Context, e *results.Experiment) (map[scoreKey]*broodv1.Test, error) {
	if !t.Reuse {
		return nil, nil
	}
	rows, err := e.Tests(ctx)
	stored := map[scoreKey]*broodv1.Test{}
	for _, row := range rows {
		if test := row.GetTest(); t.Trials == 0 || t.Trials == int(test.GetTrials()) {
			stored[scoreKey{row.Condition, row.Replication, test.GetGeneration(), test.GetChanges()}] = test
		}
	}
	return stored, err
}

// A batch is champions of one condition, whose trials are held in memory together.
type batch struct {
	score   scorer
	changes string
	pending []*Score
}

func (t Tester) fits(b *batch, c champion.Champion) bool {
	return b.pending[0].Champion.Condition == c.Condition && (len(b.pending)+1)*t.trials() <= MaxTrials
}

func (t Tester) run(ctx context.Context, e *results.Experiment, b *batch) error {
	var genomes [][]byte
	var seeds []uint64
	for _, s := range b.pending {
		for trial := range t.trials() {
			genomes, seeds = append(genomes, s.Champion.GetChampion()), append(seeds, e.TestSeed(s.Champion.Replication, trial))
		}
	}
	outcomes, err := b.score(ctx, genomes, seeds)
	if err != nil {
		return err
	}
	for i, s := range b.pending {
		fitness := slices.DeleteFunc(outcomes[i*t.trials():][:t.trials()], math.IsNaN)
		s.Failed = t.trials() - len(fitness)
		s.Test = &broodv1.Test{
			Generation: s.Champion.GetGeneration(), Changes: b.changes, Trials: uint32(len(fitness)),
			Fitness: math.NaN(), Deviation: stats.Deviation(fitness), Recorded: s.Champion.GetBest(),
		}
		if len(fitness) > 0 {
			s.Fitness = stats.Mean(fitness)
		}
	}
	return nil
}
