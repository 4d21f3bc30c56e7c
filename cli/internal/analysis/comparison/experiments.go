package comparison

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/search"
)

// A Source is an experiment to compare.
type Source struct {
	*results.Experiment
	History [][]results.Replication
	// Chosen are indices into its Conditions, or nil for all.
	Chosen []int
	// Selected, unless it is empty, has the champions or teams that the caller has chosen already.
	Selected fresh.Selection
	// Label, if it is set, stands for its name, which another source shares.
	Label string
	// Commands, unless it is nil, has the evaluators for its fresh trials, in place of the tester's.
	Commands map[string]string
}

// Options say how experiments are compared. The zero value gives the defaults.
type Options struct {
	// Measure is one of [Keys], or metrics.NAME. By default evolution is compared on fresh scores or, if those cannot
	// be had, on recorded ones; fronts on hypervolume; soccer on share, on entropy and, if they are stored, on fresh games.
	Measure string
	// Length and Evaluations, if positive, cut each replication to that many generations or games, and evaluations.
	// Those that are still on their way there are left out.
	Length      int
	Evaluations uint64
	// Target, if it is set, replaces the conditions' own in the measure [TargetKey], and makes that the default.
	Target   *float64
	AllPairs bool
	// Reference, if it is set, is the corner for the measure hypervolume, and makes that the default.
	Reference *setting.Node
	// Rule chooses the champions. If it is empty, the default for all the conditions applies.
	Rule champion.Rule
	// Tester and Sets give the fresh scores. Stored ones are always reused.
	Tester fresh.Tester
	Sets   []string
}

// Experiments compares the conditions of one or more experiments of one kind, once for each measure.
// Those that play soccer may be of any kinds.
func Experiments(ctx context.Context, sources []Source, o Options) ([]Comparison, error) {
	for _, s := range sources { // All meet the same champions.
		o.Tester.Rivals = append(o.Tester.Rivals, s.Experiment)
	}
	if mixesTeams(sources) {
		return o.compareTeams(ctx, sources)
	}
	if o.Measure == "share" && sources[0].Any(results.HasSelectors) {
		o.Measure = search.MetricPrefix + o.Measure
	}
	if o.Measure == bestFitness.Key && o.Rule != "" && o.Rule != champion.Last {
		o.Measure = bestEver.Key
	}
	if o.Measure == "evaluations" || o.Measure == "" && o.Target != nil {
		o.Measure = TargetKey
	}
	sources, err := o.prepare(ctx, sources)
	if err != nil {
		return nil, err
	}
	// A champion shows only the first of several objectives.
	allFronts := !slices.ContainsFunc(conditionsOf(sources), lacksFront) && !o.asksForTrials() && o.Rule == ""
	if o.Measure == "" && (allFronts || o.Reference != nil) {
		o.Measure = hypervolume.Key
	}
	chosen, err := o.measures(sources)
	if err != nil {
		return nil, usage.Wrap(err)
	}
	o.Rule = o.rule(sources)
	var comparisons []Comparison
	for _, m := range chosen {
		// Unless the user asked for fresh trials, a comparison can do without them.
		optional := m.fresh != nil && o.Measure != freshKey && !o.asksForTrials()
		o := o
		o.Tester.StoredOnly = o.Tester.StoredOnly || optional && m.onlyIfStored
		c, err := o.compare(ctx, sources, m)
		switch {
		case !optional:
		case fresh.Unavailable(err) && m.onlyIfStored:
			continue
		case fresh.Unavailable(err):
			c, err = o.compareRecorded(ctx, sources, m, err)
		case err == nil && m.standIn != nil && !slices.ContainsFunc(c.Conditions, func(s Summary) bool { return len(s.Values) > 0 }):
			c, err = o.compareRecorded(ctx, sources, m, errors.New("the stored tests lack this metric: run brood test again"))
		}
		if err != nil {
			return nil, err
		}
		comparisons = append(comparisons, c)
	}
	return comparisons, nil
}

// compareRecorded compares the recorded values that stand in for a fresh measure, and notes why.
func (o Options) compareRecorded(ctx context.Context, sources []Source, m measure, why error) (Comparison, error) {
	standIn, what := recordedFitness[o.Rule], "Recorded fitness stands"
	if m.standIn != nil {
		standIn, what = *m.standIn, "Recorded values stand"
	}
	c, err := o.compare(ctx, sources, standIn)
	if c.Rule == "" {
		c.Rule, c.Notes = o.Rule, append(c.Notes, o.Rule.Describe(nil))
	}
	c.StandIn = fmt.Sprintf("%s in for fresh scores (%v).", what, why)
	return c, err
}

// prepare checks that the sources can be compared, and returns them with their histories cut.
func (o Options) prepare(ctx context.Context, sources []Source) (cut []Source, _ error) {
	first := sources[0]
	switch {
	case !first.Any(results.HasChampions) && (o.Rule != "" || o.Evaluations > 0 || o.Target != nil):
		return nil, usage.Errorf("--champion, --evaluations and --target apply only to evolution")
	case first.Records().Unordered && o.Length > 0:
		return nil, usage.Errorf("a %s has neither generations nor games in order", first.Kind())
	}
	rows := 0
	for _, s := range sources {
		if s.Kind() != first.Kind() {
			return nil, usage.Errorf("%s (%s) and %s (%s) are of different kinds, and have no measure in common", first.Name, first.Kind(), s.Name, s.Kind())
		}
		s = s.cut(o.Length, o.Evaluations)
		for _, condition := range s.Chosen {
			for _, r := range s.History[condition] {
				rows = max(rows, r.Len())
			}
			if results.HasChampions(s.Conditions[condition]) && strings.HasPrefix(o.Measure, search.MetricPrefix) {
				if err := s.RecoverMetrics(ctx, condition, s.History[condition]); err != nil {
					return nil, err
				}
			}
		}
		cut = append(cut, s)
	}
	switch {
	case o.Evaluations > 0 && rows == 0:
		return nil, usage.Errorf("--evaluations %d leaves nothing to compare: no replication has come so far, or its first generation takes more", o.Evaluations)
	case o.Evaluations == 0 && rows < o.Length:
		return nil, usage.Errorf("no replication has reached generation or game %d; they count from 0", o.Length-1)
	}
	return cut, nil
}

// measures returns those that the options choose.
func (o Options) measures(sources []Source) ([]measure, error) {
	var keys []string
	var chosen []measure
	for _, m := range o.available(sources) {
		if keys = append(keys, m.Key); m.Key == o.Measure || o.Measure == "" && m.byDefault && (m.fresh != nil || !o.asksForTrials()) {
			chosen = append(chosen, m)
		}
	}
	switch {
	case len(chosen) == 0 && o.Measure == TargetKey && sources[0].Any(results.HasChampions):
		return nil, fmt.Errorf("%s has no target to measure the evaluations to: give brood compare one with --target", sources[0].Name)
	case len(chosen) == 0 && o.Measure != "":
		return nil, fmt.Errorf("%s has no measure %s; it has %s", sources[0].Name, words.Printable(o.Measure), words.Printable(strings.Join(keys, ", ")))
	case len(chosen) == 0 || chosen[0].fresh == nil && o.asksForTrials():
		return nil, errors.New("--set and --trials apply only to the fresh scores of evolved champions and learned teams")
	case o.Target != nil && o.Measure != TargetKey:
		return nil, errors.New("--target applies only to the measure " + TargetKey)
	case o.Reference != nil && o.Measure != hypervolume.Key:
		return nil, errors.New("--reference applies only to the measure " + hypervolume.Key)
	}
	return chosen, nil
}

const infeasibleNote = "A replication with no feasible individual has no value, which flatters its condition. The measure feasible counts them all."

func (o Options) compare(ctx context.Context, sources []Source, m measure) (Comparison, error) {
	// Fresh scores have no curve, so they take that of the recorded ones, unless those were against moving opponents.
	if m.isFitness && m.fresh != nil && !slices.ContainsFunc(conditionsOf(sources), results.Coevolves) {
		m.curve, m.Curve = recordedFitness[o.Rule].curve, recordedFitness[o.Rule].Curve
	}
	var samples []Sample
	var notes, cautions []string
	var trials tested
	if m.Key == hypervolume.Key {
		var err error
		if m, notes, err = o.withFronts(ctx, sources); err != nil {
			return Comparison{}, err
		}
	}
	for _, s := range sources {
		earlier := trials
		value, err := trials.values(ctx, s, m, o)
		if err != nil {
			return Comparison{}, err
		}
		champions, scores := trials.champions[len(earlier.champions):], trials.scores[len(earlier.scores):]
		if rule, ok := recordedRules[m.Key]; ok && len(s.Evaluators()) > 0 {
			selected, err := fresh.Tester{StoredOnly: true}.Select(ctx, s.Experiment, s.History, champion.Final(s.Chosen, rule))
			if err != nil {
				return Comparison{}, err
			}
			champions = selected.Champions
		}
		unfinished := !s.Finished() && o.Length == 0 && o.Evaluations == 0
		for _, condition := range s.Chosen {
			sample, err := o.sample(s, condition, m, value)
			if err != nil {
				return Comparison{}, err
			}
			sample.Condition, sample.Traits, sample.Unfinished = condition, traitsOf(s.Conditions[condition]), unfinished
			sample.Find = find(s, condition, m, value, champions, scores)
			if len(sources) > 1 {
				sample.Traits[experimentTrait] = cmp.Or(s.Label, s.Name)
				sample.Label = strings.TrimSuffix(cmp.Or(s.Label, s.Name)+":"+sample.Label, ":default")
			}
			if n := len(sample.Values); n == 0 {
				notes = append(notes, setting.Unescape(sample.Label)+" has no value in any replication.")
			} else if n < s.Replications {
				notes = append(notes, fmt.Sprintf("%s has a value for only %d of %s.",
					setting.Unescape(sample.Label), n, words.Count(s.Replications, "replication")))
			}
			if len(sample.Values) < s.Replications && results.HasConstraints(s.Conditions[condition]) && !slices.Contains(notes, infeasibleNote) {
				notes = append(notes, infeasibleNote)
			}
			samples = append(samples, sample)
		}
		notes = append(notes, s.WhyEmpty(s.Chosen, s.History, m.Key)...)
		if unfinished {
			cautions = append(cautions, s.Name+" is unfinished: each replication counts as far as it has come.")
		}
	}
	m.Description += describeTrials(trials.scores, o.Sets) + o.describeLimits(sources[0].Records().RowName)
	cautions = slices.Concat(cautions, trials.infeasibleNotes(), evaluatorNotes(sources))
	rivalCautions, rivalNotes := m.rivalNotes(sources, trials.scores)
	cautions, notes = append(cautions, rivalCautions...), append(notes, rivalNotes...)
	if m.isFitness && slices.ContainsFunc(conditionsOf(sources), results.HasFront) {
		cautions = append(cautions, "With objectives, the first stands in for the fitness.")
	}
	if len(samples) == 1 {
		notes = append(notes, "There is only one condition, so nothing is tested. Sweep a key, or give brood compare several experiments.")
	}
	c := Compare(m.Measure, samples, o.AllPairs)
	if len(trials.champions) > 0 {
		c.Rule, notes = o.Rule, append(notes, o.Rule.Describe(trials.champions))
	}
	if m.Key != TargetKey && !m.ofAnyTeam && o.Evaluations == 0 && len(c.Pairs) > 0 {
		cautions = append(cautions, unequalEffort(sources)...)
	}
	if m.isFitness && len(c.Pairs) > 0 && slices.Contains(Aims(sources), TargetKey) {
		cautions = append(cautions, "A replication stops at its target, so a difference in fitness beyond the target means little.")
	}
	c.Cautions, c.Notes = append(c.Cautions, cautions...), append(c.Notes, notes...)
	return c, nil
}

// describeLimits returns what a measure's description must say of the options.
func (o Options) describeLimits(step string) (text string) {
	if o.Target != nil {
		text += fmt.Sprintf(", with the target at %v", *o.Target)
	}
	if o.Length > 0 {
		text += fmt.Sprintf(", with the run cut after %s %d", step, o.Length-1)
	}
	if o.Evaluations > 0 {
		text += ", within " + words.Count(o.Evaluations, "evaluation")
	}
	return text
}

// cut returns s with its conditions listed, and with its histories cut to any limit that is positive.
func (s Source) cut(length int, evaluations uint64) Source {
	if s.Chosen == nil {
		s.Chosen, _ = s.Match() // no label matches all
	}
	if length <= 0 && evaluations == 0 {
		return s
	}
	whole := s.History
	s.History = make([][]results.Replication, len(whole))
	for condition, replications := range whole {
		for _, r := range replications {
			s.History[condition] = append(s.History[condition], r.Cut(length, evaluations))
		}
	}
	return s
}

func (o Options) sample(s Source, condition int, m measure, value valueOf) (_ Sample, err error) {
	if m.Key == TargetKey {
		return o.targetSample(s, condition), nil
	}
	c := s.Conditions[condition]
	sample := Sample{Label: c.Label, Better: m.better}
	if len(o.Sets) > 0 {
		if c, err = fresh.Vary(c, o.Sets); err != nil {
			return sample, err
		}
	}
	sample.Scale = m.scale(c)
	if sample.Group, sample.Rivals = c.Group, m.rivalsOf(s, c); m.isFitness {
		sample.Better = c.Score.Better
	} else if metric, ok := strings.CutPrefix(m.Key, search.MetricPrefix); ok && results.HasChampions(c) {
		sample.Better = directionOf(c, metric)
	}
	var counted []results.Replication
	for replication, r := range s.History[condition] {
		if r.Len() == 0 {
			continue
		}
		if v := value(condition, replication); !math.IsNaN(v) && !math.IsInf(v, 0) {
			sample.Values, counted = append(sample.Values, v), append(counted, r)
		} else {
			sample.Lost++
		}
	}
	sample.Curve = fillGaps(m.series(s.Conditions[condition]).Across(counted, stats.Mean))
	return sample, nil
}

// fillGaps replaces NaN with the value before it or, at the start of the curve, with the first value.
func fillGaps(curve []float64) []float64 {
	first := slices.IndexFunc(curve, func(y float64) bool { return !math.IsNaN(y) })
	if first < 0 {
		return nil
	}
	previous := curve[first]
	for i, y := range curve {
		if !math.IsNaN(y) {
			previous = y
		}
		curve[i] = previous
	}
	return curve
}
