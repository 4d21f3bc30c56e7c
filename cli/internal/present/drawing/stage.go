// Package drawing shows worlds and soccer fields, and what moves in them: as pictures, as animations,
// and as data for the report's player.
package drawing

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/pkg/arena"
)

type point = arena.Point

// A Stage is the part of a scene that stands still.
type Stage struct {
	low, high point
	room      []point // what the stage frames
	unit      string
	paint     func(pen)
}

// newStage frames some points with a margin.
func newStage(corners []point, unit string, paint func(pen)) *Stage {
	s := &Stage{low: corners[0], high: corners[0], room: corners, unit: unit, paint: paint}
	for _, corner := range corners {
		for axis, x := range corner {
			s.low[axis], s.high[axis] = min(s.low[axis], x), max(s.high[axis], x)
		}
	}
	longest := max(s.size(0), s.size(1))
	for axis := range s.low {
		margin := max(longest/28, (longest/5-s.size(axis))/2) // a corridor still needs room for its axis
		s.low[axis], s.high[axis] = s.low[axis]-margin, s.high[axis]+margin
	}
	return s
}

func (s *Stage) size(axis int) float64 { return s.high[axis] - s.low[axis] }

// fit returns the size at which the stage fills a width, unless that would make it very tall.
func (s *Stage) fit(width vg.Length) vg.Point {
	scale := width / vg.Length(max(s.size(0), s.size(1)/1.2))
	return vg.Point{X: vg.Length(s.size(0)), Y: vg.Length(s.size(1))}.Scale(scale)
}

func (s *Stage) pen(c draw.Canvas) pen {
	return pen{c, s.low, c.Size().X / vg.Length(s.size(0))}
}

// Backdrop returns the bare stage, from edge to edge.
func (s *Stage) Backdrop() figure.Figure {
	size := s.fit(figure.Column)
	return figure.Figure{Width: size.X, Height: size.Y, Draw: func(c draw.Canvas) { s.paint(s.pen(c)) }}
}

// picture draws the stage between axes of equal scale, and then calls more to draw on it.
func (s *Stage) picture(title string, legend []figure.Key, width vg.Length, more func(pen)) figure.Figure {
	p := figure.Axes("x ("+s.unit+")", "y ("+s.unit+")")
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = s.low[0], s.high[0], s.low[1], s.high[1]
	ticks := func(axis int) plot.Ticker {
		return figure.Ticks{Most: max(2.5, float64(s.fit(width).X/45)*s.size(axis)/s.size(0))}
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = ticks(0), ticks(1)
	p.Add(figure.Painter(func(c draw.Canvas, _ func(x, y float64) vg.Point) {
		s.paint(s.pen(c))
		more(s.pen(c))
	}))
	// Measure the space that the axes need on a square canvas, and give the stage the rest.
	square := vg.Point{X: width, Y: width}
	frame := square.Sub(p.DataCanvas(figure.Inset(draw.Canvas{Rectangle: vg.Rectangle{Max: square}})).Size())
	size := s.fit(width - frame.X).Add(frame)
	return figure.Headed(title, legend, width, size.Y, func(c draw.Canvas) {
		p.Draw(figure.Inset(draw.Crop(c, 0, size.X-width, 0, 0)))
	})
}

// A pen draws in a stage's units.
type pen struct {
	draw.Canvas
	origin point
	scale  vg.Length
}

func (p pen) at(q point) vg.Point {
	return p.Min.Add(vg.Point{X: vg.Length(q[0] - p.origin[0]), Y: vg.Length(q[1] - p.origin[1])}.Scale(p.scale))
}

func (p pen) all(points []point) []vg.Point {
	placed := make([]vg.Point, len(points))
	for i, q := range points {
		placed[i] = p.at(q)
	}
	return placed
}

func (p pen) fill(colour color.Color, corners []point) { p.FillPolygon(colour, p.all(corners)) }

func (p pen) line(colour color.Color, width vg.Length, points ...point) {
	p.StrokeLines(draw.LineStyle{Color: colour, Width: width}, p.all(points))
}

// round returns a circle. Its radius is in the page's units, not the stage's.
func (p pen) round(centre point, radius vg.Length) (path vg.Path) {
	path.Move(p.at(centre).Add(vg.Point{X: radius}))
	path.Arc(p.at(centre), radius, 0, 2*math.Pi)
	path.Close()
	return path
}

// disc draws a disc with a dark rim. Its radius is in the page's units.
func (p pen) disc(colour color.Color, centre point, radius vg.Length) {
	path := p.round(centre, radius)
	p.SetColor(colour)
	p.Fill(path)
	p.SetLineStyle(draw.LineStyle{Color: figure.Ink, Width: 0.7})
	p.Stroke(path)
}

func distance(a, b point) float64 { return math.Hypot(a[0]-b[0], a[1]-b[1]) }

// centre returns that of the rectangle round some points.
func centre(points []point) point {
	box := newStage(points, "", nil)
	return point{(box.low[0] + box.high[0]) / 2, (box.low[1] + box.high[1]) / 2}
}

// towards returns the point at a distance from another, in a direction in degrees.
func towards(from point, degrees, distance float64) point {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return point{from[0] + distance*cos, from[1] + distance*sin}
}

// sides is the number of sides of the polygon that stands for a circle.
const sides = 48

func circle(centre point, radius float64) []point {
	corners := make([]point, sides)
	for i := range corners {
		corners[i] = towards(centre, float64(i)*360/sides, radius)
	}
	return corners
}

func rectangle(centre point, width, height float64) []point {
	left, right, bottom, top := centre[0]-width/2, centre[0]+width/2, centre[1]-height/2, centre[1]+height/2
	return []point{{left, bottom}, {right, bottom}, {right, top}, {left, top}}
}

func closed(corners []point) []point {
	return append(corners[:len(corners):len(corners)], corners[:min(2, len(corners))]...)
}

// clip returns the part of a polygon that lies in a convex, anticlockwise window (Sutherland and Hodgman).
func clip(polygon, window []point) []point {
	for i, a := range window {
		b := window[(i+1)%len(window)]
		left := func(q point) float64 { return (b[0]-a[0])*(q[1]-a[1]) - (b[1]-a[1])*(q[0]-a[0]) }
		var kept []point
		for j, from := range polygon {
			to := polygon[(j+1)%len(polygon)]
			if left(from) >= 0 {
				kept = append(kept, from)
			}
			if left(from)*left(to) < 0 {
				share := left(from) / (left(from) - left(to))
				kept = append(kept, point{from[0] + share*(to[0]-from[0]), from[1] + share*(to[1]-from[1])})
			}
		}
		polygon = kept
	}
	return polygon
}

// partsWithin returns the parts of a line that lie in a polygon, which need not be convex.
func partsWithin(line, polygon []point) (parts [][]point) {
	open := false
	for i, from := range line[:len(line)-1] {
		to := line[i+1]
		at := func(share float64) point {
			return point{from[0] + share*(to[0]-from[0]), from[1] + share*(to[1]-from[1])}
		}
		cuts := slices.Concat([]float64{0}, crossings(from, to, polygon), []float64{1})
		for k, cut := range cuts[1:] {
			switch inside := contains(polygon, at((cuts[k]+cut)/2)); {
			case inside && open:
				parts[len(parts)-1] = append(parts[len(parts)-1], at(cut))
			case inside:
				parts, open = append(parts, []point{at(cuts[k]), at(cut)}), true
			default:
				open = false
			}
		}
	}
	return parts
}

// crossings returns the shares of the way between two points at which it crosses a side of a polygon, in order.
func crossings(from, to point, polygon []point) (shares []float64) {
	left := func(a, b, q point) float64 { return (b[0]-a[0])*(q[1]-a[1]) - (b[1]-a[1])*(q[0]-a[0]) }
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		before, after := left(a, b, from), left(a, b, to)
		if before > 0 != (after > 0) && left(from, to, a) > 0 != (left(from, to, b) > 0) {
			shares = append(shares, before/(before-after))
		}
	}
	slices.Sort(shares)
	return shares
}

// contains counts the crossings on the way from a point to far outside.
func contains(polygon []point, q point) bool {
	return len(crossings(q, point{q[0] + 1e6, q[1]}, polygon))%2 == 1
}
