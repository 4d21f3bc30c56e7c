// Package champion picks champions out of an experiment's history.
package champion

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Champion is the best individual of one generation.
type Champion struct {
	// Condition is an index into the experiment's Conditions.
	Condition, Replication int
	*broodv1.Generation
	// BestOf is the number of generations among which it won the validation trials, or 0 if there were none.
	BestOf int
	// Cell is set if it is the occupant of an archive's cell, and not the best of its generation.
	Cell *uint32
	// Opponent is set by LoadOpponents, under coevolution.
	Opponent *Champion
	// isMean says that its optimiser takes a generation's mean as the champion.
	isMean bool
	// metStart says that its first generation held the key start.
	metStart bool
}

// Objectives returns the recorded values of its condition's objectives, or nil if there are none.
func (c Champion) Objectives(e *results.Experiment) (values record.Row) {
	for _, name := range e.Conditions[c.Condition].Optimizer.ObjectiveNames() {
		values = append(values, record.Value{Name: name, Number: search.Lookup(c.GetChampionMetrics(), name)})
	}
	return values
}

// Fitness returns what the problem itself recorded as that. With objectives it is not Best, and is NaN if an evaluator gave none.
func (c Champion) Fitness(e *results.Experiment) float64 {
	if results.HasFront(e.Conditions[c.Condition]) {
		return search.Lookup(c.GetChampionMetrics(), evolve.Fitness)
	}
	return c.GetBest()
}

// Merits says what it scored, as in "fitness 0.5" or "speed 3, energy 20".
func (c Champion) Merits(e *results.Experiment) string {
	var parts []string
	for _, v := range c.Objectives(e) {
		parts = append(parts, words.Printable(v.Name)+" "+words.Round(v.Number))
	}
	return cmp.Or(strings.Join(parts, ", "), "fitness "+words.Round(c.GetBest()))
}

// Role says what it is: "champion", "elite in cell 3" or "member in cell 3 of the front".
func (c Champion) Role(e *results.Experiment) string {
	switch {
	case c.Cell == nil:
		return "champion"
	case results.HasFront(e.Conditions[c.Condition]):
		return fmt.Sprintf("member in cell %d of the front", *c.Cell)
	}
	return fmt.Sprint("elite in cell ", *c.Cell)
}

// These stand for a replication or a generation in a [Choice].
const (
	Latest = -1 // each replication's last generation so far
	All    = -2
)

// A Choice says which champions are wanted.
type Choice struct {
	// Conditions are indices into the experiment's Conditions.
	Conditions  []int
	Replication int // or All
	Generation  int // or Latest, or All
	// Rule is applied to the generations up to Generation.
	Rule Rule
}

// Final chooses the final champion of every replication of some conditions.
func Final(conditions []int, rule Rule) Choice { return Choice{conditions, All, Latest, rule} }

// Replications yields the condition and number of each chosen replication.
func (c Choice) Replications(history [][]results.Replication) iter.Seq2[int, int] {
	return func(yield func(condition, replication int) bool) {
		for _, condition := range c.Conditions {
			for replication := range history[condition] {
				if (c.Replication == All || c.Replication == replication) && !yield(condition, replication) {
					return
				}
			}
		}
	}
}

// Rows returns the range of the chosen generations or games, in a replication that has so many.
func (c Choice) Rows(length int) (from, to int) {
	switch {
	case c.Generation == All:
		return 0, length
	case c.Generation == Latest:
		return max(0, length-1), length
	case c.Generation < length:
		return c.Generation, c.Generation + 1
	}
	return 0, 0
}

// Candidates returns, for each chosen replication and generation, those that the rule could make its champion.
// Each list begins with the best recorded one. A generation in which every individual failed or was infeasible has no champion.
// They come without their genomes, which Load fetches.
func (c Choice) Candidates(e *results.Experiment, history [][]results.Replication) (lists [][]Champion) {
	for condition, replication := range c.Replications(history) {
		rows, of := history[condition][replication].Rows, e.Conditions[condition]
		for g, to := c.Rows(len(rows)); g < to; g++ {
			var list []Champion
			for _, row := range c.Rule.candidates(rows[:g+1], of) {
				if !math.IsNaN(row.GetBest()) {
					list = append(list, Champion{
						Condition: condition, Replication: replication, Generation: row,
						isMean: of.Optimizer.Mirrored(), metStart: of.Optimizer.EvaluateStart,
					})
				}
			}
			if len(list) > 0 {
				lists = append(lists, list)
			}
		}
	}
	return lists
}

// OrLast returns a choice and a history in which a replication that had ended before the chosen generation gives
// its last one. Leaving it out would bias a mean, since those that reach a target first are the best.
func (c Choice) OrLast(history [][]results.Replication) (Choice, [][]results.Replication) {
	cut, reached := make([][]results.Replication, len(history)), false
	for condition, replication := range c.Replications(history) {
		if cut[condition] == nil {
			cut[condition] = make([]results.Replication, len(history[condition]))
		}
		r := history[condition][replication]
		cut[condition][replication], reached = r.Cut(c.Generation+1, 0), reached || r.Len() > c.Generation
	}
	if c.Generation < 0 || !reached {
		return c, history
	}
	c.Generation = Latest
	return c, cut
}

// Missing explains why a choice has no champion or team in an experiment.
func (c Choice) Missing(e *results.Experiment, history [][]results.Replication) error {
	latest, name, step := -1, e.Name, e.Records().RowName
	for condition, replication := range c.Replications(history) {
		latest = max(latest, history[condition][replication].Len()-1)
	}
	if latest >= 0 && c.Generation > latest {
		return usage.Errorf("%s has no %s %d: its latest is %d", name, step, c.Generation, latest)
	}
	cause := "failed"
	if len(e.Where(c.Conditions, results.HasConstraints)) > 0 {
		cause = "failed or were infeasible"
	}
	return fmt.Errorf("%s has no champion or team there: that %s has not finished, or all its individuals %s", name, step, cause)
}
