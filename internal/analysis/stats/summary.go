// Package stats has the statistics that compare conditions over their replications. Samples hold
// finite numbers, and no result depends on their order.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/brood/brood/internal/base/random"
)

// Mean returns the mean of a sample, or NaN if it is empty.
func Mean(sample []float64) float64 { return mean(sorted(sample)) }

// Median returns the median of a sample that is not empty.
func Median(sample []float64) float64 { return median(sorted(sample)) }

// Deviation returns the sample standard deviation, or 0 for a single number.
func Deviation(sample []float64) float64 {
	if len(sample) < 2 || slices.Min(sample) == slices.Max(sample) {
		return 0
	}
	return stat.StdDev(sorted(sample), nil)
}

func sorted(sample []float64) []float64 { return slices.Sorted(slices.Values(sample)) }

// mean sums the excess over the first number, so that the mean of equal numbers is exact.
func mean(sample []float64) float64 {
	if len(sample) == 0 {
		return math.NaN()
	}
	excess := 0.0
	for _, x := range sample {
		excess += x - sample[0]
	}
	return sample[0] + excess/float64(len(sample))
}

func median(sorted []float64) float64 {
	return sorted[(len(sorted)-1)/2]/2 + sorted[len(sorted)/2]/2
}

// An Estimate is a statistic with its 95% percentile bootstrap interval.
type Estimate struct{ Value, Low, High float64 }

// Resamples is the number of bootstrap resamples behind an [Estimate].
const Resamples = 10000

// Bootstrap estimates the mean and median of a sample. What the sample is too small for is NaN.
// The resamples come from a fixed stream, so a sample always gets the same intervals.
func Bootstrap(sample []float64) (ofMean, ofMedian Estimate) {
	if len(sample) < 2 {
		alone := Estimate{math.NaN(), math.NaN(), math.NaN()}
		if len(sample) == 1 {
			alone.Value = sample[0]
		}
		return alone, alone
	}
	sample = sorted(sample)
	draw := random.New(0)
	means, medians := make([]float64, Resamples), make([]float64, Resamples)
	copies, resample := make([]int, len(sample)), make([]float64, 0, len(sample))
	for r := range Resamples {
		clear(copies)
		for range sample {
			copies[draw.IntN(len(sample))]++
		}
		resample = resample[:0]
		for i, count := range copies {
			for range count {
				resample = append(resample, sample[i])
			}
		}
		means[r], medians[r] = mean(resample), median(resample)
	}
	return estimate(mean(sample), means), estimate(median(sample), medians)
}

func estimate(value float64, resampled []float64) Estimate {
	slices.Sort(resampled)
	const tail = Resamples / 40
	return Estimate{value, resampled[tail], resampled[Resamples-1-tail]}
}
