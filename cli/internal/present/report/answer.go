package report

import (
	"context"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/present/summary"
)

// answer ranks all the conditions, and leaves the best of them, with their champions or teams, to the sections that follow.
func (b *builder) answer(ctx context.Context, conditions []int) error {
	b.section("Answer")
	source := comparison.Source{Experiment: b.e, History: b.history, Chosen: conditions}
	survey, err := comparison.NewSurvey(ctx, source, b.rule, b.measures...)
	if err != nil {
		return err
	}
	b.selected, b.tester, b.Comparisons = survey.Selected, survey.Tester, survey.Comparisons
	b.add(block{Answer: new(summary.NewAnswer(b.Comparisons))})
	if len(conditions) <= MaxConditions {
		return nil
	}

	first := b.Comparisons[0]
	best := each(first.Best(MaxConditions), func(i int) int { return first.Conditions[i].Condition })
	b.show(slices.Compact(slices.Sorted(slices.Values(best))))
	b.selected.Subjects = b.subjects(b.shown...)
	b.selected.Champions = slices.DeleteFunc(slices.Clone(b.selected.Champions), func(c champion.Champion) bool {
		return !slices.Contains(b.shown, c.Condition)
	})
	chooser := "`brood report " + b.e.Name + " --condition`"
	if b.view != Whole {
		chooser = "the field above"
	}
	b.note("The figures below show the best %d of %d conditions. Choose others with %s.", len(b.shown), len(conditions), chooser)
	return nil
}

// subjects returns the final champions or teams of some conditions.
func (b *builder) subjects(conditions ...int) []fresh.Subject {
	return slices.DeleteFunc(slices.Clone(b.selected.Subjects), func(s fresh.Subject) bool { return !slices.Contains(conditions, s.Condition) })
}
