// Package activation holds the curves of the neural networks, as minimax fits that use only
// float32 + − × ÷ and so give the same bits everywhere. The plain networks, the vector kernels and
// exported controllers all take their coefficients from here.
package activation

// The logistic is ½ + x·(P0 + q·(P1 + q)) / (Q0 + q·(Q1 + q·Q2)), with q = x² and x held to ±Limit.
const (
	Limit = 9
	P0    = 22696.744
	P1    = 586.50174
	Q0    = 90796.519
	Q1    = 9904.8715
	Q2    = 74.527882
)

// Logistic returns 1/(1 + e⁻ˣ), to 1.2e-5 within ±Limit and 1.2e-4 beyond. It is never 0 or 1.
func Logistic(x float32) float32 {
	x = max(-Limit, min(x, Limit))
	q := float32(x * x)
	numerator := float32(x * (float32((q+P1)*q) + P0))
	denominator := float32((float32(q*Q2)+Q1)*q) + Q0
	return numerator/denominator + 0.5
}

// An Odd polynomial has the coefficients of z, z³, z⁵, z⁷ and z⁹.
type Odd [5]float32

// The covariance rule's curves, for |z| ≤ ½.
var (
	Arctan4 = Odd{3.9734988, -18.342074, 98.74809, -320.65069, 426.69334} // arctan 4z, to 1.1e-3
	Tanh4   = Odd{3.985382, -19.87509, 93.18589, -269.16557, 331.32391}   // tanh 4z, to 6e-4
)

// At evaluates the polynomial by Horner's rule.
func (p *Odd) At(z float32) float32 {
	q, sum := float32(z*z), p[len(p)-1]
	for i := len(p) - 2; i >= 0; i-- {
		sum = float32(sum*q) + p[i]
	}
	return float32(sum * z)
}
