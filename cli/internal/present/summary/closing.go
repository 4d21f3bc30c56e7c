// Package summary writes an experiment's closing summary, its comparisons and its societies, as text for people and as JSON.
package summary

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/probe"
)

// A Summary is the result of a finished experiment, for people (Text) or as JSON.
type Summary struct {
	Name   string `json:"name"`
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Digest string `json:"digest"`
	// Teams lists each learning team.
	Teams      *table.Table `json:"teams,omitempty"`
	Conditions *table.Table `json:"conditions"`
	// Search has the evaluations, the targets reached and the optimisers' series, if any condition has a target or a series.
	Search *table.Table `json:"search,omitempty"`
	// Answer has the rankings, and answer their words.
	Answer []rankingJSON `json:"answer"`
	answer Answer
	// best has the labels of the conditions whose rows the text shows, if it does not show all.
	best []string
	// Notes explain the tables, or draw their conclusion.
	Notes    []string `json:"notes"`
	Warnings []string `json:"warnings,omitempty"`
	// Reproducible says that no warning marks the experiment as not reproducible.
	Reproducible bool `json:"reproducible"`
	// Report is the path of the HTML report, if one was written.
	Report string       `json:"report,omitempty"`
	Next   []Suggestion `json:"-"`
}

// maxTabulated is the most conditions whose rows all follow the answer. More would push it off a terminal.
const maxTabulated = 24

// A Suggestion is a command to try next. The experiment's name goes after the first of its arguments.
type Suggestion struct {
	Args    []string
	Purpose string
}

// Closing reads the history of a finished experiment and sums it up. It compares the conditions as a report does,
// unless it is given a report's comparisons.
func Closing(ctx context.Context, e *results.Experiment, comparisons []comparison.Comparison) (*Summary, error) {
	digest, err := e.Digest(ctx)
	if err != nil {
		return nil, err
	}
	history, err := e.History(ctx)
	if err != nil {
		return nil, err
	}
	s := &Summary{Name: e.Name, ID: e.Status.GetId(), Kind: string(e.Kind()), Digest: digest, Warnings: e.Status.GetWarnings()}
	s.Reproducible = probe.Reproducible(s.Warnings)
	if comparisons == nil {
		all, _ := e.Match() // no label matches all
		source := comparison.Source{Experiment: e, History: history, Chosen: all}
		survey, err := comparison.NewSurvey(ctx, source, champion.DefaultRule(e, all))
		if err != nil {
			return nil, err
		}
		comparisons = survey.Comparisons
	}
	s.Answer, s.answer = answerJSON(comparisons...), NewAnswer(comparisons)
	if first := comparisons[0]; len(e.Conditions) > maxTabulated {
		for _, i := range first.Best(min(maxTabulated, comparison.LargeSweep*max(1, len(first.Rankings)))) {
			s.best = append(s.best, e.Conditions[first.Conditions[i].Condition].Label)
		}
	}
	s.Next = []Suggestion{
		{[]string{"compare"}, "the tests behind the ranking"},
		{[]string{"report", "-o", "report.html"}, "figures and replays"},
		{[]string{"export", "--table", e.Tables()[0]}, "the data, as CSV"},
	}
	for _, part := range parts {
		if e.Any(part.needs) {
			part.add(s, e, history)
		}
	}
	return s, nil
}

// parts fill in the tables and notes.
var parts = []struct {
	needs results.Need
	add   func(*Summary, *results.Experiment, [][]results.Replication)
}{
	{results.HasChampions, (*Summary).fitness},
	{results.HasGames, (*Summary).learning},
	{results.HasStandings, (*Summary).standings},
	{func(c *results.Condition) bool { return results.HasTarget(c) || len(c.Series) > 0 }, (*Summary).search},
}

func (s *Summary) fitness(e *results.Experiment, history [][]results.Replication) {
	s.Conditions = table.New("condition", "mean_best", "sd", "top_best", "mean", "best_ever")
	var failed, individuals uint64
	for i, condition := range e.Conditions {
		o := condition.FitnessOutcome(history[i])
		s.Conditions.Add(condition.Label, o.MeanBest, o.Deviation, o.TopBest, o.Mean, o.BestEver)
		failed, individuals = failed+o.Failed, individuals+o.Individuals
	}
	s.note("Fitness in the last generation, over %s: the mean, standard deviation and top "+
		"of the champions, and the mean of the populations. The best ever is the best recorded in any generation.", words.Count(e.Replications, "replication"))
	if e.Any(champion.LosesBest) {
		s.Notes[0] += " Some of these optimisers do not keep their best until the last one."
	}
	if e.Any(func(c *results.Condition) bool { return c.Optimizer.Mirrored() }) {
		s.Notes[0] += " Under openai-es the champion is the centre of the search, so its samples may do better."
	}
	if e.Any(results.HasFront) {
		s.Notes[0] += " With objectives these are of the first one, and the result is the table front."
		s.Next[len(s.Next)-1] = Suggestion{[]string{"export", "--table", "front"}, "the trade-offs, as CSV"}
	}
	if e.Any(results.Coevolves) {
		s.Notes[0] += " " + results.MovingFitness
		s.Next = slices.Insert(s.Next, 0, Suggestion{[]string{"test"}, "a tournament: do the last champions beat the first?"})
	}
	if e.Any(results.HasConstraints) {
		s.Notes[0] += " Only feasible individuals count."
	}
	for i, condition := range e.Conditions {
		hasBest := func(r results.Replication) bool { return !math.IsNaN(results.Best.Last(r)) }
		if n := len(slices.DeleteFunc(slices.Clone(history[i]), hasBest)); n > 0 && results.HasConstraints(condition) {
			s.note("%s ended with no feasible individual in %d of %s.", condition.ShownLabel(), n, words.Count(e.Replications, "replication"))
		}
	}
	if failed > 0 {
		s.note("%s of %s failed and ranked last. The means leave them out, and the workers' logs give the causes.",
			words.Digits(failed), words.Count(individuals, "individual"))
	}
}

func (s *Summary) search(e *results.Experiment, history [][]results.Replication) {
	series, hasTarget := results.SeriesOf(e.Conditions), e.Any(results.HasTarget)
	s.Search = table.New("condition", "evaluations")
	for _, column := range series {
		s.Search.Columns = append(s.Search.Columns, column.Name)
	}
	note := "The second table has the means over replications at their ends."
	if hasTarget {
		s.Search.Columns = append(s.Search.Columns, "reached", "median_to_target")
		note += " It counts those that reached the target, and gives the median evaluations to it if more than half did."
	}
	s.Notes = slices.Concat(s.Notes, []string{note}, progress.WhyEmpty(e.Status))
	for i, condition := range e.Conditions {
		row := []any{condition.Label, whole(results.MeanEvaluations(history[i]))}
		for _, column := range series {
			row = append(row, results.Of(column).LastMean(history[i]))
		}
		if target := condition.Target; target != nil {
			runs := condition.RunsTo(*target, history[i])
			row = append(row, table.OutOf(stats.Reached(runs), len(runs)), whole(stats.MedianTime(runs)))
		} else if hasTarget {
			row = append(row, nil, nil)
		}
		s.Search.Add(row...)
	}
}

// whole shows an estimate of a count.
func whole(x float64) table.Shown { return table.Shown{Value: x, Text: words.Whole(x)} }

func (s *Summary) learning(e *results.Experiment, history [][]results.Replication) {
	s.Teams = table.New("condition", "replication", "policies", "share", "entropy", "last_change")
	s.Conditions = table.New("condition", "share", "sd", "entropy", "heterogeneous", "teams")
	games, stalled := 0, 0
	for i, condition := range e.Conditions {
		for replication, r := range history[i] {
			last := r.Last().GetGame()
			s.Teams.Add(condition.Label, replication, last.GetPolicies(), table.Percent(r.RecentShare()), last.GetEntropy(), r.LastChange())
		}
		o := condition.LearningOutcome(history[i])
		s.Conditions.Add(condition.Label, table.Percent(o.Share), table.Percent(o.Deviation), o.Entropy, o.Heterogeneous, e.Replications)
		games, stalled = games+o.RecentGames, stalled+o.Stalled
	}
	s.note("Share of the points in each team's last games (up to %d), and social entropy of its final policies. "+
		"A team whose last change of policy came in a late game has not converged. Random policies score and differ too: "+
		"for that baseline, set soccer.learning_rate=0.", results.RecentGames)
	if stalled > 0 {
		s.note("Play stalled in %s of those %s, which ended short of their points.", words.Digits(stalled), words.Count(games, "game"))
	}
}

func (s *Summary) standings(e *results.Experiment, history [][]results.Replication) {
	s.Conditions = table.New("condition", "entropy", "teams", "mean_share", "best_team", "scored", "conceded")
	s.Next, s.Next[1].Purpose = s.Next[1:], "score against entropy"
	allStalled := 0
	for i, condition := range e.Conditions {
		standings := results.Rank(history[i]...)
		allStalled += condition.Stalled(history[i])
		for _, level := range standings.Levels() {
			best := level[0]
			s.Conditions.Add(condition.Label, best.Entropy, len(level), table.Percent(level.MeanShare()), best.Team, best.Scored, best.Conceded)
		}
		if len(e.Conditions) > 1 {
			s.note("Does diversity win games with %s? %s", condition.ShownLabel(), standings.Verdict())
		} else {
			s.note("Does diversity win games? %s", standings.Verdict())
		}
	}
	if allStalled > 0 {
		s.note("%s of %s results are short of their points, because play kept stalling. The best team is the one with the greatest goal "+
			"difference, and a team without any goal for or against is left out.", words.Digits(allStalled), words.Digits(e.Status.GetTotal()))
	}
}

func (s *Summary) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// Text returns the summary for a screen of the given width.
func (s *Summary) Text(width int) string {
	paragraphs := []string{s.answer.Text(width)}
	for _, t := range []*table.Table{s.Teams, s.Conditions, s.Search} {
		if t != nil {
			paragraphs = append(paragraphs, s.rowsOfBest(t).Within(width))
		}
	}
	if s.best != nil {
		paragraphs = append(paragraphs, fmt.Sprintf("These are the rows of the best %d conditions. --json has those of all.\n", len(s.best)))
	}
	for _, note := range slices.Concat(s.Notes, s.Warnings) {
		paragraphs = append(paragraphs, wrap(note, min(width, 100)))
	}
	closing := "Digest: " + s.Digest + "\n"
	if s.Report != "" {
		closing += "Report: " + s.Report + "\n"
	}
	return strings.Join(append(paragraphs, closing), "\n")
}

// rowsOfBest narrows a table, whose rows begin with their condition's label, to the best conditions.
func (s *Summary) rowsOfBest(t *table.Table) *table.Table {
	if s.best == nil {
		return t
	}
	narrowed := table.New(t.Columns...)
	for _, label := range s.best {
		for _, row := range t.Rows {
			if row[0] == label {
				narrowed.Add(row...)
			}
		}
	}
	return narrowed
}

// wrap breaks each line of a text between its words.
func wrap(text string, width int) string {
	var lines []string
	for paragraph := range strings.Lines(text) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && utf8.RuneCountInString(line+" "+word) > width {
				lines, line = append(lines, line), ""
			}
			line = strings.TrimPrefix(line+" "+word, " ")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n") + "\n"
}
