package cli

import (
	"fmt"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/replayfile"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
)

// rivalFlags choose the champion that a champion meets.
var rivalFlags = []string{"opponent-condition", "opponent-replication", "opponent-generation"}

// rival returns the champion that the flags set against c, and names it on standard error. Within c's own
// replication the default is the latest that it met, and in any other the latest of all.
func (r *replayer) rival(e *results.Experiment, c champion.Champion) (*champion.Champion, error) {
	condition, err := r.rivalCondition(e, c)
	if err != nil {
		return nil, err
	}
	replication, generation := r.opposing.replication, r.opposing.generation
	if replication == champion.All {
		replication = c.Replication
	}
	if replication >= e.Replications {
		return nil, usage.Errorf("%s has no replication %d: it has %d, counted from 0", e.Name, replication, e.Replications)
	}
	if replication == c.Replication && condition == e.Facing(c.Condition) && !r.cmd.Flags().Changed("opponent-generation") {
		generation = max(int(c.GetGeneration()), 1) - 1
	}
	choice := champion.Choice{Conditions: []int{condition}, Replication: replication, Generation: generation}
	history, err := e.HistoryOf(r.cmd.Context(), choice.Conditions)
	if err != nil {
		return nil, err
	}
	row, end := choice.Rows(history[condition][replication].Len())
	if row == end {
		return nil, choice.Missing(e, history)
	}
	r.cmd.PrintErrf("It meets the champion of %s, replication %d, generation %d. Choose another with --opponent-generation "+
		"and --opponent-replication.\n", e.Conditions[condition].ShownLabel(), replication, row)
	rivals := []champion.Champion{champion.At(condition, replication, uint32(row))}
	return &rivals[0], champion.Load(r.cmd.Context(), e, rivals)
}

func (r *replayer) rivalCondition(e *results.Experiment, c champion.Champion) (int, error) {
	facing := e.Facing(c.Condition)
	if r.opposing.labels == nil {
		return facing, nil
	}
	matches, err := e.Match(r.opposing.labels...)
	if err != nil {
		return 0, usage.Wrap(err)
	}
	matches = e.Where(matches, func(other *results.Condition) bool { return other.Role == e.Conditions[facing].Role })
	if len(matches) != 1 {
		return 0, usage.Errorf("--opponent-condition matches %s on the other side of the champion's own game, and must match one",
			words.Count(len(matches), "condition"))
	}
	return matches[0], nil
}

// meeting describes a replay against a rival. Unless the flags have changed its trial, the champion must also earn its
// recorded fitness again, against all the opponents that it had.
func (r *replayer) meeting(e *results.Experiment, c champion.Champion) (*replayfile.Meeting, error) {
	m := &replayfile.Meeting{
		Condition: e.Conditions[c.Opponent.Condition].Label, Replication: c.Opponent.Replication, Generation: c.Opponent.GetGeneration(),
	}
	changing := append([]string{"set", "seed", "epoch", "start", "opponent", "points"}, rivalFlags...)
	if slices.ContainsFunc(changing, r.cmd.Flags().Changed) {
		return m, nil
	}
	fitness, opponents, err := replay.OwnBout(r.cmd.Context(), e, c)
	if err != nil {
		return nil, err
	}
	if m.AgainstAll = &fitness; fitness != c.GetBest() {
		return nil, errOtherModel(e)
	}
	r.cmd.PrintErrf("Against the %s of its own trial it scores %v, exactly as recorded.\n", words.Count(opponents, "opponent"), fitness)
	return m, nil
}

func errOtherModel(e *results.Experiment) error {
	return fmt.Errorf("the champion does not score its recorded fitness, so this brood's model is not the one that ran %s", e.Name)
}
