package results

import (
	"context"
	"slices"
)

// RowsUnder returns the most rows that the experiment will have under the limits and replications of another,
// which has the same conditions.
func (e *Experiment) RowsUnder(ctx context.Context, extended *Experiment) (total uint64, _ error) {
	for _, c := range extended.Conditions {
		if c.Side > 0 { // Two groups share their generations.
			continue
		}
		total += uint64(c.Length()) * uint64(extended.Replications)
		if !c.ends.MayEndEarly() {
			continue
		}
		// Only its rows say where a replication stands against a target or a budget.
		at := slices.Index(e.hashes, c.Hash())
		history, err := e.HistoryOf(ctx, []int{at})
		if err != nil {
			return 0, err
		}
		for n, r := range history[at] {
			most := r.Len()
			if !slices.Contains(e.Status.GetConditions()[at].GetReturned(), uint32(n)) {
				most += r.rowsLeft(c)
			}
			total -= uint64(c.Length() - most)
		}
	}
	return total, nil
}
