package report

import (
	"cmp"
	"strings"
	"testing"

	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/results/resultstest"
	"github.com/brood/brood/cli/internal/present/figure"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// builderOf has read all the conditions of a store.
func builderOf(t *testing.T, s *resultstest.Store) *builder {
	t.Helper()
	e, b := s.Open(), &builder{Page: new(Page)}
	all, _ := e.Match()
	if err := b.read(t.Context(), e, all); err != nil {
		t.Fatal(err)
	}
	return b
}

func body(t *testing.T, p *Page) string {
	t.Helper()
	html, err := p.Body()
	if err != nil {
		t.Fatal(err)
	}
	return string(html)
}

func TestAFlatBatteryGetsNoLogarithmicAxis(t *testing.T) {
	const battery, log = "metrics.battery", "log scale"
	levels := []float64{6.7e-7, 0.25, 0.5}
	for keys, wantLog := range map[string]bool{"task: homing, measures: [battery]": false, evaluator: true} {
		s := resultstest.New(t, "{name: a, replications: 1, evolution: {"+keys+"}}")
		for i, g := range s.Evolve(0, 0, 1, 2, 3) {
			g.ChampionMetrics = []*broodv1.Metric{{Name: "battery", Value: levels[i]}}
		}
		b := builderOf(t, s)
		if err := b.series(t.Context(), b.shown); err != nil {
			t.Fatal(err)
		}
		b.samples(comparison.Comparison{
			Measure:    comparison.Measure{Key: battery},
			Conditions: []comparison.Summary{{Sample: comparison.Sample{Values: levels}}},
			Rankings:   []comparison.Ranking{{Places: []comparison.Place{{}}}},
		})
		if len(b.panels) != 2 {
			t.Fatalf("%s: %d panels, want a curve and a comparison", keys, len(b.panels))
		}
		for _, p := range b.panels {
			if got := strings.Contains(p.Text(), log); got != wantLog {
				t.Errorf("%s: the panel %s says %q", keys, p.Name, p.Text())
			}
		}
		for scale, want := range map[string]bool{"": wantLog, figure.Log: true} {
			drawn, _, err := Figure(t.Context(), s.Open(), FigureOptions{Conditions: b.shown, Series: []string{battery}, Scale: scale})
			if err != nil || strings.Contains(drawn.Text(), log) != want {
				t.Errorf("%s: a figure with the scale %q says %q: %v", keys, scale, drawn.Text(), err)
			}
		}
	}
}

func TestAReportWarnsOnceOfAMovingFitness(t *testing.T) {
	s := resultstest.New(t, "{name: a, replications: 1, evolution: {task: pursuit, groups: {predator: {}, prey: {}}}}")
	s.Evolve(0, 0, 1)[0].Group = "predator"
	warning := []string{results.MovingFitness}
	for _, c := range []struct {
		comparison comparison.Comparison
		want       int // beside the answer, which shows the cautions
	}{{comparison.Comparison{Notes: warning}, 1}, {comparison.Comparison{Cautions: warning}, 0}} {
		b := builderOf(t, s)
		b.Comparisons = []comparison.Comparison{c.comparison}
		if err := cmp.Or(b.comparison(t.Context(), b.shown), b.fitness(t.Context(), b.shown)); err != nil {
			t.Fatal(err)
		}
		before, curves, _ := strings.Cut(body(t, b.Page), "Fitness</h2>")
		if got := strings.Count(curves, results.MovingFitness); got != c.want || strings.Contains(before, results.MovingFitness) {
			t.Errorf("the curves have %d warnings, want %d, and the comparison none:\n%s", got, c.want, before)
		}
	}
}

func TestASeriesOfZerosGetsASentenceAndNoPanels(t *testing.T) {
	s := resultstest.New(t, "{name: a, replications: 3, evolution: {"+evaluator+"}}")
	for replication := range 3 {
		s.Evolve(0, replication, 1)[0].ChampionMetrics = []*broodv1.Metric{{Name: "falls"}, {Name: "rare", Value: float64(replication / 2)}}
	}
	b := builderOf(t, s)
	if err := b.series(t.Context(), b.shown); err != nil {
		t.Fatal(err)
	}
	says(t, b.Page, "falls: 0 in every generation")
	if len(b.panels) != 1 || !strings.Contains(b.panels[0].Name, "rare") {
		t.Errorf("the panels are %v", each(b.panels, func(p *panel) string { return p.Name }))
	}
}

func TestACaptionNamesNoBarThatIsNotDrawn(t *testing.T) {
	s := resultstest.New(t, "{name: a, replications: 3, evolution: {"+evaluator+"}}")
	for replication, want := range []string{"An interval needs 3", "An interval needs 3", "the mark and the bar"} {
		s.Evolve(0, replication, float64(replication))
		if !strings.Contains(body(t, reportOn(t, s)), want) {
			t.Errorf("with %d replications no caption says %q", replication+1, want)
		}
	}
}

func TestTheLivePageNamesItsOwnWayToFurtherMetrics(t *testing.T) {
	s := resultstest.New(t, "{name: a, replications: 1, evolution: {"+evaluator+"}}")
	g := s.Evolve(0, 0, 1)[0]
	for _, name := range strings.Fields("a b c d e f g") {
		g.ChampionMetrics = append(g.ChampionMetrics, &broodv1.Metric{Name: name, Value: 1})
	}
	says(t, reportOn(t, s), "6 of 7 metrics. `brood report a --measure")
	live, err := NewView(t.Context(), s.Open(), Curves, Options{Conditions: []int{0}})
	if err != nil {
		t.Fatal(err)
	}
	says(t, live, "6 of 7 metrics. The Figure tab")
}
