package report

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/brood/brood/cli/internal/analysis/results/resultstest"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/table"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const (
	evaluator = "evaluator: e, genome: {bits: 8}"
	elites    = evaluator + ", optimizer: map-elites, descriptor: [x], archive: {cells: [4], ranges: [[0, 1]]}"
)

func reportOn(t *testing.T, s *resultstest.Store) *Page {
	t.Helper()
	e := s.Open()
	all, _ := e.Match()
	p, err := New(t.Context(), e, Options{Conditions: all})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func titles(p *Page) string {
	return strings.Join(each(p.Sections, func(s *section) string { return s.Title }), ", ")
}

// says checks a page's warnings, prose and tables, whose cells are set apart by bars.
func says(t *testing.T, p *Page, wanted ...string) {
	t.Helper()
	lines := slices.Clone(p.Warnings)
	for _, s := range p.Sections {
		for _, b := range s.Blocks {
			if b.Answer != nil {
				lines = append(lines, strings.Join(strings.Fields(b.Answer.Text(math.MaxInt)), " "))
			}
			if lines = append(lines, b.Text+b.Note); b.Table != nil {
				for _, row := range b.Table.Rows {
					lines = append(lines, strings.Join(each(row, func(c table.Cell) string { return c.Text }), "|"))
				}
			}
		}
	}
	for _, want := range wanted {
		if text := strings.Join(lines, "\n"); !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func play(s *resultstest.Store, replication int, scored, conceded uint32) {
	game := &broodv1.Game{Scored: scored, Conceded: conceded, Policies: "gb gm gm gm", Entropy: 0.811}
	s.Add(broodv1.Table_TABLE_HISTORY, 0, replication, &broodv1.Row{Value: &broodv1.Row_Game{Game: game}})
}

func TestViewsFollowWhatAnExperimentHas(t *testing.T) {
	for block, want := range map[string][]View{
		"evolution: {}":                  {Comparison, Curves, Replays},
		"evolution: {" + evaluator + "}": {Comparison, Curves},
		"evolution: {" + elites + "}":    {Comparison, Curves, Archives},
		"soccer: {}":                     {Comparison, Curves, Replays},
		"census: {}":                     {Comparison, Curves, Replays},
	} {
		e := resolve(t, "{name: a, "+block+"}")
		got := slices.DeleteFunc([]View{Comparison, Curves, Archives, Replays}, func(v View) bool { return !v.Suits(e) })
		if !slices.Equal(got, want) {
			t.Errorf("%s has the views %v, want %v", block, got, want)
		}
	}
}

func TestAnEvaluatorIsComparedOnWhatWasRecorded(t *testing.T) {
	s := resultstest.New(t, "{name: a, replications: 4, evolution: {direction: minimize, "+evaluator+"}, sweep: {parameters.k: [1, 2]}}")
	for replication := range 4 {
		s.Evolve(0, replication, 50, float64(5+replication))[0].Failed = 2
		s.Evolve(1, replication, 50, float64(1+replication))
	}
	p := reportOn(t, s)
	if got := titles(p); got != "Answer, Comparison, Fitness, Method" {
		t.Errorf("the sections are %s", got)
	}
	// Two of the 70 ways to split eight values are as extreme. Each replication lost 2 of 20 individuals.
	says(t, p, "k 2 leads by 4.000, on unlike tasks or parameters: median recorded fitness 2.500 against 6.500 for k 1 (lower is better).",
		"stand in for fresh scores, until `brood test a --evaluator", "parameters.k=1|8|80|10.0%")
}

func TestSharesAreShownInPercent(t *testing.T) {
	s := resultstest.New(t, "{name: a, replications: 2, soccer: {steps_per_point: 20}}")
	play(s, 0, 1, 1)
	play(s, 0, 8, 0) // 9 of 10 points, though its games' shares average 75%
	play(s, 1, 3, 7)
	p := reportOn(t, s)
	if got := titles(p); got != "Answer, Comparison, Learning, Teams, Play, Policies and castes, Method" {
		t.Errorf("the sections are %s", got)
	}
	says(t, p, "default|2|60.000|60.000", "default|0|gb gm gm gm|3 × gm, 1 × gb|0.811|90.0%|0")
}

func TestAReportSaysWhatItLeavesOut(t *testing.T) {
	const values = "[a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z]"
	s := resultstest.New(t, "{name: a, replications: 201, evolution: {"+evaluator+"}, sweep: {parameters.k: "+values+"}}")
	s.Status.State = broodv1.State_STATE_RUNNING
	says(t, reportOn(t, s), "There are no results yet", "it is stopped")
	for condition := range 25 {
		s.Evolve(condition, 0, float64(condition))
	}
	p := reportOn(t, s)
	says(t, p, "the first 200 of 201 replications", "the best 24 of 25 conditions", "So far, k y leads by 1.000")
	drawn := func(value string) bool {
		return slices.ContainsFunc(p.panels, func(p *panel) bool { return p.draw() == nil && strings.Contains(string(p.SVG), ">k "+value+"<") })
	}
	if !drawn("y") || drawn("a") {
		t.Error("the figures do not leave out just the worst condition")
	}
}

func TestAnEmptySeriesHasItsReason(t *testing.T) {
	const reason = "qd_score is empty where every elite is worse than archive.offset"
	s := resultstest.New(t, "{name: a, replications: 1, evolution: {"+elites+"}}")
	generations := s.Evolve(0, 0, -2, -1)
	for _, g := range generations {
		g.Series = []*broodv1.Metric{{Name: "coverage", Value: 0.5}, {Name: "qd_score", Value: math.NaN()}}
	}
	p := reportOn(t, s)
	if got := titles(p); got != "Answer, Comparison, Fitness, Archive, Search, Method" {
		t.Errorf("the sections are %s", got)
	}
	says(t, p, reason, "default has no value in any replication", "default|1|0.500|0.500")
	if _, err := p.HTML(); err != nil {
		t.Error(err)
	}

	options := FigureOptions{Conditions: []int{0}, Series: []string{"qd_score"}}
	if _, _, err := Figure(t.Context(), s.Open(), options); !strings.Contains(fmt.Sprint(err), reason) {
		t.Errorf("a figure of nothing: %v", err)
	}
	generations[1].Series[1].Value = 3
	if _, caption, err := Figure(t.Context(), s.Open(), options); !strings.Contains(caption, reason) {
		t.Errorf("a figure with a gap: %q, %v", caption, err)
	}
}

func TestCurvesAreAgainstEvaluationsUnlessGenerationsCostTheSame(t *testing.T) {
	for _, c := range []struct {
		keys, want string
		second     uint64
	}{{"", byGenerations, 20}, {"", byEvaluations, 30}, {"target: 9", byEvaluations, 20}, {"evaluations: 900", byEvaluations, 20}} {
		s := resultstest.New(t, "{name: a, replications: 1, evolution: {"+evaluator+", "+c.keys+"}}")
		s.Evolve(0, 0, 1, 2)[1].Evaluations = c.second
		b := builder{Page: new(Page)}
		if err := b.read(t.Context(), s.Open(), []int{0}); err != nil || b.xAxis != c.want {
			t.Errorf("%+v: against %s, %v", c, b.xAxis, err)
		}
	}
}

func TestAFigureOffersEveryColumn(t *testing.T) {
	s := resultstest.New(t, "{name: a, replications: 1, evolution: {target: 9, "+elites+"}}")
	s.Evolve(0, 0, 1)[0].ChampionMetrics = []*broodv1.Metric{{Name: "x", Value: 1}}
	got, err := SeriesNames(t.Context(), s.Open(), []int{0})
	if want := strings.Fields("best best_ever mean worst fitness reached coverage qd_score metrics.x"); !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestALegendNamesOnlyWhatDiffers(t *testing.T) {
	e := resolve(t, "{name: a, evolution: {}, sweep: {controller: [static, plastic], wall_brightness: [1, 0.5]}}")
	b := builder{e: e}
	for want, conditions := range map[string][]int{
		"{Wall brightness map[0:1 1:0.5]}": {0, 1},
		"{Controller, wall brightness map[0:static, wall brightness 1 3:plastic, wall brightness 0.5]}": {0, 3},
		"{ map[]}": {2},
	} {
		if got := fmt.Sprint(b.legendOf(conditions)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestControlCharactersBreakNoFile(t *testing.T) {
	const name = "a\x01\x1b\x00b"
	s := resultstest.New(t, `{name: a, description: "\x01", replications: 1, evolution: {`+evaluator+`}, sweep: {parameters.k: ["\x02", b]}}`)
	s.Evolve(0, 0, 1)[0].ChampionMetrics = []*broodv1.Metric{{Name: name, Value: 1}}
	s.Evolve(1, 0, 1)
	p := reportOn(t, s)
	page, err := p.HTML()
	if err != nil || strings.ContainsFunc(string(page), func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		t.Errorf("the page has a control character, or %v", err)
	}
	for _, panel := range p.panels {
		if err := xml.Unmarshal([]byte(strings.ReplaceAll(string(panel.SVG), "xlink:", "")), new(struct{})); err != nil {
			t.Errorf("%s: %v", panel.Name, err)
		}
		if _, err := panel.Encode(figure.PDF); err != nil {
			t.Errorf("%s: %v", panel.Name, err)
		}
	}
}
