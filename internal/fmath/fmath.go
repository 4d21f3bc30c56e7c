// Package fmath has logarithms and exponentials that give the same bits on every processor, which
// those of package math do not. Each product is converted before it is added, because only a
// conversion stops the compiler from fusing the two.
package fmath

import "math"

var oddReciprocals = [...]float64{1.0 / 23, 1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3, 1}

// split returns e and ln m, where x = m·2ᵉ and m lies in [√½, √2).
func split(x float64) (e, logM float64) {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = float64(2*m), exponent-1
	}
	// ln m = 2·artanh s, whose series has converged by s²³ for |s| < 0.172.
	s := (m - 1) / (m + 1)
	square, sum := float64(s*s), 0.0
	for _, term := range &oddReciprocals {
		sum = float64(sum*square) + term
	}
	return float64(exponent), float64(2 * s * sum)
}

// Log returns the natural logarithm of a positive, finite x.
func Log(x float64) float64 {
	e, logM := split(x)
	return float64(e*math.Ln2) + logM
}

// Log2 returns the binary logarithm of a positive, finite x. It is exact for powers of two.
func Log2(x float64) float64 {
	e, logM := split(x)
	return e + float64(logM*math.Log2E)
}

// Exp returns eˣ.
func Exp(x float64) float64 {
	x = max(-800, min(x, 800))
	// ln 2 in two parts, so that k times the first is exact.
	const ln2High, ln2Low = 0x1.62e42fp-1, math.Ln2 - 0x1.62e42fp-1
	k := math.Floor(float64(x*math.Log2E) + 0.5)
	r := x - float64(k*ln2High) - float64(k*ln2Low)
	sum := 1.0
	for n := 14.0; n > 0; n-- {
		sum = 1 + float64(sum*r)/n
	}
	return math.Ldexp(sum, int(k))
}
