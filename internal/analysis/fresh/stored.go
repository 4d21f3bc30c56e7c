package fresh

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/results"
)

// Cost returns the number of robot trials that testing some champions would take, apart from those
// that are stored, and their work in synapses times cycles.
func (t Tester) Cost(ctx context.Context, e *results.Experiment, champions []champion.Champion, changes string) (trials uint64, work float64, _ error) {
	t.Reuse = true
	stored, err := t.stored(ctx, e)
	for _, c := range champions {
		if s := e.Conditions[c.Condition].Evolution.Arena; s != nil && stored[scoreKey{c.Condition, c.Replication, c.GetGeneration(), changes}] == nil {
			trials += uint64(t.trials())
			work += float64(t.trials()*s.Epochs) * float64(s.Resolve().Cycles) * float64(max(100, s.Network().Synapses()))
		}
	}
	return trials, work, err
}

// A Transfer holds the stored scores of one condition's champions under one set of changes.
type Transfer struct {
	Condition int
	Changes   string
	Fitness   []float64
	// Trials is the most that any of the champions had.
	Trials uint32
}

// Transfers returns the stored tests of some champions under changed settings, in the order of the changes.
func Transfers(ctx context.Context, e *results.Experiment, champions []champion.Champion) (transfers []Transfer, _ error) {
	rows, err := e.Tests(ctx)
	slices.SortStableFunc(rows, func(a, b results.Row) int { return cmp.Compare(a.GetTest().GetChanges(), b.GetTest().GetChanges()) })
	wanted := map[scoreKey]bool{}
	for _, c := range champions {
		wanted[scoreKey{c.Condition, c.Replication, c.GetGeneration(), ""}] = true
	}
	for _, row := range rows {
		test := row.GetTest()
		if test.GetChanges() == "" || math.IsNaN(test.GetFitness()) || !wanted[scoreKey{row.Condition, row.Replication, test.GetGeneration(), ""}] {
			continue
		}
		if n := len(transfers); n == 0 || transfers[n-1].Condition != row.Condition || transfers[n-1].Changes != test.GetChanges() {
			transfers = append(transfers, Transfer{Condition: row.Condition, Changes: test.GetChanges()})
		}
		last := &transfers[len(transfers)-1]
		last.Fitness, last.Trials = append(last.Fitness, test.GetFitness()), max(last.Trials, test.GetTrials())
	}
	return transfers, err
}
