package evolution

import (
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// smallestSample is the size in bytes from which a genome is worth drawing again, rather than sending and storing.
const smallestSample = 256

// mean returns the genome from which all of the generation that was bred last follow, by their places. It returns
// nil if they are small or are no such samples, as initial genomes are not.
func (r *run) mean() []byte {
	last := r.genomes[len(r.genomes)-1]
	if !r.Optimizer.Mirrored() || len(last) < smallestSample || r.generation == 0 && len(r.Initial) > 0 {
		return nil
	}
	return last
}

// shared returns the shared input of the generation that was bred last, or nil.
func (r *run) shared() []byte {
	mean := r.mean()
	if mean == nil {
		return nil
	}
	return problem.Encode(&broodv1.Samples{
		ExperimentSeed: r.replication.Seed, Replication: uint32(r.replication.Number), Generation: uint32(r.generation), Mean: mean,
	})
}

// Expand implements search.Sharer.
func (s *Search) Expand(shared []byte) (search.Expander, error) {
	if s.Opponents > 0 {
		return expandBouts(shared)
	}
	var samples broodv1.Samples
	if err := proto.Unmarshal(shared, &samples); err != nil {
		return nil, err
	}
	optimizer, err := s.newOptimizer(search.Replication{Seed: samples.ExperimentSeed, Number: int(samples.Replication)}, 0)
	return func(individuals []uint32, _ [][]byte) (genomes [][]byte, err error) {
		genomes = make([][]byte, len(individuals))
		for i, individual := range individuals {
			if genomes[i], err = optimizer.Sample(int(samples.Generation), samples.Mean, int(individual)); err != nil {
				return nil, err
			}
		}
		return genomes, nil
	}, err
}
