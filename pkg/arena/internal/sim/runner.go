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
	Split    func(genome []byte) ([][]byte, error) // into a genome for each robot; nil if all have the whole
	Draw     func(genome, epoch int, starts []EpochStart, field *Field)
	Outcomes []Outcome // receives that of each robot's epoch, at (genome·Epochs + epoch)·robots + robot
	Fields   []Field   // has the objects of each epoch, at genome·Epochs + epoch. It is nil if no scene has any
}

// Field returns that of an epoch, by its index, or nil.
func (b *Batch) Field(index int) *Field {
	if b.Fields == nil {
		return nil
	}
	return &b.Fields[index]
}

// develop loads one of the batch's genomes into the robots' networks.
func (b *Batch) develop(networks []*neural.Network, genome int) (err error) {
	var parts [][]byte
	if b.Split != nil {
		parts, err = b.Split(b.Genomes[genome])
	}
	for i := 0; i < len(networks) && err == nil; i++ {
		switch {
		case i > 0 && networks[i] == networks[i-1]:
		case parts != nil:
			err = networks[i].Load(parts[i])
		default:
			err = networks[i].Load(b.Genomes[genome])
		}
	}
	if err != nil {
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

// NewRunner returns a runner for batches with so many epochs a genome, which take the scenes in turn.
// It keeps the networks, one for each robot, to develop genomes in.
func NewRunner(k kernel.Kernel, scenes []*Scene, networks []*neural.Network, epochs int) Runner {
	if k == kernel.Portable {
		return &plain{scenes, networks}
	}
	return newVector(k, scenes, networks, epochs)
}

// plain runs the plain model.
type plain struct {
	scenes   []*Scene
	networks []*neural.Network
}

func (p *plain) Run(ctx context.Context, b Batch) (Usage, error) {
	const cyclesBetweenChecks = 64
	var lived uint64
	starts := make([]EpochStart, len(p.networks))
	for genome := range b.Genomes {
		if err := b.develop(p.networks, genome); err != nil {
			return Usage{}, err
		}
		for epoch := range b.Epochs {
			field := b.Field(genome*b.Epochs + epoch)
			b.Draw(genome, epoch, starts, field)
			team := NewTeam(p.scenes[epoch%len(p.scenes)], field, starts...)
			for run := range team.Live(p.networks, epoch) {
				if run%cyclesBetweenChecks == 0 && ctx.Err() != nil {
					return Usage{}, ctx.Err()
				}
			}
			for i, robot := range team.Robots {
				lived += uint64(robot.Cycles)
				b.Outcomes[(genome*b.Epochs+epoch)*len(starts)+i] = robot.Outcome
			}
		}
	}
	return Usage{Live: lived, All: lived}, nil
}
