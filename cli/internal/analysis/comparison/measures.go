package comparison

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/chamber"
	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
)

// A measure reads a value and a curve from a replication that has begun.
type measure struct {
	Measure
	// needs is what some of the compared conditions must have.
	needs results.Need
	// better is ignored for fitness, which follows each condition's direction.
	better               record.Direction
	isFitness, byDefault bool
	// onlyIfStored keeps a default measure out unless `brood test` has stored its scores.
	onlyIfStored bool
	// universal says that its values are on one scale, whatever the task and the opponent.
	universal bool
	// ofAnyTeam says that they are on one scale for all soccer teams that have the same opponent.
	ofAnyTeam bool
	// curve may be nil.
	curve func(*results.Condition, results.Replication) []float64
	// The value is the end of the curve, unless one of these is set. ofChampion reads the curve at the champion's generation.
	value      func(results.Replication) float64
	fresh      func(fresh.Score) float64
	ofChampion bool
	// ofChampions gives the values by condition and replication.
	ofChampions func(context.Context, *results.Experiment, []champion.Champion) (map[[2]int]float64, error)
	// known, if it is not nil, has the values by replication.
	known map[*results.Condition][]float64
	// standIn replaces a fresh measure whose trials cannot be run.
	standIn *measure
}

// measures are those that are more than the last value of a series. Each series and metric is a measure too.
var measures = []measure{
	{
		Measure: Measure{Key: freshKey, Name: "fresh fitness", Description: "the mean score of each replication's champion"},
		needs:   results.HasChampions, isFitness: true, byDefault: true, fresh: fresh.Score.GetFitness,
	},
	bestFitness,
	bestEver,
	hypervolume,
	{
		Measure: Measure{
			Key: "mean", Name: "mean fitness", Curve: "the mean fitness of each generation",
			Description: "the mean score of each replication's last population",
		},
		needs: results.HasChampions, isFitness: true, curve: curveOf("mean"),
	},
	{
		Measure: Measure{
			Key: TargetKey, Name: "evaluations to the target",
			Description: "counted to the end of the generation that reached it",
		},
		needs: results.HasTarget, better: record.Lower,
	},
	{
		Measure: Measure{
			Key: "hierarchic_entropy", Name: "hierarchic social entropy",
			Description: fmt.Sprintf("that of each replication's champion team in the evaluation chamber, over %d fresh epochs", chamber.TeamEpochs),
		},
		needs: results.HasEvolvedTeams, ofChampions: teamEntropies, universal: true, // motor outputs have one range in every world
	},
	{
		Measure: describe(search.ShareColumn, fmt.Sprintf("what each team took in its last games, up to %d", results.RecentGames)),
		needs:   results.HasGames, better: record.Higher, byDefault: true, curve: curveOf("share"), value: results.Replication.RecentShare,
	},
	{
		Measure: describe(search.EntropyColumn, "that of each team's final policies, in bits"),
		needs:   results.HasGames, byDefault: true, curve: curveOf("entropy"), universal: true,
	},
	{
		Measure: Measure{
			Key: freshKey, Name: "fresh share of points", Curve: search.ShareColumn.Meaning, Unit: record.Percent,
			Description: "what each final team took with its policies fixed",
		},
		needs: results.HasGames, better: record.Higher, byDefault: true, onlyIfStored: true,
		fresh: fresh.Score.GetFitness, curve: curveOf("share"),
	},
	{
		Measure: Measure{
			Key: "share", Name: "share of points", Unit: record.Percent,
			Description: "the mean over the teams of each replication",
		},
		needs: results.HasStandings, better: record.Higher, byDefault: true,
		value: func(r results.Replication) float64 { return results.Rank(r).MeanShare() },
	},
}

var (
	bestFitness = measure{
		Measure: Measure{
			Key: "best", Name: "best fitness", Curve: "the best recorded fitness of each generation",
			Description: "the best recorded score in each replication's last generation, which luck inflates if trials are noisy",
		},
		needs: results.HasChampions, isFitness: true, curve: curveOf("best"),
	}
	bestEver = measure{
		Measure: Measure{
			Key: "best_ever", Name: "best-ever fitness", Curve: "the best fitness recorded so far",
			Description: "the best recorded score in each replication's whole run, which luck inflates if trials are noisy",
		},
		needs: results.HasChampions, isFitness: true, curve: (*results.Condition).BestEver,
	}
)

// Keys names the measures that are neither a series nor a metric.
func Keys() (keys []string) {
	for _, m := range measures {
		if !slices.Contains(keys, m.Key) && m.Key != hypervolume.Key {
			keys = append(keys, m.Key)
		}
	}
	return keys
}

func describe(c record.Column, description string) Measure {
	return Measure{c.Name, c.Words(), description, c.Meaning, c.Unit}
}

func curveOf(column string) func(*results.Condition, results.Replication) []float64 {
	return func(c *results.Condition, r results.Replication) []float64 { return results.Of(c.Column(column))(r) }
}

// series returns the measure's curve in a condition.
func (m measure) series(c *results.Condition) results.Series {
	return func(r results.Replication) []float64 {
		if m.curve == nil {
			return nil
		}
		return m.curve(c, r)
	}
}

// scale returns what a condition's values are earned on.
func (m measure) scale(c *results.Condition) (s Scale) {
	switch {
	case m.universal && m.ofChampions != nil && results.HasSelectors(c): // Balch's differences are not those of motors
		return Scale{Task: c.Task}
	case m.universal:
		return s
	case m.ofAnyTeam:
		return Scale{Opponent: c.Opponent()}
	}
	settings := c.Column(m.Key).Scale + c.Score.Title
	if c.Evaluator != nil {
		settings += fmt.Sprint(c.Score.Better)
	}
	if m.Key == hypervolume.Key && results.HasFront(c) { // They are all measured from one corner.
		settings = c.ObjectivesKey()
	}
	if s.Task = c.Task + settings; c.Evaluator != nil {
		s.Task += string(setting.Canonical(c.Evaluator.Parameters))
	}
	if results.PlaysSoccer(c) {
		s.Opponent = c.Opponent()
	}
	return s
}

// metricMeasure is the mean of a metric over the champions' fresh trials or, without those, what was recorded of it.
func metricMeasure(c search.Column) measure {
	curve := func(_ *results.Condition, r results.Replication) []float64 { return results.Of(c)(r) }
	return measure{
		Measure: describe(c.Column, "the mean for each replication's champion"), curve: curve,
		fresh:   func(s fresh.Score) float64 { return s.Figure(c.Name) },
		standIn: &measure{Measure: describe(c.Column, "as it was recorded for each replication's champion"), curve: curve, ofChampion: true},
	}
}

// directionOf returns which way a metric is better, if it is an objective or a soccer team's share of the points.
func directionOf(c *results.Condition, metric string) record.Direction {
	if metric == "share" && results.HasSelectors(c) {
		return record.Higher
	}
	for _, o := range c.Optimizer.Objectives {
		if o.Name == metric && o.Direction == evolve.Minimize {
			return record.Lower
		} else if o.Name == metric {
			return record.Higher
		}
	}
	return record.Neither
}

// available returns all the measures that the sources have.
func (o Options) available(sources []Source) (all []measure) {
	var conditions []*results.Condition
	var histories [][]results.Replication
	for _, s := range sources {
		for _, i := range s.Chosen {
			conditions, histories = append(conditions, s.Conditions[i]), append(histories, s.History[i])
		}
	}
	for _, m := range measures {
		if slices.ContainsFunc(conditions, m.needs) || m.Key == TargetKey && o.Target != nil {
			all = append(all, m)
		}
	}
	for _, c := range results.SeriesOf(conditions) {
		if c.Name == hypervolume.Key {
			continue
		}
		description := c.Meaning + ", in each replication's last " + conditions[0].RowName
		all = append(all, measure{Measure: describe(c.Column, description), better: c.Better, curve: curveOf(c.Name)})
	}
	metrics := results.Metrics(histories...)
	name, isMetric := strings.CutPrefix(o.Measure, search.MetricPrefix)
	recorded := slices.ContainsFunc(metrics, func(c search.Column) bool { return c.Name == o.Measure })
	if isMetric && !recorded && o.asksForTrials() && slices.ContainsFunc(conditions, results.HasChampions) {
		metrics = append(metrics, results.Metric(name)) // changed settings may bring it
	}
	for _, c := range metrics {
		all = append(all, metricMeasure(c))
	}
	return all
}

// Aims returns the keys of the measures, other than the score, that some of the chosen conditions strive for:
// a target, or a series that says which way is better.
func Aims(sources []Source) (keys []string) {
	for _, m := range (Options{}).available(sources) {
		if m.better != record.Neither && !m.byDefault {
			keys = append(keys, m.Key)
		}
	}
	return keys
}

// teamEntropies returns the entropy of each champion that is a team, or a lone robot.
func teamEntropies(ctx context.Context, e *results.Experiment, champions []champion.Champion) (map[[2]int]float64, error) {
	champions = slices.DeleteFunc(slices.Clone(champions), func(c champion.Champion) bool {
		return e.Conditions[c.Condition].Evaluator != nil
	})
	teams, err := chamber.MeasureTeams(ctx, e, champions, chamber.TeamOptions{})
	entropies := map[[2]int]float64{}
	for i, t := range teams {
		entropies[[2]int{champions[i].Condition, champions[i].Replication}] = t.Hierarchic
	}
	return entropies, err
}
