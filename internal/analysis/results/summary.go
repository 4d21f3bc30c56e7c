package results

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/brood/brood/internal/present/table"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Summary is the result of a finished experiment, for people (Text) or as JSON.
type Summary struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Digest string `json:"digest"`
	// Teams lists each learning team.
	Teams      *table.Table `json:"teams,omitempty"`
	Conditions *table.Table `json:"conditions"`
	// Notes explain the tables, or draw their conclusion.
	Notes    []string `json:"notes"`
	Warnings []string `json:"warnings,omitempty"`
	// Report is the path of the HTML report, if one was written.
	Report string `json:"report,omitempty"`
}

// Summarise reads the history of a finished experiment and sums it up.
func (e *Experiment) Summarise(ctx context.Context) (*Summary, error) {
	digest, err := e.Digest(ctx)
	if err != nil {
		return nil, err
	}
	history, err := e.History(ctx)
	if err != nil {
		return nil, err
	}
	s := &Summary{Name: e.Name, Kind: string(e.Kind()), Digest: digest, Warnings: e.Status.GetWarnings()}
	switch first := e.Conditions[0]; {
	case first.Evolution != nil:
		e.summariseEvolution(s, history)
	case first.Soccer != nil:
		e.summariseSoccer(s, history)
	default:
		e.summariseCensus(s, history)
	}
	return s, nil
}

func (e *Experiment) summariseEvolution(s *Summary, history [][]Replication) {
	s.Conditions = table.New("condition", "mean_best", "sd", "top_best", "mean")
	failed, individuals := 0, 0
	for i, condition := range e.Conditions {
		var last []*broodv1.Generation
		for _, r := range history[i] {
			for _, g := range r.Generations {
				failed, individuals = failed+int(g.GetFailed()), individuals+condition.Evolution.Optimizer.Population
			}
			last = append(last, r.Generations[len(r.Generations)-1])
		}
		bests, top := each(last, (*broodv1.Generation).GetBest), math.NaN()
		for _, best := range bests {
			if math.IsNaN(top) || condition.Evolution.Optimizer.Better(best, top) {
				top = best
			}
		}
		s.Conditions.Add(condition.Label, stat.Mean(bests, nil), deviation(bests), top, stat.Mean(each(last, (*broodv1.Generation).GetMean), nil))
	}
	s.Notes = []string{fmt.Sprintf("Fitness in the last generation, over %s: the mean, standard deviation and top "+
		"of the champions, and the mean of the populations.", table.Count(e.Replications, "replication"))}
	if failed > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%s of %s failed and ranked last. The means leave them out, and the workers' logs give the causes.",
			table.Digits(failed), table.Count(individuals, "individual")))
	}
}

func (e *Experiment) summariseSoccer(s *Summary, history [][]Replication) {
	s.Teams = table.New("condition", "replication", "policies", "share", "entropy", "last_change")
	s.Conditions = table.New("condition", "share", "sd", "entropy", "heterogeneous", "teams")
	judged, short := 0, 0
	for i, condition := range e.Conditions {
		var entropies []float64
		heterogeneous := 0
		for replication, r := range history[i] {
			last := r.Games[len(r.Games)-1]
			s.Teams.Add(condition.Label, replication, last.GetPolicies(), table.Percent(r.RecentShare()), last.GetEntropy(), r.LastChange())
			entropies = append(entropies, last.GetEntropy())
			if last.GetEntropy() > 0 {
				heterogeneous++
			}
			for _, game := range r.Recent() {
				if judged++; int(game.GetScored()+game.GetConceded()) < condition.Soccer.Points {
					short++
				}
			}
		}
		shares := each(history[i], Replication.RecentShare)
		s.Conditions.Add(condition.Label, table.Percent(stat.Mean(shares, nil)), table.Percent(deviation(shares)),
			stat.Mean(entropies, nil), heterogeneous, e.Replications)
	}
	s.Notes = []string{fmt.Sprintf("Share of the points in each team's last games (up to %d), and social entropy of its final policies. "+
		"A team whose last change of policy came in a late game has not converged. Random policies score and differ too: "+
		"for that baseline, set soccer.learning_rate=0.", RecentGames)}
	if short > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("Play stalled in %s of those %s, which ended short of their points.",
			table.Digits(short), table.Count(judged, "game")))
	}
}

func (e *Experiment) summariseCensus(s *Summary, history [][]Replication) {
	s.Conditions = table.New("condition", "entropy", "teams", "mean_share", "best_team", "scored", "conceded")
	short := 0
	for i, condition := range e.Conditions {
		var teams []*broodv1.Team
		for _, r := range history[i] {
			teams = append(teams, r.Teams...)
		}
		standings := Census(teams)
		for _, level := range standings.Levels() {
			best := level[0]
			s.Conditions.Add(condition.Label, best.Entropy, len(level), table.Percent(level.MeanShare()), best.Team, best.Scored, best.Conceded)
		}
		question := "Does diversity win games?"
		if len(e.Conditions) > 1 {
			question = fmt.Sprintf("Does diversity win games with %s?", condition.Label)
		}
		s.Notes = append(s.Notes, question+" "+standings.Verdict())
		for _, team := range teams {
			if int(team.GetScored()+team.GetConceded()) < condition.Census.Points {
				short++
			}
		}
	}
	if short > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%s of %s results are short of their points, because play kept stalling. The best team is the one "+
			"with the greatest goal difference, and a team without any goal for or against is left out.", table.Digits(short), table.Digits(e.Status.GetTotal())))
	}
}

// deviation returns the sample standard deviation, or NaN for fewer than two values.
func deviation(values []float64) float64 {
	if len(values) < 2 {
		return math.NaN()
	}
	return stat.StdDev(values, nil)
}

// Text returns the summary for a screen of the given width.
func (s *Summary) Text(width int) string {
	var paragraphs []string
	if s.Teams != nil {
		paragraphs = append(paragraphs, s.Teams.Within(width))
	}
	paragraphs = append(paragraphs, s.Conditions.Within(width))
	for _, note := range slices.Concat(s.Notes, s.Warnings) {
		paragraphs = append(paragraphs, wrap(note, min(width, 100)))
	}
	closing := "Digest: " + s.Digest + "\n"
	if s.Report != "" {
		closing += "Report: " + s.Report + "\n"
	}
	return strings.Join(append(paragraphs, closing), "\n")
}

// wrap breaks each line of a text between its words.
func wrap(text string, width int) string {
	var lines []string
	for paragraph := range strings.Lines(text) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && len(line)+1+len(word) > width {
				lines, line = append(lines, line), ""
			}
			line = strings.TrimPrefix(line+" "+word, " ")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n") + "\n"
}
