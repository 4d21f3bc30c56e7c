package sim

import (
	"encoding/binary"
	"math/bits"
)

// orderBySimilarity rearranges indices of genomes so that each is followed by the most alike of those
// still to come. Similar genomes in neighbouring lanes share most of their weight updates.
func orderBySimilarity(order []int, genomes [][]byte) {
	const window = 128 // holds the paper's population, and keeps the search linear
	for i := 1; i < len(order); i++ {
		last, candidates := genomes[order[i-1]], order[i:min(i+window, len(order))]
		nearest, least := 0, 8*len(last)
		for k, genome := range candidates {
			if d := hamming(last, genomes[genome]); d < least {
				nearest, least = k, d
			}
		}
		candidates[0], candidates[nearest] = candidates[nearest], candidates[0]
	}
}

// hamming counts the bits in which two genomes differ, as far as both have whole words.
func hamming(a, b []byte) (distance int) {
	for ; len(a) >= 8 && len(b) >= 8; a, b = a[8:], b[8:] {
		distance += bits.OnesCount64(binary.LittleEndian.Uint64(a) ^ binary.LittleEndian.Uint64(b))
	}
	return distance
}
