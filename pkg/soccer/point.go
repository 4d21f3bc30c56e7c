package soccer

import "math"

// A Point is a place on the field, in metres from the centre spot, or a displacement. The team that
// plays attacks towards positive X, and its opponent towards negative X.
type Point struct{ X, Y float32 }

// tiny is added to a squared length so that its root is never zero. It changes no length above 10 µm.
const tiny = 1e-18

func (p Point) plus(q Point) Point  { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) minus(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// times converts its products, as length2 does, so that no compiler fuses them with a sum.
func (p Point) times(k float32) Point { return Point{float32(p.X * k), float32(p.Y * k)} }

func (p Point) length2() float32 { return float32(p.X*p.X) + float32(p.Y*p.Y) }

func (p Point) dot(q Point) float32 { return float32(p.X*q.X) + float32(p.Y*q.Y) }

// left returns p turned a quarter anticlockwise.
func (p Point) left() Point { return Point{-p.Y, p.X} }

// unit returns the direction of p, or zero for zero.
func (p Point) unit() Point { return p.times(1 / root(p.length2())) }

// root returns the length whose square is given. It is never zero.
func root(length2 float32) float32 { return float32(math.Sqrt(float64(length2 + tiny))) }

// clamp returns the value nearest x within ±limit.
func clamp(x, limit float32) float32 {
	if x > limit {
		return limit
	}
	if x < -limit {
		return -limit
	}
	return x
}
