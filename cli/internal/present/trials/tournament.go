package trials

import (
	"math"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/cli/internal/present/table"
)

// ProgressMeaning explains the table of Progress.
const ProgressMeaning = "First and last are the fresh fitness of the first and the last generation's champions, and improved " +
	"counts the replications that ended better than they began. P is from Wilcoxon's signed-rank test, with Holm's correction over the rows."

// Progress has a row for each tournament, which says whether its last champions beat its first.
func Progress(e *results.Experiment, tournaments []fresh.Tournament) *table.Table {
	t := table.New("condition", "first", "last", "gain", "95%_interval", "improved", "p", "verdict")
	for i, p := range fresh.ProgressOf(e, tournaments) {
		c := e.Conditions[tournaments[i].Condition]
		t.Add(c.Label, p.First, p.Last, p.Gain.Value, summary.Interval(p.Gain),
			table.OutOf(p.Improved, len(tournaments[i].Replications)), p.P, verdict(c, p))
	}
	return t
}

func verdict(c *results.Condition, p fresh.Progress) string {
	switch {
	case p.LeastP >= comparison.Alpha:
		return string(comparison.TooFew)
	case p.P >= comparison.Alpha:
		return "no progress shown"
	case c.Better(p.Last, p.First):
		return "progress"
	}
	return "decline"
}

// addProgress adds to a row of JSON what text has in the table of Progress. A condition without a tournament has nulls.
func (r *row) addProgress(e *results.Experiment, tournaments []fresh.Tournament, condition int) {
	none := math.NaN()
	p := fresh.Progress{First: none, Gain: stats.Estimate{Value: none, Low: none, High: none}, P: none}
	var improved, judged any
	if i := slices.IndexFunc(tournaments, func(t fresh.Tournament) bool { return t.Condition == condition }); i >= 0 {
		p = fresh.ProgressOf(e, tournaments)[i]
		improved, judged = p.Improved, verdict(e.Conditions[condition], p)
	}
	r.Add("first", p.First)
	r.addEstimate("gain", p.Gain, true, true)
	r.Add("improved", improved)
	r.Add("corrected_p", p.P)
	r.Add("verdict", judged)
}
