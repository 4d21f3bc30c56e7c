package fresh

import (
	"context"
	"fmt"
	"slices"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/results"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Results are the scores of `brood test`.
type Results struct {
	// Plain has the scores in the champions' own world. Changed has those under overrides, in the same order, or is nil.
	Plain, Changed []Score
}

// Run scores the champions as they are and, if there are overrides, under those too. It stores the scores.
func (t Tester) Run(ctx context.Context, e *results.Experiment, champions []champion.Champion, sets []string) (r Results, err error) {
	test := func(sets []string, save func(context.Context, *results.Experiment, []Score) error) ([]Score, error) {
		scores, err := t.Test(ctx, e, champions, sets)
		if err != nil {
			return nil, err
		}
		return scores, save(ctx, e, scores)
	}
	if len(sets) == 0 {
		r.Plain, err = test(nil, store)
		return r, err
	}
	if r.Changed, err = test(sets, store); err != nil {
		return r, err
	}
	// A stored score will do only if it is of the very same trials.
	t.Reuse, t.Trials = true, t.trials()
	if r.Plain, err = test(nil, supplement); err != nil {
		return r, fmt.Errorf("the scores under --set are stored, but not those to set beside them: %w", err)
	}
	return r, nil
}

// supplement is store, except that it keeps a stored score which has more trials.
func supplement(ctx context.Context, e *results.Experiment, scores []Score) error {
	stored, err := Tester{Reuse: true}.stored(ctx, e)
	if err != nil {
		return err
	}
	return store(ctx, e, slices.DeleteFunc(slices.Clone(scores), func(s Score) bool {
		return stored[scoreKey{s.Champion.Condition, s.Champion.Replication, s.GetGeneration(), s.GetChanges()}].GetTrials() > s.GetTrials()
	}))
}

// store keeps scores as the table tests, in place of any of the same champion and changes.
func store(ctx context.Context, e *results.Experiment, scores []Score) error {
	const rowsInCall = 2000
	hashes := map[int]string{}
	for chunk := range slices.Chunk(scores, rowsInCall) {
		request := &broodv1.PutTestsRequest{Name: e.Name}
		for _, s := range chunk {
			c := s.Champion
			if hashes[c.Condition] == "" {
				hashes[c.Condition] = e.Conditions[c.Condition].Hash()
			}
			request.Rows = append(request.Rows, &broodv1.Row{
				ConditionHash: hashes[c.Condition], Replication: uint32(c.Replication), Value: &broodv1.Row_Test{Test: s.Test},
			})
		}
		if _, err := e.Client.PutTests(ctx, request); err != nil {
			return err
		}
	}
	return nil
}
