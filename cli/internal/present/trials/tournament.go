package trials

import (
	"fmt"
	"math"

	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/cli/internal/present/table"
)

// ProgressMeaning explains the table of Progress.
const ProgressMeaning = "First and last are the fresh fitness of the first and the last generation's champions. " +
	"The gain is paired by replication, and improved counts those that ended better than they began."

// Progress has a row for each tournament, which says whether its last champions beat its first.
func Progress(e *results.Experiment, tournaments []fresh.Tournament) *table.Table {
	t := table.New("condition", "first", "last", "gain", "95%_interval", "improved", "verdict")
	for _, played := range tournaments {
		c := e.Conditions[played.Condition]
		gain, improved := played.Gain(c)
		t.Add(c.Label, stats.Mean(played.First()), stats.Mean(played.Last()), gain.Value, summary.Interval(gain),
			table.OutOf(improved, len(played.Replications)), verdict(c, gain))
	}
	return t
}

func verdict(c *results.Condition, gain stats.Estimate) string {
	switch {
	case math.IsNaN(gain.Low):
		return fmt.Sprint("needs ", stats.MinForInterval, " replications")
	case c.Better(gain.Low, 0) && c.Better(gain.High, 0):
		return "progress"
	case c.Better(0, gain.Low) && c.Better(0, gain.High):
		return "decline"
	}
	return "no progress shown"
}

// addProgress adds to a row of JSON what text has in the table of Progress. A condition without a tournament has nulls.
func (r *row) addProgress(e *results.Experiment, tournaments []fresh.Tournament, condition int) {
	none := math.NaN()
	first, gain := none, stats.Estimate{Value: none, Low: none, High: none}
	var improved, judged any
	for _, played := range tournaments {
		if played.Condition == condition {
			gain, improved = played.Gain(e.Conditions[condition])
			first, judged = stats.Mean(played.First()), verdict(e.Conditions[condition], gain)
		}
	}
	r.Add("first", first)
	r.addEstimate("gain", gain, true, true)
	r.Add("improved", improved)
	r.Add("verdict", judged)
}
