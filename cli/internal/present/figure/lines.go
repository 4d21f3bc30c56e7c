package figure

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/brood/brood/cli/internal/analysis/stats"
)

// Lines is a chart of values against generations, games or another regular step.
type Lines struct {
	Title, X, Y string
	// Legend is the title of the legend.
	Legend string
	Series []Series
	// Scale is one of [Scales]. If it is empty, the values decide.
	Scale string
	// Include has values that the y axis must reach. With any, the axis is linear.
	Include []float64
	// Beside has the series of other charts, with which this one shares its y axis.
	Beside []Series
	// From is the x of each line's first value, and Marks are places along x that get a dashed line.
	From  float64
	Marks []float64
}

// A Series is one or more lines in one style. NaN leaves a gap.
type Series struct {
	Key
	// Lines after the first are thinner.
	Lines [][]float64
	// Low and High, if there are any, are the ends of bars at some points of the first line.
	Low, High []float64
	// Step is the distance between values along x. The default is 1.
	Step float64
	// At, if it is set, has the x of each value, in place of regular steps. Every value then gets a marker.
	At []float64
}

// The scales of a y axis.
const (
	Linear = "linear"
	Log    = "log"
)

// Scales lists them.
var Scales = []string{Linear, Log}

const (
	chartHeight vg.Length = 195
	barWidth    vg.Length = 0.8
	// MaxPoints bounds a line. A longer one shows the means of runs of points.
	MaxPoints = 400
	markers   = 8 // along a line
)

// scale returns the scale of the y axis, which reaches what is drawn. The bars do not affect whether it is logarithmic.
func (l Lines) scale() scale {
	var values, bars []float64
	for _, s := range slices.Concat(l.Series, l.Beside) {
		for n, line := range s.Lines {
			for _, point := range s.points(line) {
				if values = append(values, point.y); n == 0 && s.hasBar(point) {
					bars = append(bars, s.Low[int(point.x)], s.High[int(point.x)])
				}
			}
		}
	}
	s := newScale(values)
	switch {
	case l.Scale == Log:
		s.logarithmic = s.low != 0 || s.high != 0
	case l.Include != nil:
		s = linearScale(append(values, l.Include...)...)
	case l.Scale == Linear:
		s.logarithmic = false
	}
	s.reach(bars...)
	return s
}

// Figure draws the chart.
func (l Lines) Figure() Figure {
	p := Axes(l.X, l.Y)
	var legend []Key
	p.X.Min, p.X.Max = l.From, l.From
	counts := true
	var places []float64
	for _, s := range l.Series {
		for _, line := range s.Lines {
			p.X.Max = max(p.X.Max, l.From+float64(max(1, len(line)-1))*s.step())
		}
		places = append(places, s.At...)
		if counts = counts && s.step() == math.Floor(s.step()); s.Label != "" {
			legend = append(legend, s.Key)
		}
	}
	if legend != nil && l.Legend != "" {
		legend = slices.Insert(legend, 0, legendTitle(l.Legend))
	}
	if places != nil {
		linearScale(places...).apply(&p.X)
	} else if counts {
		p.X.Tick.Marker = Ticks{Least: 1}
		if math.Mod(p.X.Max, 10) == 9 {
			p.X.Max++ // to end on a round number
		}
	}
	place := l.scale().apply(&p.Y)
	p.Add(horizontalGrid(), marks(l.Marks), Painter(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i, s := range l.Series {
			side := (float64(i)+0.5)/float64(len(l.Series)) - 0.5
			s.draw(c, side, func(x, y float64) (_ vg.Point, onAxis bool) {
				y = place(y)
				return at(l.From+s.x(x), y), p.Y.Min <= y && y <= p.Y.Max
			})
		}
	}))
	return plotted(l.Title, legend, chartHeight, p)
}

func (s Series) step() float64 { return cmp.Or(s.Step, 1) }

// x returns the place of the value with an index.
func (s Series) x(index float64) float64 {
	if s.At != nil {
		return s.At[int(index)]
	}
	return index * s.step()
}

// shift returns a share below 1 for each of [ManyStyles]. Each falls in the widest gap that those before it leave.
func (s Style) shift() float64 {
	i := slices.IndexFunc(ManyStyles, func(other Style) bool { return other.Colour == s.Colour && other.Marker == s.Marker })
	return float64(bits.Reverse8(uint8(i))+64) / 256
}

// points returns what is drawn of a line. The markers are shifted by a share of the distance between them,
// so that those of different series do not overlap.
func (s Series) points(line []float64) []point {
	points := downsample(line)
	every := 1 + (len(points)-1)/markers
	first := int(s.shift() * float64(every))
	for i := range points {
		points[i].marked = s.At != nil || i%every == first
	}
	return points
}

// hasBar reports whether a point of the first line has one.
func (s Series) hasBar(p point) bool {
	return p.marked && drawable(p.y) && s.Low != nil && !math.IsNaN(s.Low[int(p.x)]) && !math.IsNaN(s.High[int(p.x)])
}

// A placer returns where a value is drawn. One that is not on the axis is drawn at its end.
type placer func(x, y float64) (_ vg.Point, onAxis bool)

// draw takes the side of the series among those of its chart, from −½ to ½.
func (s Series) draw(c draw.Canvas, side float64, at placer) {
	for n, line := range s.Lines {
		points, width := s.points(line), vg.Length(1.2)
		if n > 0 {
			width = 0.7
		}
		var run []vg.Point
		for i, point := range points {
			if !drawable(point.y) {
				continue
			}
			place, _ := at(point.x, point.y)
			run = append(run, place)
			ends := i == len(points)-1 || !drawable(points[i+1].y)
			if point.marked || ends && len(run) == 1 {
				c.DrawGlyphNoClip(s.glyph(), place)
			}
			if n == 0 && s.hasBar(point) {
				s.drawBar(c, point.x, s.nudge(len(points), side), at)
			}
			if ends {
				c.StrokeLines(s.Line(width), run)
				run = nil
			}
		}
	}
}

// nudge returns how far bars stand to the side where every point has one, so that no series hides another's.
func (s Series) nudge(points int, side float64) vg.Point {
	if s.At == nil && points > markers {
		return vg.Point{}
	}
	return vg.Point{X: vg.Length(5 * side)}
}

// drawBar leaves out the serif of an end that runs off the axis.
func (s Series) drawBar(c draw.Canvas, x float64, nudge vg.Point, at placer) {
	pen, serif := draw.LineStyle{Color: s.Colour, Width: barWidth}, vg.Point{X: 2}
	var ends []vg.Point
	for _, y := range []float64{s.Low[int(x)], s.High[int(x)]} {
		end, onAxis := at(x, y)
		end = end.Add(nudge)
		if ends = append(ends, end); onAxis {
			c.StrokeLines(pen, []vg.Point{end.Sub(serif), end.Add(serif)})
		}
	}
	c.StrokeLines(pen, ends)
}

type point struct {
	x, y   float64
	marked bool
}

// downsample returns a line's points, which are means over runs of points if it is long.
func downsample(line []float64) (points []point) {
	run := 1 + (len(line)-1)/MaxPoints
	for from := 0; from < len(line); from += run {
		part := line[from:min(from+run, len(line))]
		middle := float64(from) + float64(len(part)-1)/2
		points = append(points, point{x: middle, y: stats.Mean(slices.DeleteFunc(slices.Clone(part), math.IsNaN))})
	}
	return points
}
