// Package trials prints the results of fresh trials.
package trials

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/words"
)

type row struct{ table.Row }

// addSwept adds a column for each key that --set sweeps.
func (r *row) addSwept(point fresh.Point) {
	for _, key := range slices.Sorted(maps.Keys(point.Swept)) {
		var cell any = table.Label(point.Swept[key])
		if text := point.Swept[key]; json.Valid([]byte(text)) && strings.ContainsAny(text[:1], "-0123456789") {
			cell = json.Number(text)
		}
		r.Add(key, cell)
	}
}

// addEstimate adds a value, with its interval always in JSON, and in text if asked.
func (r *row) addEstimate(name string, estimate stats.Estimate, asJSON, interval bool) {
	r.Add(name, estimate.Value)
	if asJSON {
		r.Add(name+"_low", estimate.Low)
		r.Add(name+"_high", estimate.High)
	} else if interval {
		r.Add("95%_interval", summary.Interval(estimate))
	}
}

// addFeasible adds the shares of the trials that met every constraint, if the experiment has any.
func (r *row) addFeasible(e *results.Experiment, point fresh.Point, plain, changed float64) {
	if !e.Any(results.HasConstraints) {
		return
	}
	if r.Add("feasible", plain); point.Scores != nil {
		r.Add("changed_feasible", changed)
	}
}

// addSoccer adds a condition's mean share of the points and its stalls, if the experiment evolves soccer teams.
func (r *row) addSoccer(e *results.Experiment, condition int, plain, changed []fresh.Score) {
	add := func(name string, scores []fresh.Score, of func(fresh.Score) float64) {
		var values []float64
		for _, s := range scores {
			if s.Condition == condition && results.HasSelectors(e.Conditions[condition]) {
				values = append(values, of(s))
			}
		}
		if len(scores) > 0 && e.Any(results.HasSelectors) {
			r.Add(name, stats.Mean(values))
		}
	}
	add("share", plain, fresh.Score.Share)
	add("stalls", plain, fresh.Score.Stalls)
	add("changed_share", changed, fresh.Score.Share)
	add("changed_stalls", changed, fresh.Score.Stalls)
}

// addContext adds for JSON what text has outside the table: the champion rule and the archives' figures.
func (r *row) addContext(tested fresh.Results, condition, replication, point int) {
	if tested.Rule != "" {
		r.Add("champion", string(tested.Rule))
	}
	if len(tested.Archives) > 0 {
		r.addArchive(tested, condition, replication, point)
	}
}

// points returns the points of the sweep or, without overrides, one empty point.
func points(r fresh.Results) []fresh.Point {
	if len(r.Changed) == 0 {
		return []fresh.Point{{}}
	}
	return r.Changed
}

// Summary has a row for each condition and each point of the sweep.
func Summary(e *results.Experiment, r fresh.Results, asJSON bool) *table.Table {
	var byPoint [][]fresh.Summary
	for _, point := range points(r) {
		byPoint = append(byPoint, fresh.Summarise(latestScores(r.Plain), latestScores(point.Scores)))
	}
	t := table.New()
	for i := range byPoint[0] {
		for p, point := range points(r) {
			var row row
			s := byPoint[p][i]
			row.Add("condition", e.Conditions[s.Condition].Label)
			row.addSwept(point)
			row.Add(e.Records().Subject+"s", s.Champions)
			row.Add("recorded", s.Recorded)
			row.addEstimate("fresh", s.Fresh, asJSON, point.Scores == nil)
			if point.Scores != nil {
				if !asJSON {
					s.Effect = s.ShownEffect()
				}
				row.addEstimate("changed", s.Changed, asJSON, false)
				row.addEstimate("effect", s.Effect, asJSON, true)
			}
			row.addFeasible(e, point, s.Feasible, s.ChangedFeasible)
			row.addSoccer(e, s.Condition, latestScores(r.Plain), latestScores(point.Scores))
			if asJSON && len(r.Tournaments) > 0 {
				row.addProgress(e, r.Tournaments, s.Condition)
			}
			if asJSON {
				row.addContext(r, s.Condition, champion.All, p)
			}
			t.Append(row.Row)
		}
	}
	return t
}

// latestScores keeps the score of each replication's latest champion or team.
func latestScores(scores []fresh.Score) (latest []fresh.Score) {
	for i, s := range scores {
		if i+1 == len(scores) || scores[i+1].Condition != s.Condition || scores[i+1].Replication != s.Replication {
			latest = append(latest, s)
		}
	}
	return latest
}

// List has a row for each champion or team and each point of the sweep.
func List(e *results.Experiment, r fresh.Results, asJSON bool) *table.Table {
	t := table.New()
	for i, s := range r.Plain {
		for p, point := range points(r) {
			row := row{table.Row{
				Columns: []string{"condition", "replication", e.Records().RowName, "trials", "recorded", "fresh", "deviation"},
				Cells:   []any{e.Conditions[s.Condition].Label, s.Replication, s.Generation, s.Trials, s.Recorded, s.Fitness, s.Deviation},
			}}
			var changed fresh.Score
			if row.addSwept(point); point.Scores != nil {
				changed = point.Scores[i]
				row.Add("changed", changed.Fitness)
			}
			row.addFeasible(e, point, s.Feasible(), changed.Feasible())
			row.addSoccer(e, s.Condition, r.Plain[i:i+1], point.Scores[min(i, len(point.Scores)):min(i+1, len(point.Scores))])
			if asJSON {
				row.addContext(r, s.Condition, s.Replication, p)
			}
			t.Append(row.Row)
		}
	}
	return t
}

// Explain says what the numbers of List (if each is set) or of Summary are.
func Explain(e *results.Experiment, r fresh.Results, each bool) string {
	v, scores := e.Records(), slices.Clone(r.Plain)
	for _, point := range r.Changed {
		scores = append(scores, point.Scores...)
	}
	failed, changes := 0, ""
	for _, s := range scores {
		failed, changes = failed+s.Attempts()-int(s.GetTrials()), cmp.Or(s.GetChanges(), changes)
	}
	subject := fmt.Sprintf("The mean %s of the replications' %ss", v.Score.Words(), v.Subject)
	if each {
		subject = fmt.Sprintf("Each %s's %s", v.Subject, v.Score.Words())
	}
	text := fmt.Sprintf("%s: as recorded %s, and on %s.\n", subject, v.Source, words.Count(scores[0].Attempts(), "fresh "+v.Trial))
	if r.Rule != "" {
		text += r.Rule.Describe(r.Champions) + "\n"
	}
	switch {
	case len(r.Changed) > 1:
		text += "Changed is on the same trials with the values in its row.\n"
	case changes != "":
		text += fmt.Sprintf("Changed is on the same trials with %s.\n", words.Printable(changes))
	case len(r.Changed) > 0:
		text += "--set changed nothing: the conditions have those values already.\n"
	}
	if slices.ContainsFunc(scores, func(s fresh.Score) bool { return s.GetRivals() != nil }) {
		text += results.MovingFitness + "\n" + fresh.DescribeRivals(e) + "\n"
	}
	if len(r.Tournaments) > 0 {
		text += ProgressMeaning + "\n"
	}
	if e.Any(results.HasSelectors) {
		text += "Share is of all the points of a team's fresh games, and stalls are those in one game.\n"
	}
	if e.Any(results.HasConstraints) {
		text += "Feasible is the share of those trials that met every constraint. A replication with no feasible individual has no champion.\n"
	}
	if len(r.Archives) > 0 && e.Any(results.HasGrid) {
		text += "For the corrected figures, every elite had the same trials, and was placed again by its mean descriptor and fitness.\n"
	}
	if len(r.Archives) > 0 && e.Any(results.HasFront) {
		text += "Every member of a front had the same trials. The corrected figures are of those whose means are feasible and not dominated.\n"
	}
	for _, reason := range fresh.WhyEmpty(e, r.Archives) {
		text += reason + "\n"
	}
	if failed > 0 {
		text += fmt.Sprintf("The means leave out %s that gave no fitness.\n", words.Count(failed, "trial"))
	}
	if r.Kept > 0 {
		text += fmt.Sprintf("The table tests keeps %s with more trials than these.\n", words.Count(r.Kept, "earlier score"))
	}
	return text
}

// DescribePick names the champion that [fresh.Tester.Fittest] picked, and says on what grounds.
func DescribePick(e *results.Experiment, selected fresh.Selection, best int, score fresh.Score) string {
	c, among := selected.Champions[best], len(selected.Champions)
	text := fmt.Sprintf("of %s, replication %d, generation %d, with %s.\n", e.Conditions[c.Condition].ShownLabel(), c.Replication, c.GetGeneration(), c.Merits(e))
	others := "--condition, --replication and --generation"
	if c.Cell != nil {
		text, others = "The "+c.Role(e)+" "+text, "--condition and --replication"
	} else {
		text = "The champion " + text + selected.Rule.Describe(selected.Champions) + "\n"
	}
	if c.Cell == nil && results.HasFront(e.Conditions[c.Condition]) {
		text += "It is the best in the first objective. --cell takes any member of the table front.\n"
	}
	if share := score.Feasible(); share < 1 {
		text += fmt.Sprintf("It broke a constraint in %.0f%% of its fresh trials.\n", math.Ceil(100*(1-share)-1e-9))
	}
	switch {
	case among == 1:
		return text
	case score.GetTrials() > 0:
		text += fmt.Sprintf("It is the best of %d on fresh trials, with a mean of %s over %s.", among, words.Round(score.GetFitness()), words.Count(score.GetTrials(), "trial"))
	default:
		text += fmt.Sprintf("It is the best of %d by recorded fitness, which luck inflates, since no fresh trials could be run.", among)
	}
	return text + " Choose another with " + others + ".\n"
}
