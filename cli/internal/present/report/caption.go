package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/words"
)

// A meaning says what the marks of one series stand for.
type meaning struct{ series, marks string }

// explain says each meaning once. Where the series differ, it names those to which each belongs.
func explain(meanings []meaning) string {
	alike := results.GroupBy(meanings, func(m meaning) string { return m.marks })
	if len(alike) == 1 {
		return meanings[0].marks
	}
	return strings.Join(each(alike, func(same []meaning) string {
		return strings.Join(each(same, func(m meaning) string { return m.series }), " and ") + ": " + same[0].marks
	}), " ")
}

// replicationsCaption says on how many replications the figure rests.
func (f *paperFigure) replicationsCaption() (caption string) {
	if !f.e.Finished() {
		caption = "The experiment is unfinished. "
	}
	planned := words.Count(f.e.Replications, "replication")
	least, most := slices.Min(f.counts), slices.Max(f.counts)
	switch least {
	case f.e.Replications:
		return caption + "Each condition has " + planned + "."
	case most:
		return caption + fmt.Sprintf("Each condition shows %s of its %s.", words.Digits(most), planned)
	}
	return caption + fmt.Sprintf("Each condition shows from %s to %s of its %s.", words.Digits(least), words.Digits(most), planned)
}
