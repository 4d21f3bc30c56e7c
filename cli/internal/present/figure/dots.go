package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/brood/brood/cli/internal/analysis/stats"
)

// Dots is a chart of samples along one axis, with a row for each condition.
type Dots struct {
	Title, X string
	Legend   []Key
	Rows     []Row
	// Linear keeps the axis so, whatever the values.
	Linear bool
}

// A Row has one or more samples, under a label.
type Row struct {
	Label   string
	Samples []Sample
}

// A Sample is drawn as a dot for each value, with a marker and a bar for the mean and its interval.
type Sample struct {
	Style
	Values []float64
	// AtLeast has further values, of which only a lower bound is known. They are drawn as arrowheads.
	AtLeast []float64
	Mean    stats.Estimate
}

const (
	// maxDots bounds what is drawn of a sample.
	maxDots = 200
	// rowGap is the height of a label and the space above it, in lines.
	rowGap = 1.5
)

// Figure draws the chart.
func (d Dots) Figure() Figure {
	p := Axes(d.X, "")
	var values []float64
	var labels []string
	lines := 0.0
	for _, row := range d.Rows {
		labels = append(labels, row.Label)
		lines += rowGap + float64(len(row.Samples))
		for _, s := range row.Samples {
			values = append(slices.Concat(values, s.Values, s.AtLeast), s.Mean.Value, s.Mean.Low, s.Mean.High)
		}
	}
	across := newScale(values)
	across.logarithmic = across.logarithmic && !d.Linear
	place := across.apply(&p.X)
	p.Y.Min, p.Y.Max = -lines, 0
	p.HideY()
	p.Y.Color = Faded(White, 0)
	p.Add(&plotter.Grid{Vertical: gridLine}, Painter(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		y, labels := -0.55, fitAll(labels, Small, c.Size().X)
		for i, row := range d.Rows {
			c.FillText(Text(Small, draw.XLeft), at(p.X.Min, y), labels[i])
			for _, s := range row.Samples {
				y--
				s.draw(c, func(x, rise float64) vg.Point { return at(place(x), y+rise) })
			}
			y -= rowGap
		}
	}))
	return plotted(d.Title, d.Legend, 44+vg.Length(lines)*lineHeight, p)
}

func (s Sample) draw(c draw.Canvas, at func(x, rise float64) vg.Point) {
	for i, x := range s.Values[:min(len(s.Values), maxDots)] {
		if drawable(x) {
			c.DrawGlyphNoClip(dot(s.Style), at(x, 0.6*scatter(i)))
		}
	}
	for i, x := range s.AtLeast[:min(len(s.AtLeast), maxDots)] {
		tip := at(x, 0.6*scatter(i))
		c.StrokeLines(draw.LineStyle{Color: s.Colour, Width: 0.9}, []vg.Point{tip.Add(vg.Point{X: -4, Y: 2.2}), tip, tip.Add(vg.Point{X: -4, Y: -2.2})})
	}
	if drawable(s.Mean.Low) && !math.IsNaN(s.Mean.High) {
		from, to, serif := at(s.Mean.Low, 0), at(s.Mean.High, 0), vg.Point{Y: 3}
		c.StrokeLines(draw.LineStyle{Color: Ink, Width: barWidth},
			[]vg.Point{from, to}, []vg.Point{from.Sub(serif), from.Add(serif)}, []vg.Point{to.Sub(serif), to.Add(serif)})
	}
	if drawable(s.Mean.Value) {
		c.DrawGlyphNoClip(Style{Colour: Ink, Marker: s.Marker}.glyph(), at(s.Mean.Value, 0))
	}
}

func dot(s Style) draw.GlyphStyle {
	return draw.GlyphStyle{Color: Faded(s.Colour, 0.55), Radius: 2.2, Shape: draw.CircleGlyph{}}
}

// scatter spreads successive dots evenly between −½ and ½.
func scatter(i int) float64 { return math.Mod(0.5+float64(i)*math.Phi, 1) - 0.5 }

// Clouds is a scatter plot whose x takes a few values. Dots are spread sideways round each.
type Clouds struct {
	Title, X, Y string
	Clouds      []Cloud
	// Include has values that the y axis must reach.
	Include []float64
}

// A Cloud has the values at one x. The first is singled out, and named.
type Cloud struct {
	X      float64
	Values []float64
	First  string
}

// Figure draws the chart, with a line through the clouds' means.
func (s Clouds) Figure() Figure {
	p := Axes(s.X, s.Y)
	var xs, ys []float64
	for _, cloud := range s.Clouds {
		xs, ys = append(xs, cloud.X-0.15, cloud.X+0.15), append(ys, cloud.Values...)
	}
	y := linearScale(append(ys, s.Include...)...)
	y.high += (y.high - y.low) / 8 // room for the names
	y.apply(&p.Y)
	linearScale(xs...).apply(&p.X)
	dots, first, mean := Style{Colour: Blue, Marker: draw.CircleGlyph{}}, Style{Colour: Vermilion, Marker: draw.PyramidGlyph{}}, Style{Colour: Ink, Marker: draw.BoxGlyph{}}
	p.Add(horizontalGrid(), Painter(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		var means []vg.Point
		for _, cloud := range s.Clouds {
			for i, y := range cloud.Values[1:] {
				c.DrawGlyphNoClip(dot(dots), at(cloud.X+0.13*scatter(i), y))
			}
			means = append(means, at(cloud.X, stats.Mean(cloud.Values)))
		}
		c.StrokeLines(mean.Line(1.2), means)
		for i, cloud := range s.Clouds {
			c.DrawGlyphNoClip(mean.glyph(), means[i])
			best := at(cloud.X, cloud.Values[0])
			c.DrawGlyphNoClip(first.glyph(), best)
			// Names stand in two staggered rows along the top, clear of the dots and of each other.
			name := vg.Point{X: best.X, Y: c.Max.Y - 2 - vg.Length(i%2)*Normal}
			c.StrokeLine2(draw.LineStyle{Color: Faded(Vermilion, 0.5), Width: 0.5}, best.X, best.Y, name.X, name.Y-4)
			label := Text(Small-1, draw.XCenter)
			name.X = min(name.X, c.Max.X+margin/2-label.Width(cloud.First)/2)
			c.FillText(label, name, cloud.First)
		}
	}))
	return plotted(s.Title, []Key{{"a team", dots, true}, {"best at its entropy", first, true}, {"mean", mean, false}}, chartHeight+30, p)
}
