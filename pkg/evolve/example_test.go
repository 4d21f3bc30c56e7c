package evolve_test

import (
	"fmt"
	"log"
	"math/bits"

	"github.com/brood/brood/pkg/evolve"
)

// The genetic algorithm finds the genome with the most ones.
func Example() {
	space := evolve.Space{Bits: 24}
	optimizer, err := evolve.New(evolve.DefaultSettings(), space, 1, nil)
	if err != nil {
		log.Fatal(err)
	}
	var best []byte
	for range 20 {
		genomes := optimizer.Ask()
		scores := make([]evolve.Score, len(genomes))
		for i, genome := range genomes {
			for _, b := range genome {
				scores[i].Fitness += float64(bits.OnesCount8(b))
			}
		}
		champion, err := optimizer.Tell(scores)
		if err != nil {
			log.Fatal(err)
		}
		best = genomes[champion]
	}
	fmt.Println(space.Format(best))
	// Output: b111111111111111111111111
}
