package arena

import (
	"iter"
	"math"
)

// This geometry lays out worlds and draws starts, so it reaches results: each product is converted
// to keep the compiler from fusing it, and sines are our own.

func (p Point) plus(q Point) Point       { return Point{p[0] + q[0], p[1] + q[1]} }
func (p Point) minus(q Point) Point      { return Point{p[0] - q[0], p[1] - q[1]} }
func (p Point) times(k float64) Point    { return Point{float64(p[0] * k), float64(p[1] * k)} }
func (p Point) dot(q Point) float64      { return float64(p[0]*q[0]) + float64(p[1]*q[1]) }
func (p Point) cross(q Point) float64    { return float64(p[0]*q[1]) - float64(p[1]*q[0]) }
func (p Point) length() float64          { return math.Sqrt(p.dot(p)) }
func (p Point) distance(q Point) float64 { return p.minus(q).length() }

// direction returns the unit vector at an angle in degrees. It is exact along the axes.
func direction(degrees float64) Point {
	quarters := math.Round(degrees / 90)
	x := float64((degrees - float64(quarters*90)) * (math.Pi / 180))
	square, cos, sin := float64(x*x), 1.0, 1.0
	for n := 16.0; n > 0; n -= 2 { // Taylor's series, which for |x| ≤ π/4 have converged by here
		cos = 1 - float64(cos*square)/(n*(n-1))
		sin = 1 - float64(sin*square)/(n*(n+1))
	}
	p := Point{cos, float64(sin * x)}
	for range int(quarters) & 3 {
		p = Point{-p[1], p[0]}
	}
	return p
}

// touching is the distance, in millimetres, within which two points count as one.
const touching = 0.01

// An edge is a straight piece of wall or obstacle.
type edge struct {
	from, to   Point
	brightness float64
}

func (e edge) length() float64 { return e.to.distance(e.from) }

func (e edge) tangent() Point {
	d, length := e.to.minus(e.from), e.length()
	return Point{d[0] / length, d[1] / length}
}

func (e edge) reversed() edge { return edge{e.to, e.from, e.brightness} }

// along returns how far from the edge's beginning the foot of p is.
func (e edge) along(p Point) float64 { return e.tangent().dot(p.minus(e.from)) }

// beside returns how far to the left of the edge's line p is.
func (e edge) beside(p Point) float64 { return e.tangent().cross(p.minus(e.from)) }

func (e edge) distance(p Point) float64 {
	d, offset := e.to.minus(e.from), p.minus(e.from)
	return offset.distance(d.times(max(0, min(offset.dot(d)/d.dot(d), 1))))
}

// spans reports whether the edge comes within a margin of a coordinate along an axis.
func (e *edge) spans(axis int, x, margin float64) bool {
	return (e.from[axis]-x)*(e.to[axis]-x) <= 0 || min(math.Abs(e.from[axis]-x), math.Abs(e.to[axis]-x)) <= margin
}

// crosses reports whether each edge has its ends on either side of the other.
func (e edge) crosses(f edge) bool {
	parts := func(e, f edge) bool {
		a, b := e.beside(f.from), e.beside(f.to)
		return min(a, b) < -touching && max(a, b) > touching
	}
	return parts(e, f) && parts(f, e)
}

// chain yields the edges through some points, passing over a point that repeats the last.
func chain(points []Point, brightness float64) iter.Seq[edge] {
	return func(yield func(edge) bool) {
		from := points[0]
		for _, to := range points[1:] {
			if from.distance(to) <= touching {
				continue
			}
			if !yield(edge{from, to, brightness}) {
				return
			}
			from = to
		}
	}
}

// A polygon is a closed loop of edges.
type polygon []edge

// area is positive if the loop runs anticlockwise.
func (g polygon) area() float64 {
	sum := 0.0
	for _, e := range g {
		sum += e.from.cross(e.to)
	}
	return sum / 2
}

// contains counts the edges that a ray from p to the right crosses.
func (g polygon) contains(p Point) bool {
	inside := false
	for _, e := range g {
		rising := e.to[1] > p[1]
		if rising != (e.from[1] > p[1]) && rising == (e.to.minus(e.from).cross(p.minus(e.from)) > 0) {
			inside = !inside
		}
	}
	return inside
}

// insideOut reports whether an anticlockwise loop has its inside only on the right of e, as half of a figure of eight has.
func (g polygon) insideOut(e edge) bool {
	t := e.tangent()
	middle, left := e.from.plus(e.to).times(0.5), Point{-t[1], t[0]}.times(2*touching)
	return g.contains(middle.minus(left)) && !g.contains(middle.plus(left))
}

// A box is a rectangle along the axes.
type box struct{ low, high Point }

// contains leaves out the border, so the zero box is empty.
func (b *box) contains(p Point) bool {
	return b.low[0] < p[0] && p[0] < b.high[0] && b.low[1] < p[1] && p[1] < b.high[1]
}

// spans is as an edge's.
func (b *box) spans(axis int, x, margin float64) bool {
	return math.Abs(x+x-b.low[axis]-b.high[axis]) <= b.high[axis]-b.low[axis]+margin+margin
}

// around returns the least box that holds some points.
func around(points []Point) box {
	b := box{points[0], points[0]}
	for _, p := range points {
		for axis, x := range p {
			b.low[axis], b.high[axis] = min(b.low[axis], x), max(b.high[axis], x)
		}
	}
	return b
}

func (g polygon) box() box {
	corners := make([]Point, len(g))
	for i, e := range g {
		corners[i] = e.from
	}
	return around(corners)
}

func (r Region) shapeless() bool { return r.Radius == 0 && r.Size == Point{} }

// within returns the part of b that can hold the region. A shapeless region is everywhere.
func (r Region) within(b box) box {
	if r.shapeless() {
		return b
	}
	for axis, centre := range r.At {
		half := max(r.Radius, float64(r.Size[axis]/2))
		b.low[axis], b.high[axis] = max(b.low[axis], centre-half), min(b.high[axis], centre+half)
	}
	return b
}

// discSides is the number of sides of the regular polygon that stands for a round obstacle.
const discSides = 16

// Outline returns the corners of the obstacle as it is simulated: two for a thin wall.
func (o Obstacle) Outline() []Point {
	var corners []Point
	switch {
	case len(o.Points) > 0:
		return o.Points
	case o.Radius > 0:
		for i := range discSides {
			corners = append(corners, o.At.plus(direction(float64(i*360)/discSides).times(o.Radius)))
		}
	default:
		x, y := float64(o.Size[0]/2), float64(o.Size[1]/2)
		for _, corner := range []Point{{-x, -y}, {x, -y}, {x, y}, {-x, y}} {
			corners = append(corners, o.At.plus(corner))
		}
	}
	return corners
}
