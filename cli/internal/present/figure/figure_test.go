package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/color"
	"image/png"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/brood/brood/cli/internal/analysis/stats"
)

// texts returns what an SVG says. It fails on one that is malformed, or has a place that is no number.
func texts(t *testing.T, f Figure) (all []string) {
	t.Helper()
	svg, err := f.Encode(SVG)
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
		t.Fatalf("not a number in:\n%s", svg)
	}
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all
		}
		if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			all = append(all, string(text))
		}
	}
}

func lines(title string, values ...float64) Figure {
	series := Series{Key: Key{Label: title, Style: Styles[0]}, Lines: [][]float64{values}, Low: values, High: values}
	return Lines{Title: title, X: "Generation", Y: "Fitness", Series: []Series{series}}.Figure()
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		ticks     Ticks
		low, high float64
		want      string
	}{
		{Ticks{}, 0, 200, "0 50 100 150 200"},
		{Ticks{}, -0.02, 0.61, "0 0.2 0.4 0.6"},
		{Ticks{}, -320, 320, "-200 0 200"},
		{Ticks{Least: 1}, 0, 2, "0 1 2"},
		{Ticks{}, 1000.0001, 1000.00035, "1000.0001 1000.00015 1000.0002 1000.00025 1000.0003 1000.00035"},
		{Ticks{}, 0, 3e9, "0 5e+08 1e+09 1.5e+09 2e+09 2.5e+09 3e+09"},
	} {
		var labels []string
		for _, tick := range c.ticks.Ticks(c.low, c.high) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%v to %v: %s, want %s", c.low, c.high, got, c.want)
		}
	}
}

// An evaluator may answer with any finite number, and a failed generation has none.
func TestAnyValuesAreDrawn(t *testing.T) {
	nan := math.NaN()
	for _, values := range [][]float64{
		{}, {0}, {nan, nan}, {nan, 1, nan, 2, 3}, {5, 5, 5}, {1, math.Nextafter(1, 2)}, {-1e299, 1e299}, {-math.MaxFloat64, 0, math.MaxFloat64},
		{5e-324, 1e-323}, {1e-290, 1e290}, {0, 1e-30, 1e3}, {1e299, 1e299}, {1e308, math.MaxFloat64}, {-1e308, 1e308},
	} {
		known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		mean, _ := stats.Bootstrap(known)
		dots := Dots{X: "Fitness", Rows: []Row{{"a", []Sample{{Styles[1], values, known, mean}}}}}.Figure()
		cells := Cells{Values: append(values, nan), X: CellAxis{Cells: len(values) + 1, Range: [2]float64{0, 1}}, Y: CellAxis{Cells: 1, Range: [2]float64{0, 1}}}
		for _, f := range []Figure{lines("a", values...), dots, cells.Figure()} {
			if said := texts(t, f); len(said) < 4 || len(said) > 30 {
				t.Errorf("%v: the chart says %q", values, said)
			}
		}
	}
}

func TestTheScaleSuitsTheValues(t *testing.T) {
	for _, c := range []struct {
		values []float64
		want   []string // among the axis's label and ticks
	}{
		{[]float64{100, 1, 1e-4, 1e-8}, []string{"Fitness (log scale)", "1e-08", "100"}},
		{[]float64{-100, -1, -1e-4, -1e-8}, []string{"Fitness (log scale)", "-1e-08", "-100"}},
		{[]float64{100, 1, 1e-4, 1e-8, 0}, []string{"Fitness (log scale)", "1e-08", "100"}},
		{[]float64{-1e9, -1e6, -10, 1, 2, 3}, []string{"Fitness (log scale)", "1", "-1"}},
		{[]float64{100, 1, 0}, []string{"Fitness", "100"}},
		{[]float64{-20, -10, 1e-9, 10, 20}, []string{"Fitness", "-20"}},
		{[]float64{1e308, 40, 30, 20}, []string{"Fitness (penalties at the edge)", "20", "40"}},
		{[]float64{1e308, 1.5e308}, []string{"Fitness (× 1e300)", "1.5e+08"}},
	} {
		said := texts(t, Lines{Y: "Fitness", Series: []Series{{Key: Key{Style: Styles[0]}, Lines: [][]float64{c.values}}}}.Figure())
		if slices.ContainsFunc(c.want, func(text string) bool { return !slices.Contains(said, text) }) {
			t.Errorf("%v: the chart says %q, want %q among it", c.values, said, c.want)
		}
	}
}

func TestChartsShareAScaleWithItsBars(t *testing.T) {
	both := []Series{{Lines: [][]float64{{1, 2}}, Low: []float64{1, 1}, High: []float64{1, 3}}, {Lines: [][]float64{{1, 2}}, Low: []float64{1, -5}, High: []float64{1, 9}}}
	for i := range both {
		if got := (Lines{Series: both[i : i+1], Beside: both}).scale(); got.low != -5 || got.high != 9 {
			t.Errorf("chart %d reaches from %v to %v, want -5 to 9", i, got.low, got.high)
		}
	}
}

func TestCellsLieWhereTheirDescriptorsSay(t *testing.T) {
	axis := CellAxis{Cells: 2, Range: [2]float64{0, 1}}
	for _, lowIsGood := range []bool{false, true} {
		file, err := Cells{X: axis, Y: axis, Values: []float64{1, 2, math.NaN(), 3}, LowIsGood: lowIsGood}.Figure().Encode(PNG)
		if err != nil {
			t.Fatal(err)
		}
		picture, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		lightness := func(x, y float64) uint8 {
			size := picture.Bounds().Size()
			return color.GrayModel.Convert(picture.At(int(x*float64(size.X)), int(y*float64(size.Y)))).(color.Gray).Y
		}
		rising := []uint8{lightness(0.3, 0.7), lightness(0.3, 0.3), lightness(0.7, 0.3)} // bottom left, top left, top right
		if lowIsGood {
			slices.Reverse(rising)
		}
		if empty := lightness(0.7, 0.7); rising[0] >= rising[1] || rising[1] >= rising[2] || rising[2] >= empty || empty != 0xff {
			t.Errorf("lowIsGood %v: the lightness is %v, and %d in the empty cell", lowIsGood, rising, empty)
		}
	}
}

func TestAHeatMapReachesItsLimit(t *testing.T) {
	if said := texts(t, Heat{Columns: [][]float32{{-4}, {2}}, Bands: []string{"motor"}, Limit: 4}.Figure()); !slices.Contains(said, "-4") || !slices.Contains(said, "4") {
		t.Errorf("the map says %q", said)
	}
}

func TestALongLineShowsMeans(t *testing.T) {
	line := make([]float64, 3*MaxPoints)
	for i := range line {
		line[i] = float64(i)
	}
	line[5] = math.NaN()
	if got := downsample(line); len(got) != MaxPoints || got[0] != (point{x: 1, y: 1}) || got[1] != (point{x: 4, y: 3.5}) {
		t.Errorf("%d points, from %v", len(got), got[:2])
	}
}

func TestTextStaysText(t *testing.T) {
	const hostile = `</text><script>a&b"</script> ε±`
	if said := texts(t, lines(hostile, 1, 2)); said[0] != hostile {
		t.Errorf("the title is %q", said[0])
	}
	odd := lines("bell\a \xff 🤖 (a\\ "+strings.Repeat("long", 500), 1, 2)
	for _, text := range texts(t, odd) {
		if Text(Small, 0).Width(text) > Column {
			t.Errorf("%q overruns the figure", text)
		}
	}
	pdf, err := odd.Encode(PDF)
	if err != nil || !bytes.HasPrefix(pdf, []byte("%PDF-")) || !bytes.Contains(pdf, []byte("/FontFile2")) || len(pdf) > 30_000 {
		t.Errorf("a PDF of %d bytes, want a small one with its font: %v", len(pdf), err)
	}
}

func TestLongLabelsKeepWhatTellsThemApart(t *testing.T) {
	long := func(middle string) string {
		return strings.Repeat("before ", 20) + middle + strings.Repeat(" after", 20)
	}
	for i, label := range fitAll([]string{long("one"), long("two")}, Small, 200) {
		if !strings.Contains(label, []string{"one", "two"}[i]) || Text(Small, 0).Width(label) > 200 {
			t.Errorf("label %d is %q", i, label)
		}
	}
	word := strings.Repeat("a", 60) + "b" + strings.Repeat("a", 60)
	if lines := wrap(word, Large, 300); strings.Join(lines, "") != word {
		t.Errorf("a long word is wrapped as %q", lines)
	}
}

func TestAShortLogarithmicAxisHasMarks(t *testing.T) {
	for _, line := range [][]float64{{0.15, 0.9, 4}, {0.31, 0.38}, {-40, -3}} {
		p := Axes("", "")
		Lines{Scale: Log, Series: []Series{{Lines: [][]float64{line}}}}.scale().apply(&p.Y)
		if ticks := p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max); len(ticks) < 3 {
			t.Errorf("the axis for %v has the marks %v", line, ticks)
		}
	}
}

func TestPanelsShareALegendOnlyIfItFitsThemAll(t *testing.T) {
	panel := func(title string, style int) Figure {
		return Lines{Title: title, Series: []Series{{Key: Key{Label: "plastic", Style: Styles[style]}, Lines: [][]float64{{1, 2}}}}}.Figure()
	}
	for _, c := range []struct {
		name    string
		second  Figure
		legends int
	}{{"the same legend", panel("", 0), 1}, {"another style", panel("", 1), 2}, {"a title of its own", panel("Mean", 0), 2}} {
		row, err := SideBySide([]Figure{panel("Best", 0), c.second}, vg.Point{})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Count(strings.Join(texts(t, row), " "), "plastic"); got != c.legends {
			t.Errorf("a second panel with %s gives %d legends, want %d", c.name, got, c.legends)
		}
	}
}

func TestAControlCharacterLeavesTheSVGWellFormed(t *testing.T) {
	label := Figure{Width: 50, Height: 20, Draw: func(c draw.Canvas) { c.FillText(Text(10, 0), vg.Point{}, "a\x01<b>") }}
	if got, want := texts(t, label), "a\ufffd<b>"; !slices.Contains(got, want) {
		t.Errorf("got %q, want %q among them", got, want)
	}
}

// barred returns a level line with the same bar at every point.
func barred(points int, y, low, high float64) Series {
	all := func(x float64) []float64 { return slices.Repeat([]float64{x}, points) }
	return Series{Key: Key{Style: Styles[0]}, Lines: [][]float64{all(y)}, Low: all(low), High: all(high)}
}

func TestALogarithmicAxisStaysSoBelowItsLines(t *testing.T) {
	for _, sign := range []float64{1, -1} {
		p := Axes("", "")
		s := barred(2, sign*1.5, min(sign*0.25, sign*2), max(sign*0.25, sign*2))
		place := Lines{Scale: Log, Series: []Series{s}}.scale().apply(&p.Y)
		for _, x := range []float64{0.25, 0.5, 1} {
			if doubling := sign * (place(sign*2*x) - place(sign*x)); math.Abs(doubling-math.Log10(2)) > 1e-12 {
				t.Errorf("from %v to its double is %v decades", sign*x, doubling)
			}
		}
		if ticks := p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max); !slices.ContainsFunc(ticks, func(t plot.Tick) bool { return t.Value == place(sign*0.5) }) {
			t.Errorf("there is no mark at %v among %v", sign*0.5, ticks)
		}
	}
}

func TestAnAxisReachesOnlyWhatIsDrawn(t *testing.T) {
	unmarked := barred(100, 1.5, 1, 2)
	unmarked.Low[0], unmarked.High[0] = 0.2, 9
	for _, name := range Scales {
		if got := (Lines{Scale: name, Series: []Series{unmarked}}).scale(); got.low != 1 || got.high != 2 {
			t.Errorf("the %s axis reaches from %v to %v, want 1 to 2", name, got.low, got.high)
		}
	}
	withZero := Lines{Scale: Log, Series: []Series{{Lines: [][]float64{{0, 0.9, 2}}}}}.scale()
	if share := withZero.logPlace(0.9) / withZero.logPlace(2); share > 0.15 {
		t.Errorf("the way from 0 to the least value takes %.2f of the axis", share)
	}
}

func TestABarThatRunsOffTheAxisHasNoSerifThere(t *testing.T) {
	for low, want := range map[float64]int{0.5: 3, 1e-9: 2, -1: 2} {
		svg, err := Lines{Scale: Log, Series: []Series{barred(1, 1, low, 2)}}.Figure().Encode(SVG)
		if got := bytes.Count(svg, []byte(`stroke-width="0.8"`)); got != want || err != nil {
			t.Errorf("a bar down to %v has %d strokes, want %d: %v", low, got, want, err)
		}
	}
}

func TestBarsAtOnePlaceStandApart(t *testing.T) {
	svg, err := Lines{Series: []Series{barred(1, 1, 0, 2), barred(1, 1, 0, 2)}}.Figure().Encode(SVG)
	strokes := regexp.MustCompile(`<path .*stroke-width="0.8"`).FindAllString(string(svg), -1)
	if slices.Sort(strokes); len(slices.Compact(strokes)) != 6 || err != nil {
		t.Errorf("two equal bars have the strokes %q: %v", strokes, err)
	}
}

func TestALineNeverBreaksInsideANumber(t *testing.T) {
	const word = "parameters.friction=-12,345.678e-05/parameters.mass=0.000125"
	for room := vg.Length(100); room < 300; room += 5 {
		lines := strings.Join(wrap(word, Large, room), "\n")
		if !strings.Contains(lines, "-12,345.678e-05") || !strings.Contains(lines, "0.000125") {
			t.Errorf("in %v points it is wrapped as %q", room, lines)
		}
	}
}

func TestCharactersThatTheFontLacksAreNamed(t *testing.T) {
	if got := FontWarning(lines("pavé ε±Ж", 1, 2).Text()); got != "" {
		t.Error(got)
	}
	if got := FontWarning(lines("日本 é 日🤖", 1, 2).Text()); !strings.HasPrefix(got, "The font lacks 日 本 🤖, which") {
		t.Errorf("the warning is %q", got)
	}
}
