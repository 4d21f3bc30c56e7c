package results

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/problem"
	soccerproblem "github.com/brood/brood/pkg/problem/soccer"
	"github.com/brood/brood/pkg/search"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A stored condition with groups is two Conditions here, one after the other: each has the rows of its own group.

// Coevolves reports whether its individuals meet opponents that evolve.
func Coevolves(c *Condition) bool { return c.Sides() != nil }

// HasGroups reports whether it is one of two groups.
func HasGroups(c *Condition) bool { return c.Group != "" }

// MovingFitness is what a reader must know of the fitness that coevolution records.
const MovingFitness = "The recorded fitness says little about progress, since the opponents evolve too: " +
	"it can stay level while both sides improve, and rise while the other side decays."

// Sides returns those of its problem, or nil.
func (c *Condition) Sides() problem.Sides { return problem.SidesOf(c.Problem) }

// Facing returns the index of the condition from which a condition's opponents come. At soccer that is its own.
func (e *Experiment) Facing(condition int) int {
	if c := e.Conditions[condition]; HasGroups(c) {
		return condition - c.Side + c.Sides().Facing(c.Side)
	}
	return condition
}

// InGroup returns those of some conditions that are the group of a name.
func (e *Experiment) InGroup(conditions []int, name string) ([]int, error) {
	if found := e.Where(conditions, func(c *Condition) bool { return c.Group == name }); len(found) > 0 {
		return found, nil
	}
	names := each(e.At(e.Where(conditions, HasGroups)), func(c *Condition) string { return c.Group })
	if slices.Sort(names); len(names) == 0 {
		return nil, fmt.Errorf("the chosen conditions of %s have no groups", e.Name)
	}
	return nil, fmt.Errorf("the chosen conditions of %s have no group %q; they have %s", e.Name, name, strings.Join(slices.Compact(names), " and "))
}

// GameEpochs returns the epochs in which two champions meet in a fresh trial: one in each world, so that conditions
// that were bred with more play no more games. Networks that carry their weights need all of theirs.
func (c *Condition) GameEpochs() int {
	switch {
	case c.Selectors != nil && c.Selectors.Network().CarryWeights:
		return c.Selectors.Epochs
	case c.Selectors != nil:
		return 1
	case c.Arena.CarriesWeights():
		return c.Arena.Epochs
	}
	return len(c.Arena.Worlds())
}

// role returns what tells the players of one side from those whose genomes mean something else, or who play another game.
func (c *Condition) role(side int) string {
	switch {
	case c.Selectors != nil:
		game := *c.Selectors
		game.Soccer.Opponent, game.Epochs = soccer.Team{}, c.GameEpochs()
		return string(setting.Canonical(game))
	case HasGroups(c):
		own := c.Arena.InGroup(side).Nameless()
		own.Measures, own.Epochs = nil, c.GameEpochs()
		return c.Sides()[side].Name + string(setting.Canonical(own))
	}
	return ""
}

// Opponent names the other side of its games of soccer.
func (c *Condition) Opponent() string {
	if Coevolves(c) {
		return soccerproblem.Champions
	}
	return c.Rules.Opponent.String()
}

// SweptKeys returns the keys that appear in any label, sorted. The group is one of them.
func (e *Experiment) SweptKeys() []string {
	keys := map[string]string{}
	for _, c := range e.Conditions {
		maps.Copy(keys, c.Swept)
	}
	return slices.Sorted(maps.Keys(keys))
}

// populationsOf describes those of some conditions.
func populationsOf(conditions []experiment.Condition) (all []*Condition) {
	for _, c := range conditions {
		all = append(all, each(c.Populations(), describe)...)
	}
	return all
}

// ownRows leaves the other group's rows out of a listing.
func ownRows(condition int, listing iter.Seq2[Row, error]) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range listing {
			if (err != nil || row.Condition == condition) && !yield(row, err) {
				return
			}
		}
	}
}

// conditionOf returns the index of a row's condition, or -1.
func (e *Experiment) conditionOf(row *broodv1.Row) int {
	i := slices.Index(e.hashes, row.GetConditionHash())
	if i >= 0 && HasGroups(e.Conditions[i]) && e.Conditions[i].Group != search.GroupOf(row) {
		return i + 1
	}
	return i
}
