package comparison

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
)

// freshShare is the one measure that evolved teams, learned ones and those of a census have in common.
var freshShare = measure{
	Measure: Measure{
		Key: freshKey, Name: "fresh share of points", Unit: record.Percent,
		Description: "what each replication's champion, final team or best team of a census took",
	},
	better: record.Higher, fresh: fresh.Score.Share, ofAnyTeam: true,
}

// mixesTeams reports whether the sources all play soccer, and are of several kinds.
func mixesTeams(sources []Source) bool {
	var kinds []string
	for _, s := range sources {
		if chosen := s.cut(0, 0).Chosen; len(s.Where(chosen, results.PlaysSoccer)) < len(chosen) {
			return false
		}
		kinds = append(kinds, string(s.Kind()))
	}
	return len(slices.Compact(kinds)) > 1
}

// compareTeams compares soccer teams of several kinds on fresh games.
func (o Options) compareTeams(ctx context.Context, sources []Source) ([]Comparison, error) {
	switch {
	case !slices.Contains([]string{"", freshKey, "share", search.MetricPrefix + "share"}, o.Measure):
		return nil, usage.Errorf("soccer teams of different kinds have only the measure %s, their share of the points in fresh games", freshKey)
	case o.Length > 0 || o.Evaluations > 0 || o.Target != nil || o.Reference != nil:
		return nil, usage.Errorf("--generation, --game, --evaluations, --target and --reference apply only to experiments of one kind")
	}
	sources, o.Sets = slices.Clone(sources), slices.Clone(o.Sets)
	for i, set := range o.Sets {
		o.Sets[i] = strings.TrimPrefix(strings.TrimPrefix(set, "evolution."), "soccer.") // all kinds take a rule by its bare name
	}
	var evolved []Source
	for i := range sources {
		s := &sources[i]
		if *s = s.cut(0, 0); s.Any(results.HasStandings) {
			s.Selected = bestOfCensus(*s)
		} else if s.Any(results.HasChampions) {
			evolved = append(evolved, *s)
		}
	}
	o.Rule = o.rule(evolved)
	c, err := o.compare(ctx, sources, freshShare)
	if err != nil {
		return nil, err
	}
	cautions, err := differingRules(conditionsOf(sources), o.Sets)
	c.Cautions = append(c.Cautions, cautions...)
	return []Comparison{c}, err
}

// bestOfCensus selects each replication's team with the greatest goal difference.
func bestOfCensus(s Source) fresh.Selection {
	subjects := []fresh.Subject{}
	for _, condition := range s.Chosen {
		for replication, r := range s.History[condition] {
			if ranked := results.Rank(r); len(ranked) > 0 {
				subjects = append(subjects, fresh.Subject{Condition: condition, Replication: replication, Team: ranked[0].Team})
			}
		}
	}
	return fresh.Selection{Subjects: subjects}
}

// differingRules says so if the conditions do not all play one game.
func differingRules(conditions []*results.Condition, sets []string) ([]string, error) {
	var first *results.Condition
	for _, c := range conditions {
		c, err := fresh.Vary(c, sets)
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = c
		} else if *c.Rules != *first.Rules || c.Opponent() != first.Opponent() {
			return []string{fmt.Sprintf("These teams do not all play under the same rules and opponent. To make them, add keys as in --set 'opponent=%s'.",
				first.Rules.Opponent)}, nil
		}
	}
	return nil, nil
}
