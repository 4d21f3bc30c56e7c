package fresh

import (
	"bytes"
	"context"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// champions applies the choice's rule to each chosen replication.
func (s *session) champions(ctx context.Context, history [][]results.Replication, choice champion.Choice) (champions []champion.Champion, _ error) {
	// A stored test remembers that its champion won the validation, so those trials are run only once.
	winners := map[[3]int]uint32{}
	for _, score := range s.stored {
		winners[[3]int{score.Condition, score.Replication, int(score.GetBestOf())}] = score.GetGeneration()
	}
	for _, condition := range choice.Conditions {
		choice.Conditions = []int{condition}
		var undecided []champion.Champion
		first := len(champions)
		for _, candidates := range choice.Candidates(s.e, history) {
			c := candidates[0]
			if choice.Rule == champion.Best {
				rows := history[condition][c.Replication].Rows
				_, length := choice.Rows(len(rows))
				if winner, ok := winners[[3]int{condition, c.Replication, length}]; ok && int(winner) < length {
					c.Generation, c.BestOf = rows[winner].GetGeneration(), length
				} else {
					for _, rival := range candidates {
						rival.BestOf = length
						undecided = append(undecided, rival)
					}
				}
			}
			champions = append(champions, c)
		}
		if err := s.validate(ctx, undecided, champions[first:]); err != nil {
			return nil, err
		}
	}
	if err := champion.Load(ctx, s.e, champions); err != nil {
		return nil, err
	}
	return champions, champion.LoadOpponents(ctx, s.e, champions)
}

// distinct leaves out the candidates that repeat a genome of their replication: on the same seeds they would only tie.
func distinct(candidates []champion.Champion) (list []champion.Champion) {
	for _, rivals := range results.GroupBy(candidates, replicationOf) {
		for i, c := range rivals {
			same := func(other champion.Champion) bool {
				return bytes.Equal(other.GetChampion(), c.GetChampion()) && other.GetParameters() == c.GetParameters()
			}
			if !slices.ContainsFunc(rivals[:i], same) {
				list = append(list, c)
			}
		}
	}
	return list
}

func replicationOf(c champion.Champion) int { return c.Replication }

// validate runs the validation trials of one condition's candidates, and puts each replication's winner in
// the place of its champion. Where no trials can be run, it leaves the champions as they are.
func (s *session) validate(ctx context.Context, candidates, champions []champion.Champion) error {
	if len(candidates) == 0 {
		return nil
	}
	if _, err := s.evaluator(s.e.Conditions[candidates[0].Condition].Condition); Unavailable(err) {
		return nil
	}
	if err := champion.Load(ctx, s.e, candidates); err != nil {
		return err
	}
	candidates = distinct(candidates)
	validation := *s
	validation.Trials, validation.Reuse, validation.seed = champion.ValidationTrials, false, search.Replication.ValidationSeed
	scores, err := validation.test(ctx, SubjectsOf(candidates), nil)
	if Unavailable(err) {
		return nil
	} else if err != nil {
		return err
	}
	for _, rivals := range results.GroupBy(candidates, replicationOf) {
		at := slices.IndexFunc(champions, func(c champion.Champion) bool { return c.Replication == rivals[0].Replication })
		champions[at], scores = rivals[s.fittest(scores[:len(rivals)], Score.GetFitness)], scores[len(rivals):]
	}
	return nil
}

// fittest returns the index of the first score with the best value, the feasible ones first. NaN is worse than any number.
func (s *session) fittest(scores []Score, value func(Score) float64) (best int) {
	for i, score := range scores {
		if s.beats(score, scores[best], value) {
			best = i
		}
	}
	return best
}

// Fittest returns the index of the subject that does best on fresh trials, and its score. If there is only one
// subject, or the trials are neither stored nor to be had, it goes by recorded fitness, and the score has no trials.
func (t Tester) Fittest(ctx context.Context, e *results.Experiment, subjects []Subject) (int, Score, error) {
	t.Reuse = true
	s, err := t.open(ctx, e)
	if err != nil || len(subjects) == 1 {
		return 0, Score{}, err
	}
	scores, err := s.test(ctx, subjects, nil)
	if err == nil {
		best := s.fittest(scores, Score.GetFitness)
		return best, scores[best], nil
	}
	if !Unavailable(err) {
		return 0, Score{}, err
	}
	for _, subject := range subjects {
		scores = append(scores, Score{subject.Condition, subject.Replication, &broodv1.Test{Recorded: subject.Recorded}})
	}
	return s.fittest(scores, Score.GetRecorded), Score{}, nil
}
