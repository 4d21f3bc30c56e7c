package comparison

import (
	"slices"
	"strings"
	"testing"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/probe"
)

func TestAComparisonSaysWhenTheEvaluatorsVersionsDiffer(t *testing.T) {
	runs := []results.Replication{run(1), run(2)}
	sources := slices.Concat(
		source(t, "{name: a, evolution: {evaluator: e, genome: {bits: 1}}}", runs),
		source(t, "{name: b, evolution: {evaluator: e, genome: {bits: 1}}}", runs))
	sources[0].EvaluatorVersions = map[string]string{"e": "1"}
	sources[1].Status.Warnings = []string{probe.NoisyMark("e")}
	for version, want := range map[string]string{"1": "", "2": `a has "1", b has "2"`, "": `a has "1", b has none`} {
		sources[1].EvaluatorVersions = map[string]string{"e": version}
		notes := strings.Join(compared(t, sources, Options{Measure: "best"}).Cautions, "\n")
		if strings.Contains(notes, "versions") != (want != "") || !strings.Contains(notes, want) || !strings.Contains(notes, "b is not reproducible") {
			t.Errorf("with version %q the notes are:\n%s", version, notes)
		}
	}
}
