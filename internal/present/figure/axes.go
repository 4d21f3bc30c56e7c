package figure

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Axes returns an empty plot with labelled axes.
func Axes(x, y string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for axis, label := range map[*plot.Axis]string{&p.X: x, &p.Y: y} {
		axis.Label.Text, axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = label, Text(Normal, 0).Font, Ink
		axis.Tick.Label.Font, axis.Tick.Label.Color = Text(Small, 0).Font, Ink
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Tick.Marker = Grey, Grey, 3, Ticks{}
		axis.Padding, axis.Label.Padding = 3, 3
	}
	return p
}

// Inset leaves the margin that a plot needs round it.
func Inset(c draw.Canvas) draw.Canvas { return draw.Crop(c, margin/2, -margin, margin, -margin) }

// plotted returns a figure of a column's width that has a plot as its body.
func plotted(title string, legend []Key, height vg.Length, p *plot.Plot) Figure {
	return Headed(title, legend, Column, height, func(c draw.Canvas) { p.Draw(Inset(c)) })
}

// Ticks marks an axis at multiples of 1, 2 or 5 times a power of ten.
type Ticks struct {
	// Least is the smallest step: 1 on an axis that counts.
	Least float64
	// Most is the largest number of steps, 6 by default.
	Most float64
}

// Ticks implements [plot.Ticker].
func (t Ticks) Ticks(low, high float64) (ticks []plot.Tick) {
	if t.Most == 0 {
		t.Most = 6
	}
	rough := max((high-low)/t.Most, t.Least)
	power := math.Pow10(int(math.Floor(math.Log10(rough))))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*power >= rough {
			step = multiple * power
		}
	}
	for i := math.Ceil(low / step); i*step <= high+step/1e9; i++ {
		digits := 2 + int(math.Log10(math.Abs(i)+1)) // enough to tell it from its neighbours
		ticks = append(ticks, plot.Tick{Value: i * step, Label: number(i*step, digits)})
	}
	return ticks
}

func number(x float64, digits int) string {
	switch size := math.Abs(x); {
	case size == 0:
		return "0"
	case size < 1e-4 || size >= 1e6:
		return strconv.FormatFloat(x, 'g', digits, 64)
	}
	return strconv.FormatFloat(x, 'g', max(6, digits), 64)
}

// decades marks an axis of logarithms at powers of ten.
func decades(low, high float64) []plot.Tick {
	ticks := Ticks{Least: 1}.Ticks(low, high)
	for i, tick := range ticks {
		ticks[i].Label = number(math.Pow10(int(tick.Value)), 1)
	}
	return ticks
}

// A span is the range of some values.
type span struct {
	low, high float64
	any       bool
}

// drawable is false for NaN, and for a value so large that differences would overflow.
func drawable(x float64) bool { return math.Abs(x) < 1e300 }

func (s *span) add(values ...float64) {
	for _, x := range values {
		switch {
		case !drawable(x):
		case s.any:
			s.low, s.high = min(s.low, x), max(s.high, x)
		default:
			*s = span{x, x, true}
		}
	}
}

// logarithmic reports whether the values are positive, and span so much that a linear axis would hide their course.
func (s span) logarithmic() bool { return s.low > 1e-300 && s.high > 1e4*s.low }

// fit gives an axis the span, with a little room at its ends, and returns where on it a value lies.
func (s span) fit(axis *plot.Axis, logarithmic bool) (place func(float64) float64) {
	place = func(x float64) float64 { return x }
	if logarithmic { // gonum's own log scale squeezes a plot to make room for its label
		place = func(x float64) float64 { return math.Log10(max(x, 0)) }
		s.low, s.high, axis.Tick.Marker = place(s.low), place(s.high), plot.TickerFunc(decades)
		axis.Label.Text += " (log scale)"
	}
	room, size := (s.high-s.low)/30, max(math.Abs(s.low), math.Abs(s.high))
	if room <= size*1e-12+1e-300 {
		room = max(size/10, 0.1)
	}
	axis.Min, axis.Max = s.low-room, s.high+room
	return place
}

// A Painter draws on a plot. The function at converts data coordinates into a point on the canvas.
type Painter func(c draw.Canvas, at func(x, y float64) vg.Point)

// Plot implements [plot.Plotter].
func (paint Painter) Plot(c draw.Canvas, p *plot.Plot) {
	placeX, placeY := p.Transforms(&c)
	paint(c, func(x, y float64) vg.Point {
		return vg.Point{X: placeX(max(p.X.Min, min(x, p.X.Max))), Y: placeY(max(p.Y.Min, min(y, p.Y.Max)))}
	})
}

var gridLine = draw.LineStyle{Color: Pale, Width: 0.5}

func horizontalGrid() plot.Plotter { return &plotter.Grid{Horizontal: gridLine} }
