package stats

import (
	"math"
	"slices"
)

// SignedRank returns the two-sided p-value of Wilcoxon's test that paired differences centre on 0. It leaves out
// zeros, and gives equal sizes their mean rank. P is exact for up to 50 differences, and else from the normal approximation.
func SignedRank(differences []float64) float64 {
	differences = slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	var ranks []int // doubled, so that they are whole
	positive, total, squares := 0, 0, 0.0
	for _, d := range differences {
		rank := 1
		for _, other := range differences {
			if math.Abs(other) < math.Abs(d) {
				rank += 2
			} else if math.Abs(other) == math.Abs(d) {
				rank++
			}
		}
		if ranks, total, squares = append(ranks, rank), total+rank, squares+float64(rank*rank); d > 0 {
			positive += rank
		}
	}
	lesser := min(positive, total-positive)
	if len(ranks) > 50 {
		return math.Erfc(float64(total-2*lesser) / math.Sqrt(2*squares))
	}
	ways := make([]float64, lesser+1) // to choose signs with each sum of positive ranks
	ways[0] = 1
	for _, rank := range ranks {
		for sum := lesser; sum >= rank; sum-- {
			ways[sum] += ways[sum-rank]
		}
	}
	tail := 0.0
	for _, count := range ways {
		tail += count
	}
	return min(1, math.Ldexp(tail, 1-len(ranks)))
}

// LeastSignedRankP returns the p-value of n differences that all have one sign.
func LeastSignedRankP(n int) float64 { return min(1, math.Ldexp(1, 1-n)) }
