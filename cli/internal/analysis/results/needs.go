package results

import (
	"fmt"
	"slices"
)

// A Need is something that only some conditions have. Sections, measures and commands ask for those, and so suit
// any search and any problem that has them.
type Need func(*Condition) bool

// HasSubjects reports whether a search finds something that can be tested on fresh trials.
func HasSubjects(c *Condition) bool { return c.Subject != "" }

// HasChampions reports whether the history has generations of genomes, and counts their evaluations.
func HasChampions(c *Condition) bool { return c.keeps("champions") }

// HasGames reports whether the history has the games of a team that learns.
func HasGames(c *Condition) bool { return c.keeps("games") }

// HasStandings reports whether the history has the results of fixed teams.
func HasStandings(c *Condition) bool { return c.keeps("teams") }

// HasArchive reports whether a search keeps an archive.
func HasArchive(c *Condition) bool { return c.keeps("archive") }

// HasGrid reports whether it keeps an archive of cells.
func HasGrid(c *Condition) bool { return HasArchive(c) && c.Optimizer.Grid() != nil }

// HasTarget reports whether a replication ends at a fitness.
func HasTarget(c *Condition) bool { return c.Target != nil }

// HasRobots reports whether trials take place in the arena.
func HasRobots(c *Condition) bool { return c.Arena != nil }

// HasTeams reports whether a genome drives several robots there.
func HasTeams(c *Condition) bool { return HasRobots(c) && c.Robot.RobotCount() > 1 }

// PlaysSoccer reports whether trials are games of soccer.
func PlaysSoccer(c *Condition) bool { return c.Rules != nil }

// HasSelectors reports whether networks play those games.
func HasSelectors(c *Condition) bool { return c.Selectors != nil }

// HasPolicies reports whether teams of policies play them.
func HasPolicies(c *Condition) bool { return PlaysSoccer(c) && !HasSelectors(c) }

// HasEvolvedTeams reports whether a genome is a team, in the arena or at soccer.
func HasEvolvedTeams(c *Condition) bool { return HasTeams(c) || HasSelectors(c) }

// HasReplay reports whether this program can play a trial again.
func HasReplay(c *Condition) bool { return c.Model != "" }

// Any reports whether some condition meets a need.
func (e *Experiment) Any(need Need) bool { return slices.ContainsFunc(e.Conditions, need) }

// Where returns those of some conditions that meet a need.
func (e *Experiment) Where(conditions []int, need Need) []int {
	return slices.DeleteFunc(slices.Clone(conditions), func(i int) bool { return !need(e.Conditions[i]) })
}

// Evaluators returns the names of the external evaluators, sorted.
func (e *Experiment) Evaluators() []string {
	names := []string{}
	for _, c := range e.Conditions {
		if c.Evaluator != nil {
			names = append(names, c.Evaluator.Evaluator)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Optimizers returns the names under which its user offers optimisers of their own, sorted.
func (e *Experiment) Optimizers() []string {
	names := []string{}
	for _, c := range e.Conditions {
		if HasOwnOptimizer(c) {
			names = append(names, c.Optimizer.Own())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HasOwnOptimizer says that a user's own optimiser decides its generations, and their sizes.
func HasOwnOptimizer(c *Condition) bool { return c.Optimizer != nil && c.Optimizer.Own() != "" }

// Simulated returns a condition that has a built-in model, or nil.
func (e *Experiment) Simulated() *Condition {
	if i := slices.IndexFunc(e.Conditions, HasReplay); i >= 0 {
		return e.Conditions[i]
	}
	return nil
}

// CheckModel refuses an experiment that this program's model would run differently.
func (e *Experiment) CheckModel() error {
	c, version := e.Simulated(), e.Status.GetModelVersion()
	if c == nil || version == 0 || version == c.ModelVersion {
		return nil
	}
	verb := "was played"
	if HasChampions(c) {
		verb = "evolved"
	}
	return fmt.Errorf("%s %s under version %d of the %s model, and this brood has version %d: use the brood that ran it",
		e.Name, verb, version, c.Model, c.ModelVersion)
}
