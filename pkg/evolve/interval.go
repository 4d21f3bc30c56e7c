package evolve

import "math"

// An interval is the bounds of one real. The optimisers differ in how they bring a value back into it.
type interval struct{ low, high float64 }

func (b interval) width() float64 { return b.high - b.low }

func (b interval) valid() bool { return b.width() > 0 && b.width() < 1e200 }

func (b interval) contains(x float64) bool { return x >= b.low && x <= b.high }

func (b interval) clip(x float64) float64 {
	// Choosing between integers takes no branch, which genes near a bound would make hard to predict.
	bits, low, high := math.Float64bits(x), math.Float64bits(b.low), math.Float64bits(b.high)
	if x > b.high {
		bits = high
	}
	if x < b.low {
		bits = low
	}
	return math.Float64frombits(bits)
}

// reflect mirrors x at the bounds until it lies within them. Unlike clipping, this leaves no
// plateau outside the bounds and piles nothing up on them.
func (b interval) reflect(x float64) float64 {
	if b.contains(x) {
		return x
	}
	offset := math.Abs(math.Remainder(x-b.low, 2*b.width()))
	return min(b.low+offset, b.high)
}

// margin is how far from a bound fold starts to bend.
func (b interval) margin() float64 { return float64(b.width() / 32) }

// fold is reflect with the corners rounded into parabolas, as in Hansen's box transformation. An
// optimum on a bound then looks like a smooth minimum, on which CMA-ES converges at its usual rate.
func (b interval) fold(x float64) float64 {
	a := b.margin()
	x = interval{b.low - a, b.high + a}.reflect(x)
	switch {
	case x < b.low+a:
		d := x - (b.low - a)
		return b.low + float64(d*(d/(4*a)))
	case x > b.high-a:
		d := b.high + a - x
		return b.high - float64(d*(d/(4*a)))
	}
	return x
}

// unfold returns a value that fold takes to x.
func (b interval) unfold(x float64) float64 {
	switch a := b.margin(); {
	case x < b.low+a:
		return b.low - a + float64(2*a*math.Sqrt((x-b.low)/a))
	case x > b.high-a:
		return b.high + a - float64(2*a*math.Sqrt((b.high-x)/a))
	}
	return x
}
