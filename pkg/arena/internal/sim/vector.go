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
	source    *neural.Network // in which each genome is developed
	networks  laneNetworks
	cycles    int  // of an epoch
	maxCycles int  // the most cycles in one call of the kernel
	serial    bool // a genome's epochs run one after another in one lane, which keeps its learned weights
	shared    bool // all lanes run epochs of the same genome

	order  []int // in which the batch's genomes take their turns
	epochs [Lanes]laneEpoch
}

// laneNetworks copies the genome that the runner's source holds into lanes.
type laneNetworks interface {
	// takeGenome is called when the source has loaded another genome.
	takeGenome()
	// reset is neural.Network.Reset for one lane, with the genome that was taken last.
	reset(lane int, seed uint64)
	// clearActivations begins an epoch in one lane, with the weights that it has.
	clearActivations(lane int)
	// prepare returns the tables for a call of the kernel with these lanes live.
	prepare(live uint32) *Networks
}

// A laneEpoch is the epoch that a lane is running.
type laneEpoch struct {
	index int // in Batch.Outcomes
	left  int // cycles until it is out of time, or a lamp toggles
	timer lampTimer
}

// workPerCall keeps a call of the kernel to about 100 µs, since Go cannot pre-empt assembly.
// It counts operations on all lanes.
const workPerCall = 200_000

func newVector(k kernel.Kernel, scene *Scene, network *neural.Network, epochs, cycles int) *vector {
	a := network.Architecture()
	v := &vector{
		kernel: k, scene: scene, robots: new(Robots), source: network, cycles: cycles,
		maxCycles: max(1, workPerCall/(scene.work()+8*a.Synapses())), serial: a.CarryWeights && a.Controller == neural.Plastic,
	}
	for i := range Rays * Lanes {
		v.robots.Hits[i/Lanes].Shade[i%Lanes] = scene.Brightness
	}
	if a.Genes == neural.RealGenes {
		v.shared = !v.serial && sharingPays(a, epochs)
		v.networks = newLayers(k, network, v.shared)
	} else {
		v.networks = newNetworks(network)
	}
	return v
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
	if a := v.source.Architecture(); a.Controller == neural.Plastic && a.Genes == neural.BitGenes {
		orderBySimilarity(v.order, b.Genomes)
	}
	var usage Usage
	f, next, stride := v.robots, 0, 1
	if v.serial {
		stride = b.Epochs
	}
	for f.Live = 0; ; {
		for ; f.Live != 1<<Lanes-1 && next < len(b.Outcomes); next += stride {
			if v.shared && next%b.Epochs == 0 && f.Live != 0 {
				break
			}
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
		runCycles(v.kernel, v.scene, f, v.networks.prepare(f.Live), v.cyclesToRun())
		usage.Live += uint64(f.Cycles * bits.OnesCount32(f.Live))
		usage.All += uint64(f.Cycles * Lanes)
		v.collect(&b)
	}
}

// begin puts the epoch whose turn it is in a lane.
func (v *vector) begin(lane int, b *Batch, turn int) error {
	genome, epoch := v.order[turn/b.Epochs], turn%b.Epochs
	if epoch == 0 {
		if err := b.develop(v.source, genome); err != nil {
			return err
		}
		v.networks.takeGenome()
	}
	v.networks.reset(lane, v.place(lane, b, genome, epoch))
	return nil
}

// place puts an epoch's robot in a lane, and returns the seed of its network.
func (v *vector) place(lane int, b *Batch, genome, epoch int) uint64 {
	start, f, e := b.Draw(genome, epoch), v.robots, &v.epochs[lane]
	*e = laneEpoch{index: genome*b.Epochs + epoch, timer: lampTimer{seed: start.Toggles}}
	f.X[lane], f.Y[lane], f.Cos[lane], f.Sin[lane] = start.X, start.Y, start.Cos, start.Sin
	f.Lit[lane], f.Noise[lane], f.Earned[lane] = start.Lit^v.toggle(e), start.Noise, 0
	if v.scene.Detailed {
		f.StartX[lane], f.StartY[lane], f.StartCos[lane], f.StartSin[lane] = start.X, start.Y, start.Cos, start.Sin
		f.Once[lane], f.Reward[lane], f.Distance[lane], f.Collisions[lane], f.Reached[lane] = 0, 0, 0, 0, 0
	}
	f.Live |= 1 << lane
	return start.Weights
}

// toggle returns the lamps that are due in an epoch that has reached its timer's next cycle.
func (v *vector) toggle(e *laneEpoch) uint32 {
	cycle := e.timer.next
	lamps := e.timer.due(v.scene, cycle)
	e.left = min(e.timer.next, v.cycles) - cycle
	return lamps
}

// cyclesToRun returns the cycles that the kernel may run before some epoch is out of time, or has a lamp to toggle.
func (v *vector) cyclesToRun() int {
	cycles := v.maxCycles
	for lane := range Lanes {
		if e := &v.epochs[lane]; v.robots.Live>>lane&1 != 0 {
			cycles = min(cycles, e.left)
		}
	}
	return cycles
}

// collect records the epochs that have ended, and frees their lanes. In the others it toggles the lamps that are due.
func (v *vector) collect(b *Batch) {
	f := v.robots
	stopped := f.Ended
	for lane := range Lanes {
		if v.epochs[lane].left -= f.Cycles; v.epochs[lane].left == 0 {
			stopped |= 1 << lane
		}
	}
	for stopped &= f.Live; stopped != 0; stopped &= stopped - 1 {
		lane := bits.TrailingZeros32(stopped)
		e := &v.epochs[lane]
		if f.Ended>>lane&1 == 0 && e.timer.next < v.cycles {
			f.Lit[lane] ^= v.toggle(e)
			continue
		}
		o := &b.Outcomes[e.index]
		if *o = (Outcome{Earned: f.Earned[lane]}); v.scene.Detailed {
			o.Pose, o.Lit, o.Once = Pose{f.X[lane], f.Y[lane], f.Cos[lane], f.Sin[lane]}, f.Lit[lane], f.Once[lane]
			o.Distance, o.Collisions, o.Reached = f.Distance[lane], f.Collisions[lane], f.Reached[lane]
		}
		f.Live &^= 1 << lane
		if next := e.index + 1; v.serial && next%b.Epochs != 0 {
			v.place(lane, b, next/b.Epochs, next%b.Epochs)
			v.networks.clearActivations(lane)
		}
	}
}
