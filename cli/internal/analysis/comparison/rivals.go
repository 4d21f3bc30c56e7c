package comparison

import (
	"slices"

	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
)

// This file holds what a comparison must mind under coevolution, where a score depends on whom it was earned against.

// rivalsOf returns Scale.Rivals for a measure of a condition. Whatever was recorded was earned against opponents that
// no other condition met.
func (m measure) rivalsOf(s Source, c *results.Condition) string {
	switch {
	case !results.Coevolves(c) || m.universal:
		return ""
	case m.fresh != nil:
		return c.RivalRole
	case m.isFitness || m.ofChampion:
		return s.Label + s.Name + c.Label
	}
	return ""
}

// withSameRivals leaves out the pairs of two groups and, unless allPairs is set, those that met other champions.
func (c *Comparison) withSameRivals(pairs []Pair, allPairs bool) []Pair {
	pairs = slices.DeleteFunc(pairs, func(p Pair) bool { return c.Conditions[p.First].Group != c.Conditions[p.Second].Group })
	otherRivals := func(p Pair) bool { return c.Conditions[p.First].Rivals != c.Conditions[p.Second].Rivals }
	switch {
	case !slices.ContainsFunc(pairs, otherRivals):
	case allPairs:
		c.Cautions = append(c.Cautions, "Some pairs met different opponents, so a higher score does not mean a better champion.")
	default:
		c.Notes = append(c.Notes, "Conditions that met different opponents are not tested against each other. "+
			"Fresh trials have the same ones wherever the other side has the same world, body and network.")
		return slices.DeleteFunc(pairs, otherRivals)
	}
	return pairs
}

// rivalNotes returns what must be said of a measure if some of the conditions coevolve.
func (m measure) rivalNotes(sources []Source, scores []fresh.Score) (cautions, notes []string) {
	switch {
	case slices.ContainsFunc(scores, func(s fresh.Score) bool { return s.GetRivals() != nil }):
		if sources[0].Replications == 1 {
			return []string{fresh.DescribeRivals(sources[0].Experiment)}, nil
		}
		return nil, []string{fresh.DescribeRivals(sources[0].Experiment), results.MovingFitness}
	case m.fresh == nil && (m.isFitness || m.ofChampion) && slices.ContainsFunc(conditionsOf(sources), results.Coevolves):
		return []string{results.MovingFitness}, nil
	}
	return nil, nil
}
