package figure

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/brood/brood/cli/internal/analysis/stats"
)

// A scale places values on an axis.
type scale struct {
	// low and high are the values that the axis must reach.
	low, high   float64
	logarithmic bool
	// least is the smallest magnitude above 0. A logarithmic scale that has to show 0 is linear within it.
	least float64
	// clipped is set if penalties lie beyond the axis. They are drawn at its end.
	clipped bool
}

// newScale returns a scale for some values, which is logarithmic if a linear one would hide their course.
func newScale(values []float64) scale {
	values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !drawable(x) })
	var sizes []float64
	for _, x := range values {
		if x != 0 {
			sizes = append(sizes, math.Abs(x))
		}
	}
	slices.Sort(sizes)
	// An evaluator's penalty, such as 1e300, would flatten everything else even on a logarithmic axis.
	all := len(values)
	for i := 1; i < len(sizes); i++ {
		if penalty := sizes[i]; penalty > 1e12 && penalty/sizes[i-1] > 1e9 {
			values, sizes = slices.DeleteFunc(values, func(x float64) bool { return math.Abs(x) >= penalty }), sizes[:i]
		}
	}
	s := linearScale(values...)
	if s.clipped = len(values) < all; len(sizes) > 0 {
		small := sizes[0]
		if s.low <= 0 && s.high >= 0 {
			small = sizes[len(sizes)/4] // a curve that passes 0 has a few tiny values by chance
		}
		s.logarithmic = sizes[len(sizes)-1]/small > stats.WideRatio
		s.least = max(1e-300, sizes[0])
	}
	return s
}

// linearScale returns a linear scale for some values.
func linearScale(values ...float64) scale {
	if values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !drawable(x) }); len(values) == 0 {
		return scale{}
	}
	return scale{low: slices.Min(values), high: slices.Max(values)}
}

func drawable(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// reach widens the scale for the ends of bars, but not for penalties. A logarithmic scale stays on its side of 0,
// and goes towards 0 by no more decades than it has, or by one. A bar that goes further runs off the axis.
func (s *scale) reach(values ...float64) {
	floor := s.least / max(10, s.most()/s.least)
	for _, x := range values {
		penalty := s.clipped && math.Abs(x) > 1e3*s.most()
		nearZero := s.logarithmic && (s.low >= 0 && x <= floor || s.high <= 0 && x >= -floor)
		if !drawable(x) || penalty || nearZero {
			continue
		}
		if s.low, s.high = min(s.low, x), max(s.high, x); s.low >= 0 || s.high <= 0 {
			s.least = min(s.least, math.Abs(x))
		}
	}
}

// apply gives an axis the scale, with a little room at its ends, and returns where on it a value lies.
func (s scale) apply(axis *plot.Axis) (place func(float64) float64) {
	var remarks []string
	switch {
	case s.logarithmic: // gonum's own log scale has no 0, and squeezes a plot to make room for its label
		place, axis.Tick.Marker, remarks = s.logPlace, plot.TickerFunc(s.decades), []string{"log scale"}
	case s.most() > 1e300: // differences would overflow
		place, remarks = func(x float64) float64 { return x / 1e300 }, []string{"× 1e300"}
	default:
		place = func(x float64) float64 { return x }
	}
	if s.clipped {
		remarks = append(remarks, "penalties at the edge")
	}
	if remarks != nil {
		label := axis.Label.Text + " (" + strings.Join(remarks, ", ") + ")"
		axis.Label.Text = strings.Replace(label, ") (", ", ", 1) // one bracket, with the unit
	}
	low, high := place(s.low), place(s.high)
	room, size := (high-low)/30, max(-low, high)
	if room <= size*1e-12+1e-300 {
		room = max(size/10, 0.1)
	}
	axis.Min, axis.Max = low-room, high+room
	return place
}

// most returns the largest magnitude.
func (s scale) most() float64 { return max(-s.low, s.high) }

func (s scale) hasZero() bool { return s.low <= 0 && s.high >= 0 }

func (s scale) logPlace(x float64) float64 {
	decades := func(x float64) float64 { return math.Log10(math.Abs(x)) - math.Log10(s.least) }
	switch {
	case s.low > 0:
		return decades(max(x, 0))
	case s.high < 0:
		return -decades(min(x, 0))
	}
	linearPart := cmp.Or(decades(s.most())/6, 1) // keeps the label of 0 clear of its neighbours
	return math.Copysign(max(0, decades(x))+linearPart*math.Pow(10, min(0, decades(x))), x)
}

// decades marks a logarithmic axis at 0 and at powers of ten of either sign, where they lie on it.
func (s scale) decades(low, high float64) []plot.Tick {
	values, spacing := []float64{0}, Ticks{Least: 1, Most: 8}
	if s.low < 0 && s.high > 0 {
		spacing.Most = 4
	}
	for _, tick := range spacing.Ticks(math.Floor(math.Log10(s.least)), min(308, math.Log10(s.most())+0.5)) {
		values = append(values, math.Pow10(int(tick.Value)), -math.Pow10(int(tick.Value)))
	}
	mark := func(values []float64) (ticks []plot.Tick) {
		for _, x := range values {
			inLinearPart := s.hasZero() && x != 0 && math.Abs(x) < s.least
			if at := s.logPlace(x); low <= at && at <= high && !inLinearPart {
				ticks = append(ticks, plot.Tick{Value: at, Label: number(x, 3)})
			}
		}
		return ticks
	}
	if ticks := mark(values); len(ticks) >= 3 || s.low == s.high {
		return ticks
	}
	// A short axis also gets marks at 2 and 5 times a power of ten, and a very short one gets even steps.
	var finer []float64
	for _, x := range values[1:] {
		finer = append(finer, 2*x, 5*x)
	}
	if ticks := mark(append(finer, values...)); len(ticks) >= 3 {
		return ticks
	}
	values = nil
	for _, tick := range (Ticks{Most: 5}).Ticks(s.low, s.high) {
		values = append(values, tick.Value)
	}
	return mark(values)
}
