package fresh

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/results"
)

// Cost returns the number of robot trials that testing some subjects would take, apart from those
// that are stored, and their work in synapses times cycles.
func (t Tester) Cost(ctx context.Context, e *results.Experiment, subjects []Subject, changes string) (trials uint64, work float64, _ error) {
	stored, err := load(ctx, e)
	for _, subject := range subjects {
		c := e.Conditions[subject.Condition]
		if t.accepts(stored[subject.key(changes)]) {
			continue
		}
		epochs := func(own int) int {
			switch {
			case !results.Coevolves(c):
				return t.trials() * own
			case subject.Opponent == nil:
				return t.trials() * Samples * c.GameEpochs()
			}
			return t.trials() * c.GameEpochs()
		}
		if s := c.Arena; s != nil {
			trials += uint64(t.trials())
			work += float64(epochs(s.Epochs)*s.RobotCount()) * float64(s.LongestEpoch()) * float64(max(100, s.Network().Synapses()))
		}
		if s := c.Selectors; s != nil {
			trials += uint64(t.trials())
			work += float64(epochs(s.Epochs)) * GameWork(*s)
		}
	}
	return trials, work, err
}

// A Transfer holds the stored scores of one condition's subjects under one set of changes.
type Transfer struct {
	Condition int
	Changes   string
	Fitness   []float64
	// Trials is the most that any of the subjects had.
	Trials uint32
}

// Transfers returns the stored tests of some subjects under changed settings, in the order of the changes.
func Transfers(ctx context.Context, e *results.Experiment, subjects []Subject) ([]Transfer, error) {
	tests, err := storedTests(ctx, e, subjects)
	return slices.DeleteFunc(tests, func(t Transfer) bool { return t.Changes == "" }), err
}

// storedTests is Transfers with the tests under unchanged settings too.
func storedTests(ctx context.Context, e *results.Experiment, subjects []Subject) (transfers []Transfer, _ error) {
	scores, err := newFields(e).scores(ctx)
	slices.SortStableFunc(scores, func(a, b Score) int { return cmp.Compare(a.GetChanges(), b.GetChanges()) })
	wanted := map[scoreKey]bool{}
	for _, subject := range subjects {
		wanted[subject.key("")] = true
	}
	for _, test := range scores {
		subject := test.key()
		if subject.changes = ""; math.IsNaN(test.GetFitness()) || !wanted[subject] {
			continue
		}
		if n := len(transfers); n == 0 || transfers[n-1].Condition != test.Condition || transfers[n-1].Changes != test.GetChanges() {
			transfers = append(transfers, Transfer{Condition: test.Condition, Changes: test.GetChanges()})
		}
		last := &transfers[len(transfers)-1]
		last.Fitness, last.Trials = append(last.Fitness, test.GetFitness()), max(last.Trials, test.GetTrials())
	}
	return transfers, err
}
