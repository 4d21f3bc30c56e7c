package comparison

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/record"
)

// TargetKey is the measure of the evaluations that it takes to reach a target.
const TargetKey = "evaluations_to_target"

// targetSample returns the runs of a condition's replications to its own target, or to that of the options.
func (o Options) targetSample(s Source, condition int) Sample {
	c := s.Conditions[condition]
	sample := Sample{Label: c.Label, Scale: measure{}.scale(c), Better: record.Lower}
	target := cmp.Or(o.Target, c.Target)
	if target == nil {
		return sample
	}
	sample.Task += fmt.Sprint(" to ", *target)
	sample.Runs = c.RunsTo(*target, s.History[condition])
	for _, run := range sample.Runs {
		sample.Values = append(sample.Values, run.Time)
	}
	return sample
}

// unequalEffort returns a note if the conditions' results cost clearly different numbers of evaluations.
func unequalEffort(sources []Source) []string {
	var efforts []float64
	for _, s := range sources {
		for _, condition := range s.Chosen {
			if effort := results.MeanEvaluations(s.History[condition]); effort > 0 {
				efforts = append(efforts, effort)
			}
		}
	}
	if len(efforts) == 0 || slices.Max(efforts) <= 1.1*slices.Min(efforts) {
		return nil
	}
	return []string{fmt.Sprintf("The conditions took from %s to %s evaluations a replication. To judge all at one budget, use `brood compare --evaluations N`.",
		words.Whole(slices.Min(efforts)), words.Whole(slices.Max(efforts)))}
}
