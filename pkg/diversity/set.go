package diversity

import (
	"iter"
	"math/bits"
	"slices"
)

// A set holds vertices as bits. Sets that meet in an operation have the same length.
type set []uint64

func newSet(vertices int) set { return make(set, (vertices+63)/64) }

func (s set) add(v int)      { s[v>>6] |= 1 << (v & 63) }
func (s set) remove(v int)   { s[v>>6] &^= 1 << (v & 63) }
func (s set) has(v int) bool { return s[v>>6]>>(v&63)&1 != 0 }

func (s set) empty() bool {
	return !slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

// intersect removes the vertices that other lacks.
func (s set) intersect(other set) {
	for i := range s {
		s[i] &= other[i]
	}
}

func (s set) intersection(other set) set {
	both := slices.Clone(s)
	both.intersect(other)
	return both
}

// countWithout returns the number of vertices that other lacks.
func (s set) countWithout(other set) int {
	count := 0
	for i, word := range s {
		count += bits.OnesCount64(word &^ other[i])
	}
	return count
}

// withinBelow reports whether other has every vertex of s that is less than limit.
func (s set) withinBelow(other set, limit int) bool {
	for i, word := range s {
		if outside := word &^ other[i]; outside != 0 {
			return i<<6+bits.TrailingZeros64(outside) >= limit
		}
	}
	return true
}

// all yields the vertices in rising order, leaving out those that are removed on the way.
func (s set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range s {
			for word := s[i]; word != 0; word &= (word - 1) & s[i] {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
