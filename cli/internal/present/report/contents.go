package report

import (
	"context"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/analysis/results"
)

// A View is some sections of a report, which the live page shows by themselves.
type View int

// The views. Whole is the report itself, which has the sections of all.
const (
	Whole View = iota
	Comparison
	Curves
	Archives
	Fronts
	Replays
)

// A part adds sections about those of the shown conditions that have what it needs, if there are any.
type part struct {
	needs results.Need
	view  View
	add   func(b *builder, ctx context.Context, conditions []int) error
}

// contents lists the parts of the report and of the live page. It begins with the answer to the experiment's question.
var contents = []part{
	{always, Comparison, (*builder).answer},
	{results.HasStandings, Curves, (*builder).standings},
	{always, Comparison, (*builder).comparison},
	{results.Coevolves, Comparison, (*builder).tournament},
	{results.HasFront, Fronts, (*builder).fronts},
	{hasReversals, Whole, (*builder).choices},
	{results.HasChampions, Curves, (*builder).fitness},
	{results.HasGames, Curves, (*builder).learning},
	{measuresEndings, Whole, (*builder).endings},
	{results.HasArchive, Archives, (*builder).archives},
	{always, Curves, (*builder).series},
	{results.HasSubjects, Whole, (*builder).transfer},
	{func(c *results.Condition) bool { return results.HasRobots(c) && !results.HasGroups(c) }, Replays, (*builder).behaviour},
	{results.HasGroups, Replays, (*builder).groupGames},
	{results.HasSelectors, Replays, (*builder).evolvedGames},
	{results.HasEvolvedTeams, Whole, (*builder).teams},
	{hasLoneRobots, Whole, (*builder).diversity},
	{results.HasGames, Curves, (*builder).learnedTeams},
	{results.HasPolicies, Replays, (*builder).societies},
}

func always(*results.Condition) bool { return true }

func hasLoneRobots(c *results.Condition) bool { return results.HasRobots(c) && !results.HasTeams(c) }

// hasReversals needs a single world, since the section pools all of a champion's epochs.
func hasReversals(c *results.Condition) bool {
	return results.HasRobots(c) && !results.HasGroups(c) && len(c.Arena.Worlds()) == 1 && replay.Reverses(c.Arena.World)
}

func measuresEndings(c *results.Condition) bool {
	return results.HasRobots(c) && slices.Contains(c.Arena.Measures, "final_x") && slices.Contains(c.Arena.Measures, "final_y")
}

func (v View) has(p part) bool { return v == Whole || v == p.view }

// Suits reports whether an experiment has anything to show in the view.
func (v View) Suits(e *results.Experiment) bool {
	return slices.ContainsFunc(contents, func(p part) bool { return v.has(p) && e.Any(p.needs) })
}

// addContents adds the parts of the builder's view.
func (b *builder) addContents(ctx context.Context) error {
	for _, p := range contents {
		if conditions := b.e.Where(b.shown, p.needs); b.view.has(p) && len(conditions) > 0 {
			if err := p.add(b, ctx, conditions); err != nil {
				return err
			}
		}
	}
	return nil
}
