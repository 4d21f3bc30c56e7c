// Package trials prints the results of fresh trials.
package trials

import (
	"fmt"
	"slices"

	"github.com/brood/brood/internal/analysis/fresh"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/analysis/stats"
	"github.com/brood/brood/internal/base/words"
	"github.com/brood/brood/internal/present/summary"
	"github.com/brood/brood/internal/present/table"
)

// Summary has a row for each condition.
func Summary(e *results.Experiment, r fresh.Results, asJSON bool) *table.Table {
	rows := table.New()
	for _, s := range fresh.Summarise(latestScores(r.Plain), latestScores(r.Changed)) {
		columns, cells := []string{"condition", "champions", "recorded"}, []any{e.Conditions[s.Condition].Label, s.Champions, s.Recorded}
		add := func(name string, estimate stats.Estimate, interval bool) {
			columns, cells = append(columns, name), append(cells, estimate.Value)
			if asJSON {
				columns, cells = append(columns, name+"_low", name+"_high"), append(cells, estimate.Low, estimate.High)
			} else if interval {
				columns, cells = append(columns, "95%_interval"), append(cells, summary.Interval(estimate))
			}
		}
		add("fresh", s.Fresh, r.Changed == nil)
		if r.Changed != nil {
			if !asJSON {
				s.Effect = s.ShownEffect()
			}
			add("changed", s.Changed, false)
			add("effect", s.Effect, true)
		}
		rows.Columns = columns
		rows.Add(cells...)
	}
	return rows
}

// List has a row for each champion.
func List(e *results.Experiment, r fresh.Results) *table.Table {
	rows := table.New("condition", "replication", "generation", "trials", "recorded", "fresh", "deviation")
	if r.Changed != nil {
		rows.Columns = append(rows.Columns, "changed")
	}
	for i, s := range r.Plain {
		cells := []any{e.Conditions[s.Champion.Condition].Label, s.Champion.Replication, s.Generation, s.Trials, s.Recorded, s.Fitness, s.Deviation}
		if r.Changed != nil {
			cells = append(cells, r.Changed[i].Fitness)
		}
		rows.Add(cells...)
	}
	return rows
}

// Explain says what the numbers of List (if each is set) or of Summary are.
func Explain(r fresh.Results, each bool) string {
	scores := slices.Concat(r.Plain, r.Changed)
	trials, failed, changes := int(scores[0].GetTrials())+scores[0].Failed, 0, ""
	for _, s := range scores {
		if failed += s.Failed; s.GetChanges() != "" {
			changes = s.GetChanges()
		}
	}
	subject := "The mean fitness of the replications' champions"
	if each {
		subject = "Each champion's fitness"
	}
	text := fmt.Sprintf("%s: as recorded in evolution, and on %s.\n", subject, words.Count(trials, "fresh trial"))
	switch {
	case changes != "":
		text += fmt.Sprintf("Changed is on the same trials with %s.\n", words.Printable(changes))
	case r.Changed != nil:
		text += "--set changed nothing: the conditions have those values already.\n"
	}
	if failed > 0 {
		text += fmt.Sprintf("The means leave out %s that gave no fitness.\n", words.Count(failed, "trial"))
	}
	return text
}

// latestScores keeps the score of each replication's latest champion.
func latestScores(scores []fresh.Score) (latest []fresh.Score) {
	for i, s := range scores {
		if i+1 == len(scores) || scores[i+1].Champion.Condition != s.Champion.Condition || scores[i+1].Champion.Replication != s.Champion.Replication {
			latest = append(latest, s)
		}
	}
	return latest
}
