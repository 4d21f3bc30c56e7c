package evolve

import (
	"math"
	"slices"
	"testing"

	"github.com/brood/brood/internal/random"
)

func TestTheTreeFindsTheSameDistancesAsAComparisonOfAllPairs(t *testing.T) {
	stream := random.New(1)
	for name, draw := range map[string]func() float64{
		"uniform":     stream.Float64,
		"on a grid":   func() float64 { return float64(stream.IntN(3)) },
		"coinciding":  func() float64 { return 0.1 },
		"skewed":      func() float64 { return math.Ldexp(stream.Float64(), stream.IntN(400)-200) },
		"overflowing": func() float64 { return math.MaxFloat64 * (stream.Float64() - stream.Float64()) },
	} {
		for _, dimensions := range []int{1, 2, 7} {
			points := make([]float64, 300*dimensions)
			for i := range points {
				points[i] = draw()
			}
			for own, got := range sparseness(points, dimensions, 200) {
				distances := make([]float64, 300)
				for i, x := range points {
					distances[i/dimensions] += square(points[own*dimensions+i%dimensions] - x)
				}
				slices.Sort(distances)
				var sum float64
				for _, squared := range distances[1:][:neighbours] { // The first is its own.
					sum += math.Sqrt(squared)
				}
				if got != sum/neighbours {
					t.Fatalf("%s in %d dimensions: point %d has %v, want %v", name, dimensions, own, got, sum/neighbours)
				}
			}
		}
	}
}
