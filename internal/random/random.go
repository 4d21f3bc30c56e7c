// Package random gives random streams that are keyed by purpose and place, so that a draw never
// depends on which worker, batch or lane makes it.
package random

import (
	"math"
	"math/bits"

	"github.com/brood/brood/internal/fmath"
)

// golden is 2⁶⁴ over the golden ratio: the increment of SplitMix64.
const golden = 0x9e3779b97f4a7c15

// mix is the finaliser of SplitMix64 (Steele, Lea and Flood), a bijection.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Derive returns the key of a place below parent. The order of the path matters, and
// Derive(k, a, b) equals Derive(Derive(k, a), b).
func Derive(parent uint64, path ...uint64) uint64 {
	for _, step := range path {
		parent = mix(mix(parent+golden) ^ step)
	}
	return parent
}

// A Stream is a SplitMix64 sequence. Its value is its whole state, so it can be stored and resumed.
type Stream uint64

// New returns the stream of a place below parent.
func New(parent uint64, path ...uint64) Stream { return Stream(Derive(parent, path...)) }

// Uint64 returns 64 random bits.
func (s *Stream) Uint64() uint64 {
	*s += golden
	return mix(uint64(*s))
}

// Skip passes over n draws of Uint64.
func (s *Stream) Skip(n int) { *s += Stream(n) * golden }

// Float64 returns a uniform number in [0, 1).
func (s *Stream) Float64() float64 { return float64(float64(s.Uint64()>>11) * 0x1p-53) }

// Misses draws as Float64 does until a number is below chance, at most n times. It returns how many were not.
func (s *Stream) Misses(chance float64, n int) (misses int) {
	stream, below := *s, uint64(math.Ceil(chance*0x1p53))
	for misses < n && stream.Uint64()>>11 >= below {
		misses++
	}
	*s = stream
	return misses
}

// Float32 returns a uniform number in [0, 1).
func (s *Stream) Float32() float32 { return float32(float32(s.Uint64()>>40) * 0x1p-24) }

// IntN returns a uniform integer in [0, n). Its bias is below n/2⁶⁴.
func (s *Stream) IntN(n int) int {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(high)
}

// Normal returns a standard normal number, by Marsaglia's polar method.
func (s *Stream) Normal() float64 {
	for {
		u, v := float64(2*s.Float64())-1, float64(2*s.Float64())-1
		if r := float64(u*u) + float64(v*v); r > 0 && r < 1 {
			return float64(u * math.Sqrt(-2*fmath.Log(r)/r))
		}
	}
}

// Shuffle puts items in a uniformly random order.
func Shuffle[T any](s *Stream, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := s.IntN(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}
