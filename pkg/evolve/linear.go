package evolve

import "math"

// The linear algebra that reaches a result is written here, in a fixed order and with every product
// converted, so that no processor fuses it or sums it differently.

func square(x float64) float64 { return float64(x * x) }

// dot returns the inner product of a with the start of b. Its four sums run side by side.
func dot(a, b []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += float64(a[0] * b[0])
		s1 += float64(a[1] * b[1])
		s2 += float64(a[2] * b[2])
		s3 += float64(a[3] * b[3])
	}
	for i, x := range a {
		s0 += float64(x * b[i])
	}
	return (s0 + s1) + (s2 + s3)
}

// addScaled adds factor times the start of x to sum.
func addScaled(sum []float64, factor float64, x []float64) {
	for i, value := range x[:len(sum)] {
		sum[i] += float64(factor * value)
	}
}

// A triangle is the lower half of a square matrix, row after row.
type triangle []float64

func newTriangle(n int) triangle { return make(triangle, n*(n+1)/2) }

// row returns the entries of row i, up to the diagonal.
func (t triangle) row(i int) []float64 { return t[i*(i+1)/2:][:i+1] }

func (t triangle) setIdentity(n int) {
	clear(t)
	for i := range n {
		t.row(i)[i] = 1
	}
}

// setCholesky makes t the factor L of the correlation matrix c = L·Lᵀ. It fails if the condition
// number of c is seen to pass 1e14, where rounding would spoil the factor.
func (t triangle) setCholesky(c triangle, n int) (ok bool) {
	for i := range n {
		row, target := t.row(i), c.row(i)
		for j := range i {
			above := t.row(j)
			row[j] = (target[j] - dot(row[:j], above)) / above[j]
		}
		pivot := target[i] - dot(row[:i], row)
		if !(pivot > 1e-14) {
			return false
		}
		row[i] = math.Sqrt(pivot)
	}
	return true
}

func sum(x []float64) (total float64) {
	for _, value := range x {
		total += value
	}
	return total
}

func scale(x []float64, factor float64) {
	for i := range x {
		x[i] = float64(x[i] * factor)
	}
}
