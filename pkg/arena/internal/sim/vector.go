package sim

import (
	"context"
	"math/bits"

	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

// vector runs a kernel. Whenever a lane's epoch ends, the lane takes the batch's next one.
// When none is left, the lane keeps driving its old robot, and the result is ignored.
type vector struct {
	kernel    kernel.Kernel
	scene     *Scene
	robots    *Robots
	networks  *networks
	cycles    int  // of an epoch
	maxCycles int  // the most cycles in one call of the kernel
	serial    bool // a genome's epochs run one after another in one lane, which keeps its learned weights

	order  []int      // in which the batch's genomes take their turns
	epochs [Lanes]int // where in Batch.Earned each lane's belongs
	left   [Lanes]int // cycles
}

// workPerCall keeps a call of the kernel to about 100 µs, since Go cannot pre-empt assembly.
// It counts operations on all lanes.
const workPerCall = 200_000

func newVector(k kernel.Kernel, scene *Scene, network *neural.Network, cycles int) *vector {
	a := network.Architecture()
	work := scene.work() + 8*a.Synapses()
	robots := new(Robots)
	for ray := range Rays {
		for lane := range Lanes {
			robots.Hits[ray].Shade[lane] = scene.Brightness
		}
	}
	return &vector{
		kernel: k, scene: scene, robots: robots, networks: newNetworks(network),
		cycles: cycles, maxCycles: max(1, workPerCall/work), serial: a.CarryWeights && a.Controller == neural.Plastic,
	}
}

// work estimates the operations that a cycle of sensing and driving takes at most.
func (s *Scene) work() int {
	work := 300 + 50*len(s.Bounds) + 150*len(s.Segments) + 20*(len(s.Floor)+len(s.Zones))
	for _, l := range s.Lamps {
		work += 50 + 15*len(l.Shadows)
	}
	return work + len(s.Camera.Patches)*(30+12*(len(s.Camera.Rays)+len(s.Camera.Pixels)))
}

func (v *vector) Run(ctx context.Context, b Batch) (Usage, error) {
	v.order = v.order[:0]
	for genome := range b.Genomes {
		v.order = append(v.order, genome)
	}
	if v.networks.Plastic {
		orderBySimilarity(v.order, b.Genomes)
	}
	var usage Usage
	f, next, stride := v.robots, 0, 1
	if v.serial {
		stride = b.Epochs
	}
	for f.Live = 0; ; {
		for ; f.Live != 1<<Lanes-1 && next < len(b.Earned); next += stride {
			if err := v.begin(bits.TrailingZeros32(^f.Live), &b, next); err != nil {
				return Usage{}, err
			}
		}
		if f.Live == 0 {
			return usage, nil
		}
		if err := ctx.Err(); err != nil {
			return Usage{}, err
		}
		v.networks.listUpdates(f.Live)
		runCycles(v.kernel, v.scene, f, &v.networks.Networks, v.cyclesToRun())
		usage.Live += uint64(f.Cycles * bits.OnesCount32(f.Live))
		usage.All += uint64(f.Cycles * Lanes)
		v.collect(&b)
	}
}

// begin puts the epoch whose turn it is in a lane.
func (v *vector) begin(lane int, b *Batch, turn int) error {
	genome, epoch := v.order[turn/b.Epochs], turn%b.Epochs
	if epoch == 0 {
		if err := b.develop(v.networks.source, genome); err != nil {
			return err
		}
		v.networks.takeGenome()
	}
	v.networks.reset(lane, v.place(lane, b, genome, epoch))
	return nil
}

// place puts an epoch's robot in a lane, and returns the seed of its network.
func (v *vector) place(lane int, b *Batch, genome, epoch int) uint64 {
	start, f := b.Draw(genome, epoch), v.robots
	f.X[lane], f.Y[lane], f.Cos[lane], f.Sin[lane] = start.X, start.Y, start.Cos, start.Sin
	f.Lit[lane], f.Noise[lane], f.Earned[lane] = start.Lit, start.Noise, 0
	f.Live |= 1 << lane
	v.epochs[lane], v.left[lane] = genome*b.Epochs+epoch, v.cycles
	return start.Weights
}

// cyclesToRun returns the cycles that the kernel may run before some epoch is out of time.
func (v *vector) cyclesToRun() int {
	cycles := v.maxCycles
	for lane, left := range &v.left {
		if v.robots.Live>>lane&1 != 0 {
			cycles = min(cycles, left)
		}
	}
	return cycles
}

// collect frees the lanes whose epochs have ended, and records what they earned.
func (v *vector) collect(b *Batch) {
	f := v.robots
	for lane := range Lanes {
		v.left[lane] -= f.Cycles
		if bit := uint32(1) << lane; f.Live&bit != 0 && (v.left[lane] == 0 || f.Ended&bit != 0) {
			b.Earned[v.epochs[lane]] = f.Earned[lane]
			f.Live &^= bit
			if next := v.epochs[lane] + 1; v.serial && next%b.Epochs != 0 {
				v.place(lane, b, next/b.Epochs, next%b.Epochs)
				v.networks.clearActivations(lane)
			}
		}
	}
}
