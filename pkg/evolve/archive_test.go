package evolve

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestCellsCountRowMajorAndHoldWhatIsOutOfRange(t *testing.T) {
	grid := Grid{Cells: []int{2, 5}, Ranges: [][2]float64{{-1, 1}, {0, 10}}}
	for descriptor, want := range map[[2]float64]int{{-1, 0}: 0, {-0.1, 2}: 1, {0, 1.9}: 5, {1, 10}: 9, {-7, 11}: 4, {math.MaxFloat64, -math.MaxFloat64}: 5} {
		if got := grid.Cell(descriptor[:]); got != want {
			t.Errorf("%v is in cell %d, want %d", descriptor, got, want)
		}
	}
}

// Each edge is the number that a user would type or compute for it, as near as a float64 comes.
func TestAValueOnAnEdgeIsInTheCellAbove(t *testing.T) {
	for _, unit := range []float64{1, 3, 10, 100, 1000} {
		for _, first := range []int{0, -7, -50, 1, 12345} {
			for n := 1; n <= 120; n++ {
				edge := func(k int) float64 { return float64(first+k) / unit }
				grid := Grid{Cells: []int{n}, Ranges: [][2]float64{{edge(0), edge(n)}}}
				for k := range n {
					on, below := grid.Cell([]float64{edge(k)}), grid.Cell([]float64{edge(k) - 1e-9/unit})
					if on != k || below != max(k-1, 0) {
						t.Fatalf("%v: %g is in cell %d and just below it in %d, want %d", grid, edge(k), on, below, k)
					}
				}
			}
		}
	}
	far := Grid{Cells: []int{10}, Ranges: [][2]float64{{1e15, 1e15 + 10}}}
	if got := far.Cell([]float64{1e15 + 3.875}); got != 3 {
		t.Errorf("a range far from 0 gives cell %d, want 3", got)
	}
}

func TestAStoredArchiveGoesOnUnlessAnEliteWouldMove(t *testing.T) {
	o := start(t, settings(t, bits780, "optimizer: map-elites, descriptor: n, archive: {cells: [22], ranges: [[0, 22]]}"), bits780, 1)
	state, _ := o.State()
	restore := func(n float64) error {
		return o.Restore(state, []Entry{{Cell: 14, Descriptor: []float64{n}, Genome: o.Ask()[0]}})
	}
	if stays, moves := restore(14.9), restore(15); stays != nil || !errors.Is(moves, ErrOutdated) {
		t.Errorf("got %v and %v", stays, moves)
	}
}

func TestQDScoreIsEmptyWhenEveryEliteIsWorseThanTheOffset(t *testing.T) {
	s := withDescriptor(t, MAPElites, bits780, 2) // with an offset of 2
	got := []float64{s.QDScore([]float64{1, -5}), s.QDScore([]float64{1, 2}), s.QDScore([]float64{1, 2.5, 3})}
	s.Direction = Minimize
	if got = append(got, s.QDScore([]float64{3}), s.QDScore([]float64{1, 3})); fmt.Sprint(got) != "[NaN 0 1.5 NaN 1]" {
		t.Errorf("got %v", got)
	}
}

func withDescriptor(t *testing.T, optimizer string, space Space, population int) Settings {
	const keys = "optimizer: %s, population: %d, descriptor: x, archive: {cells: [4], ranges: [[0, 4]], offset: 2}"
	return settings(t, space, keys, optimizer, population)
}

func metricsOf(x ...float64) Metrics {
	return func(i int, _ string) (float64, bool) { return x[i], true }
}

func TestMAPElitesKeepsTheFirstBestOfEachCell(t *testing.T) {
	scores := []Score{{Fitness: 3}, {Fitness: 5}, {Fitness: 5}, {Fitness: 1}, {Fitness: 9, Failed: true}}
	for direction, want := range map[string]struct {
		elites []int
		series []float64
	}{Maximize: {[]int{3, 1}, []float64{0.5, 3}}, Minimize: {[]int{3, 0}, []float64{0.5, 1}}} {
		s := withDescriptor(t, MAPElites, bits780, 5)
		s.Direction = direction
		o := start(t, s, bits780, 1)
		outcome, err := o.TellMetrics(scores, metricsOf(2.1, 2.2, 2.3, 0, math.NaN()))
		var elites []int
		for _, e := range outcome.Archived {
			elites = append(elites, e.Individual)
		}
		if err != nil || !slices.Equal(elites, want.elites) || !slices.Equal(outcome.Series, want.series) {
			t.Errorf("%s: elites %v, series %v, error %v", direction, elites, outcome.Series, err)
		}
		if again, _ := o.TellMetrics(scores, metricsOf(2.1, 2.2, 2.3, 0, 0)); again.Archived != nil {
			t.Errorf("%s: equal fitness replaced %v", direction, again.Archived)
		}
	}
}

func TestABadDescriptorIsNamedAndChangesNothing(t *testing.T) {
	for _, optimizer := range []string{MAPElites, Novelty} {
		o := start(t, withDescriptor(t, optimizer, reals20, 2), reals20, 1)
		before := o.Ask()
		_, missing := o.Tell(make([]Score, 2))
		_, infinite := o.TellMetrics(make([]Score, 2), metricsOf(1, math.Inf(1)))
		for _, err := range []error{missing, infinite} {
			if err == nil || !strings.Contains(err.Error(), `metric "x"`) || o.Archive() != nil || !slices.EqualFunc(before, o.Ask(), bytes.Equal) {
				t.Errorf("%s gave %v, or moved on", optimizer, err)
			}
		}
		tell(t, o, []Score{{Failed: true}, {Failed: true}})
		advance(t, o, sphere) // it breeds from an empty archive
	}
}

func TestAnArchiveResumesFromItsChanges(t *testing.T) {
	for _, name := range []string{MAPElites, Novelty} {
		s := testSettings(t, name, reals20)
		steady, kept := start(t, s, reals20, 1), map[int]Entry{}
		for range 10 {
			outcome, _ := advance(t, steady, sphere)
			for _, e := range outcome.Archived {
				kept[e.Cell] = e
			}
		}
		state, _ := steady.State()
		resumed := start(t, s, reals20, 1)
		if err := resumed.Restore(state, slices.Collect(maps.Values(kept))); err != nil {
			t.Fatal(err)
		}
		advance(t, steady, sphere)
		advance(t, resumed, sphere)
		if !slices.EqualFunc(steady.Ask(), resumed.Ask(), bytes.Equal) {
			t.Errorf("%s goes another way", name)
		}
		if resumed.Restore(state, []Entry{{Cell: 1}}) == nil {
			t.Errorf("%s took an entry without a genome", name)
		}
	}
}

// pyribs covers 0.76 to 0.81 of this arm's cells in as many evaluations.
func TestMAPElitesCoversTheArm(t *testing.T) {
	space := Space{Reals: 12, Low: -3, High: 3}
	s := settings(t, space, "optimizer: map-elites, descriptor: [x, y], archive: {cells: [30, 30], ranges: [[-1, 1], [-1, 1]]}")
	o := start(t, s, space, 1)
	for range 200 {
		scores, tips := make([]Score, 100), make([][2]float64, 100)
		for i, genome := range o.Ask() {
			angles, heading := space.Values(genome), 0.0
			for _, angle := range angles {
				heading += angle
				tips[i] = [2]float64{tips[i][0] + math.Cos(heading)/12, tips[i][1] + math.Sin(heading)/12}
			}
			scores[i].Fitness = square(heading/12) - sphere(angles)/12
		}
		if _, err := o.TellMetrics(scores, func(i int, name string) (float64, bool) { return tips[i][name[0]-'x'], true }); err != nil {
			t.Fatal(err)
		}
	}
	if coverage := float64(len(o.Archive())) / 900; coverage < 0.74 {
		t.Errorf("coverage %g", coverage)
	}
}

func TestSparsenessIsTheMeanDistanceToFifteenNeighbours(t *testing.T) {
	var points []float64
	for i := range 40 {
		distance := float64(i * 7 % 40) // each of 0 to 39 once
		points = append(points, 3*distance, 4*distance)
	}
	if all, few, alone := sparseness(points, 2, 1)[0], sparseness(points[:6], 2, 1)[0], sparseness(points[:2], 2, 1)[0]; all != 5*8 || few != 5*10.5 || alone != 0 {
		t.Errorf("got %g, %g and %g, want 40, 52.5 and 0", all, few, alone)
	}
}

func TestNoveltyBreedsFromTheUnusualAndReportsTheFittest(t *testing.T) {
	s := withDescriptor(t, Novelty, bits780, 10)
	own := s.Method.(*NoveltySettings)
	own.Parents, own.Mutation = 1, 0
	o := start(t, s, bits780, 1)
	unusual := o.Ask()[7]
	outcome, err := o.TellMetrics(descending(10), metricsOf(0, 1, 2, 3, 4, 5, 6, 50, 8, 9))
	if err != nil || outcome.Champion != 0 || len(outcome.Archived) != archivedPerGeneration || !bytes.Equal(o.Ask()[0], unusual) {
		t.Errorf("champion %d, %d archived, error %v, or another parent", outcome.Champion, len(outcome.Archived), err)
	}
}
