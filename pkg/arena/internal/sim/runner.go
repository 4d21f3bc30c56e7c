package sim

import (
	"context"
	"fmt"

	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

// A Batch is some epochs of each of some genomes.
type Batch struct {
	Genomes  [][]byte
	Epochs   int
	Draw     func(genome, epoch int) EpochStart
	Outcomes []Outcome // receives that of each epoch, at genome·Epochs + epoch
}

// develop loads one of the batch's genomes into a network.
func (b *Batch) develop(network *neural.Network, genome int) error {
	if err := network.Load(b.Genomes[genome]); err != nil {
		return fmt.Errorf("genome %d: %w", genome, err)
	}
	return nil
}

// Usage counts the cycles that lanes have run.
type Usage struct {
	Live uint64 // with a robot in them
	All  uint64
}

// A Runner runs batches, one at a time.
type Runner interface {
	Run(ctx context.Context, b Batch) (Usage, error)
}

// NewRunner returns a runner for batches with so many epochs a genome, of so many cycles each.
// It keeps the network, to develop genomes in.
func NewRunner(k kernel.Kernel, scene *Scene, network *neural.Network, epochs, cycles int) Runner {
	if k == kernel.Portable {
		return &plain{scene, network, cycles}
	}
	return newVector(k, scene, network, epochs, cycles)
}

// plain runs the plain model.
type plain struct {
	scene   *Scene
	network *neural.Network
	cycles  int
}

func (p *plain) Run(ctx context.Context, b Batch) (Usage, error) {
	const cyclesBetweenChecks = 64
	var lived uint64
	for genome := range b.Genomes {
		if err := b.develop(p.network, genome); err != nil {
			return Usage{}, err
		}
		for epoch := range b.Epochs {
			drawn := b.Draw(genome, epoch)
			robot := NewRobot(p.scene, drawn)
			p.network.BeginEpoch(epoch, drawn.Weights)
			for cycle := 0; cycle < p.cycles && !robot.Ended(); cycle++ {
				if lived%cyclesBetweenChecks == 0 && ctx.Err() != nil {
					return Usage{}, ctx.Err()
				}
				robot.Drive(p.network.Step(robot.Sense()))
				lived++
			}
			b.Outcomes[genome*b.Epochs+epoch] = robot.Outcome
		}
	}
	return Usage{Live: lived, All: lived}, nil
}
