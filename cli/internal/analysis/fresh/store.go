package fresh

import (
	"cmp"
	"context"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/results"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A scoreKey identifies a stored score. Its cell is -1 for a champion or a team, and its opponent outside a tournament's grid.
type scoreKey struct {
	condition, replication, cell, opponent int
	row                                    uint32
	changes                                string
}

func numberOrNone(n *uint32) int {
	if n == nil {
		return -1
	}
	return int(*n)
}

func (s Subject) key(changes string) scoreKey {
	key := scoreKey{s.Condition, s.Replication, numberOrNone(s.Cell), -1, s.Row, changes}
	if s.Opponent != nil {
		key.opponent = int(s.Opponent.GetGeneration())
	}
	return key
}

func (s Score) key() scoreKey {
	return scoreKey{s.Condition, s.Replication, numberOrNone(s.Cell), numberOrNone(s.OpponentGeneration), s.Generation, s.Changes}
}

// scores returns the stored ones in their order, but not those against rivals that have changed since.
func (f fields) scores(ctx context.Context) (scores []Score, _ error) {
	rows, err := results.All(f.e.Rows(ctx, broodv1.Table_TABLE_TESTS))
	for i := 0; i < len(rows) && err == nil; i++ {
		var current bool
		if current, err = f.current(ctx, rows[i]); current {
			scores = append(scores, Score{rows[i].Condition, rows[i].Replication, rows[i].GetTest()})
		}
	}
	return scores, err
}

// load returns those scores by their keys.
func (f fields) load(ctx context.Context) (map[scoreKey]Score, error) {
	scores, err := f.scores(ctx)
	stored := map[scoreKey]Score{}
	for _, score := range scores {
		stored[score.key()] = score
	}
	return stored, err
}

func load(ctx context.Context, e *results.Experiment) (map[scoreKey]Score, error) {
	return newFields(e).load(ctx)
}

// accepts reports whether a stored score has the trials that the tester asks for.
func (t Tester) accepts(stored Score) bool {
	return t.Trials == 0 && stored.Attempts() >= DefaultTrials || stored.Attempts() == t.trials()
}

// save keeps scores in the table tests. A score replaces the stored one of the same subject and changes, unless
// that has more trials. save returns how many it left in place for that reason.
func (s *session) save(ctx context.Context, scores []*Score) (kept int, _ error) {
	const rowsInCall = 500 // each may have a hundred metrics
	hashes := map[int]string{}
	for chunk := range slices.Chunk(scores, rowsInCall) {
		request := &broodv1.PutTestsRequest{Name: s.e.Name}
		for _, computed := range chunk {
			score := *computed
			old := s.stored[score.key()]
			bestOf := cmp.Or(score.GetBestOf(), old.GetBestOf())
			if old.Attempts() > score.Attempts() {
				score, kept = old, kept+1
			}
			score.BestOf, s.stored[score.key()] = bestOf, score
			if hashes[score.Condition] == "" {
				hashes[score.Condition] = s.e.Conditions[score.Condition].Hash()
			}
			request.Rows = append(request.Rows, &broodv1.Row{
				ConditionHash: hashes[score.Condition], Replication: uint32(score.Replication), Value: &broodv1.Row_Test{Test: score.Test},
			})
		}
		if _, err := s.e.Client.PutTests(ctx, request); err != nil {
			return kept, err
		}
	}
	return kept, nil
}
