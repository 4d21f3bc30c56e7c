package evolution

import (
	"cmp"
	"math"

	"github.com/brood/brood/internal/setting"
)

const (
	maxPopulation = 256 << 20 // bytes in one replication
	maxArchive    = 1 << 30   // bytes in one replication
	// individualOverhead is what the coordinator holds for an individual beside its genome.
	individualOverhead = 64
)

// Memory returns the most bytes that one replication takes, and how many of them only once restarts have enlarged
// its population.
func (s *Search) Memory() (total, growth int64) {
	grown := *s
	grown.Optimizer = s.Optimizer.GrownWithin(s.length(), cmp.Or(s.Evaluations, math.MaxInt), s.Space())
	total = max(s.memory(), grown.memory())
	return total, total - s.memory()
}

func (s *Search) memory() int64 {
	size := s.boutsSize() + s.hallSize()
	for _, own := range s.populations() {
		size += own.populationSize() + own.archiveSize() + own.Optimizer.Memory(own.Space())
	}
	return size
}

// populationSize returns the bytes that one replication's generation takes.
func (s *Search) populationSize() int64 {
	return int64(s.Optimizer.Population) * int64(s.Space().Size()+individualOverhead)
}

// archiveSize returns the most bytes that one replication's archive can take.
func (s *Search) archiveSize() int64 {
	space := s.Space()
	cells := int64(s.Optimizer.ArchiveSize(space))
	entries := min(cells, int64(s.length())*int64(s.Optimizer.Population))
	return 8*cells + entries*int64(space.Size()+2*individualOverhead+8*s.Optimizer.DescriptorSize())
}

func (s *Search) checkMemory() error {
	if size := s.archiveSize(); size > maxArchive {
		return setting.Errorf("archive", "can take %d MiB with genomes of %d bytes, and the limit is %d MiB; use fewer cells, or shorten the genome",
			size>>20, s.Space().Size(), maxArchive>>20)
	}
	if size := s.populationSize(); size > maxPopulation {
		return setting.Errorf("population", "%d genomes of %d bytes take %d MiB, and the limit is %d MiB; lower it, or shorten the genome",
			s.Optimizer.Population, s.Space().Size(), size>>20, maxPopulation>>20)
	}
	if size := s.boutsSize(); size > maxPopulation {
		return setting.Errorf("opponents", "a generation's genomes, each with its %d, take %d MiB, and the limit is %d MiB; lower this or population",
			s.Opponents, size>>20, maxPopulation>>20)
	}
	return nil
}
