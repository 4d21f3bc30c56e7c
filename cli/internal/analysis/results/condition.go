package results

import (
	"slices"

	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/experiment"
	arenaproblem "github.com/brood/brood/pkg/problem/arena"
	"github.com/brood/brood/pkg/problem/external"
	soccerproblem "github.com/brood/brood/pkg/problem/soccer"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
	"github.com/brood/brood/pkg/soccer"
)

// A Condition is a stored one, taken apart into what its search and its problem offer. What it lacks is nil or zero.
type Condition struct {
	experiment.Population
	search.Records

	// Optimizer breeds genomes of the Space, from so many Initial ones, until it meets the Target or has spent the Budget.
	Optimizer *evolve.Settings
	Space     evolve.Space
	Initial   int
	Target    *float64
	Budget    int
	// Limits can be raised to extend it.
	Limits []search.Limit
	ends   search.Limits

	// Task names the world or the evaluator on which fitness is earned.
	Task      string
	Evaluator *external.Problem
	// Arena has all the robots. Robot is the same, unless there are groups: it then has those of its own alone.
	Arena, Robot *arena.Settings
	// Role is the same for conditions whose champions could take one another's place in a game.
	// RivalRole is that of its opponents.
	Role, RivalRole string
	// Rules are those of soccer, and Points end a game.
	Rules  *soccer.Rules
	Points int
	// Selectors is set if networks play it.
	Selectors *soccer.Evolved
	// Model names its simulator, of which this program has the ModelVersion.
	Model        string
	ModelVersion uint32
}

// Describe takes a condition apart. Of one with groups it gives that of a side.
func Describe(stored experiment.Condition, side int) *Condition {
	populations := stored.Populations()
	return describe(populations[min(side, len(populations)-1)])
}

func describe(stored experiment.Population) *Condition {
	c := &Condition{Population: stored, Records: stored.Own.Records(), ends: stored.Search.Limits()}
	switch p := stored.Problem.(type) {
	case *arenaproblem.Problem:
		c.Arena, c.Robot, c.Task = &p.Settings, &p.Settings, p.TaskName()
		if HasGroups(c) {
			c.Robot = new(p.InGroup(c.Side))
		}
	case *external.Problem:
		c.Evaluator, c.Task = p, p.Evaluator
	case *soccerproblem.Training:
		c.Rules, c.Points = &p.Rules, p.Points
	case *soccerproblem.Selectors:
		c.Selectors, c.Rules, c.Points, c.Task = &p.Evolved, &p.Soccer.Rules, p.Soccer.Points, soccerproblem.Task
	case *soccerproblem.Matches:
		c.Rules = &p.Rules
	}
	c.Role, c.RivalRole = c.role(c.Side), c.role(1-c.Side)
	if s, ok := stored.Own.(search.Breeder); ok {
		c.Space = s.Space()
		c.Optimizer, c.Initial = s.Breeding()
	}
	if s, ok := stored.Search.(search.Player); ok {
		c.Points = s.PointsPerTeam()
	}
	limits := stored.Search.Limits()
	c.Target, c.Budget = limits.Target, int(limits.Budget)
	for _, l := range limits.Keys {
		c.Limits = append(c.Limits, search.Limit{Key: string(stored.Kind()) + "." + l.Key, Value: l.Value})
	}
	traits := stored.Problem.Traits()
	c.Model, c.ModelVersion = traits.Model, uint32(traits.Version)
	return c
}

// Better reports whether a is a better score than b. NaN is worse than any number.
func (c *Condition) Better(a, b float64) bool { return c.Score.Better.Better(a, b) }

// Minimises reports whether lower scores are better.
func (c *Condition) Minimises() bool { return c.Score.Better == record.Lower }

func (c *Condition) keeps(table string) bool {
	return slices.ContainsFunc(c.Tables, func(t search.Table) bool { return t.Name == table && t.Lack == "" })
}
