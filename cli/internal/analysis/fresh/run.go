package fresh

import (
	"context"
	"fmt"

	"github.com/brood/brood/cli/internal/analysis/results"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Results are the scores of `brood test`.
type Results struct {
	Selection
	// Plain has the scores under the subjects' own conditions.
	Plain []Score
	// Changed has those under the overrides, if there are any.
	Changed []Point
	// Archives is for the caller to fill in, from [Tester.RunArchives].
	Archives []Archive
	// Tournaments is for the caller too, from [Tester.Play].
	Tournaments []Tournament
	// Kept counts the stored scores that were not replaced, because they have more trials.
	Kept int
}

// Rows returns the scores as rows of the table tests, with each subject's plain one before its changed ones.
func (r Results) Rows() (rows []results.Row) {
	for i, plain := range r.Plain {
		scores := []Score{plain}
		for _, point := range r.Changed {
			if changed := point.Scores[i]; changed.GetChanges() != "" {
				scores = append(scores, changed)
			}
		}
		for _, s := range scores {
			row := &broodv1.Row{Replication: uint32(s.Replication), Value: &broodv1.Row_Test{Test: s.Test}}
			rows = append(rows, results.Row{Condition: s.Condition, Replication: s.Replication, Row: row})
		}
	}
	return rows
}

// Run scores the subjects as they are and, if there are overrides, at each point of their sweep. It stores
// the scores as they come, so an interruption loses only the batch that is under way.
func (t Tester) Run(ctx context.Context, e *results.Experiment, selected Selection, sets []string) (Results, error) {
	r := Results{Selection: selected}
	s, err := t.open(ctx, e)
	if err != nil {
		return r, err
	}
	test := func(sets []string) ([]Point, error) {
		points, batches, err := s.plan(selected.Subjects, sets)
		if err != nil {
			return nil, err
		}
		for _, b := range batches {
			if err := s.run(ctx, b); err != nil {
				return nil, err
			}
			kept, err := s.save(ctx, b.scores)
			if r.Kept += kept; err != nil {
				return nil, err
			}
		}
		return points, nil
	}
	if len(sets) > 0 {
		if r.Changed, err = test(sets); err != nil {
			return r, err
		}
		// A stored score can stand beside these only if it is of the very same trials.
		s.Reuse, s.Trials = true, s.trials()
	}
	plain, err := test(nil)
	if err != nil && len(sets) > 0 {
		return r, fmt.Errorf("the scores under --set are stored, but not those to set beside them: %w", err)
	} else if err != nil {
		return r, err
	}
	r.Plain = plain[0].Scores
	return r, nil
}
