package stats

import (
	"math"
	"testing"
)

func TestSignedRankAgreesWithSciPy(t *testing.T) {
	var many []float64
	for i := 1.0; i <= 60; i++ {
		many = append(many, math.Copysign(i, math.Mod(i, 3)-0.5))
	}
	for want, differences := range map[float64][]float64{
		0.041259765625:      {6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75}, // Darwin's maize
		0.03590012321587811: many,
		0.03125:             {1, 1, 1, 0, 2, 2, 2}, // two of the 2⁶ choices of signs are as extreme
		1:                   {0, 0},
	} {
		if got := SignedRank(differences); math.Abs(got-want) > 1e-12 {
			t.Errorf("%v gives %v, want %v", differences, got, want)
		}
	}
}
