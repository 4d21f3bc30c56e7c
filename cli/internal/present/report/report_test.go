package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func resolve(t *testing.T, text string) *results.Experiment {
	t.Helper()
	e, err := experiment.Source{Name: "test", Text: []byte(text)}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return results.New(e)
}

func TestGroups(t *testing.T) {
	paper, _ := experiment.PresetFile("static-vs-plastic")
	const reversal = `{name: a, evolution: {task: reversal, network: ctrnn},
		sweep: [{controller: [static], modulated: [false]}, {controller: [plastic], modulated: [false, true]}]}`
	for text, want := range map[string][]string{
		string(paper): {
			"light-switching, hidden=0: Controller static plastic",
			"gradient-grey, hidden=0: Controller static plastic",
			"gradient-grey, hidden=2: Controller static plastic",
		},
		"{name: a, soccer: {}}": {"a: "},
		reversal:                {"reversal: Controller static plastic plastic, modulated"},
		"{name: a, evolution: {}, sweep: {task: [t-maze, looping-maze]}}": {"t-maze: ", "looping-maze: "},
		"{name: a, evolution: {}, sweep: {hidden: [0, 1, 2, 3, 4]}}":      {"light-switching: Hidden 0 1 2 3", "light-switching: Hidden 4"},
		"{name: a, evolution: {}, sweep: {hidden: [0, 1, 2, 3, 4], noise: [0, 1]}}": {
			"light-switching, noise=0: Hidden 0 1 2 3", "light-switching, noise=0: Hidden 4",
			"light-switching, noise=1: Hidden 0 1 2 3", "light-switching, noise=1: Hidden 4",
		},
	} {
		e := resolve(t, text)
		all, _ := e.Match("")
		got := each(groupsOf(e, all), func(g group) string {
			return g.title + ": " + strings.TrimSpace(g.legend+" "+strings.Join(each(g.members, func(m member) string { return m.Label }), " "))
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s\ngot  %q\nwant %q", text, got, want)
		}
	}
}

func TestNeighbouringValuesShareAPanelWhenSomeConditionsAreLeftOut(t *testing.T) {
	e := resolve(t, "{name: a, evolution: {}, sweep: {hidden: [0, 1], noise: [0, 0.1, 0.2, 0.3, 0.4, 0.5]}}")
	got := each(groupsOf(e, []int{2, 3, 4, 5, 7, 8, 9, 10}), func(g group) string {
		return strings.Join(each(g.members, func(m member) string { return m.Label }), " ")
	})
	if want := []string{"0.2 0.3 0.4 0.5", "0.1 0.2 0.3 0.4"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLinesAreThePapers(t *testing.T) {
	nan := math.NaN()
	failed := &broodv1.Generation{Best: nan, Mean: nan, Worst: nan}
	history := [][]results.Replication{{
		evolved([]*broodv1.Generation{{Best: 5, Mean: 3, Worst: 1}, failed, failed, {Best: 9}}),
		evolved([]*broodv1.Generation{{Best: 7, Mean: 4, Worst: 2}, {Best: 8, Mean: 6, Worst: 4}, failed}),
		{}, // it has not begun
	}}
	for direction, want := range map[string][][]float64{
		"maximize": {{7, 8, nan}, {3.5, 6, nan}, {1, 4, nan}},
		"minimize": {{5, 8, nan}, {3.5, 6, nan}, {2, 4, nan}},
	} {
		b := builder{history: history, e: resolve(t, fmt.Sprintf("{name: a, evolution: {evaluator: b, genome: {bits: 1}, direction: %s}}", direction))}
		if diff := cmp.Diff(want, b.envelope(0, func(s results.Series) results.Series { return s }).Lines, cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("best, mean and worst under %s:\n%s", direction, diff)
		}
		bests := figure.Series{Lines: [][]float64{{6, 8, nan}}, Low: []float64{6 - math.Sqrt2, 8, nan}, High: []float64{6 + math.Sqrt2, 8, nan}}
		if diff := cmp.Diff(bests, meanAndDeviation(results.Best, history[0]), cmpopts.EquateNaNs(), cmpopts.EquateApprox(0, 1e-12)); diff != "" {
			t.Errorf("the mean of bests:\n%s", diff)
		}
	}
}

func TestCastes(t *testing.T) {
	if got := castes(soccer.ControlTeam()); got != "3 × gm, 1 × gb" {
		t.Errorf("the control team has the castes %s", got)
	}
	// Balch's Figure 4.
	if diff := cmp.Diff([]float64{0, 0.811, 1, 1.5, 2}, each(partitions(), soccer.Team.Entropy), cmpopts.EquateApprox(0, 1e-3)); diff != "" {
		t.Error(diff)
	}
}

func TestPanelsHaveSafeAndDistinctNames(t *testing.T) {
	var p Page
	names := each([]string{"path ../../a b=1", "Path a, b=1", "path a-b-1"}, func(name string) string { return p.panel(name, figure.Figure{}).Name })
	if want := []string{"path-a-b-1", "path-a-b-1-2", "path-a-b-1-3"}; !slices.Equal(names, want) {
		t.Errorf("%q, want %q", names, want)
	}
}

func evolved(generations []*broodv1.Generation) results.Replication {
	return results.Replication{Rows: each(generations, func(g *broodv1.Generation) *broodv1.Row {
		return &broodv1.Row{Value: &broodv1.Row_Generation{Generation: g}}
	})}
}
