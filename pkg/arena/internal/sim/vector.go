package sim

import (
	"context"
	"math/bits"

	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

// vector runs a kernel. Whenever a lane's epoch ends, the lane takes the batch's next one.
// When none is left, the lane keeps driving its old robot, and the result is ignored.
// A team's robots each have their own Robots and Networks, and share a lane.
type vector struct {
	kernel    kernel.Kernel
	scene     *Scene
	teams     Teams
	sources   []*neural.Network // in which each robot's genome is developed
	networks  []laneNetworks    // by robot
	cycles    int               // of an epoch
	maxCycles int               // the most cycles in one call of the kernel
	serial    bool              // a genome's epochs run one after another in one lane, which keeps its learned weights
	shared    bool              // all lanes run epochs of the same genome

	order   []int // in which the batch's genomes take their turns
	starts  []EpochStart
	live    uint32 // a bit for each lane that holds an epoch of the batch
	running int    // robots, in all lanes
	epochs  [Lanes]laneEpoch
	kept    [][]Vector // if serial, by robot: the weights with which it left the arena before its team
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
	index   int    // genome·Epochs + epoch
	left    int    // cycles until it is out of time, or a lamp toggles
	running uint32 // a bit for each robot whose outcome is not recorded yet
	timer   lampTimer
}

// workPerCall keeps a call of the kernel to about 100 µs, since Go cannot pre-empt assembly.
// It counts operations on all lanes.
const workPerCall = 200_000

func newVector(k kernel.Kernel, scene *Scene, sources []*neural.Network, clones bool, epochs, cycles int) *vector {
	a, count := sources[0].Architecture(), len(sources)
	v := &vector{
		kernel: k, scene: scene, sources: sources, cycles: cycles, starts: make([]EpochStart, count), kept: make([][]Vector, count),
		maxCycles: max(1, workPerCall/count/(scene.work()+8*a.Synapses())), serial: a.CarryWeights && a.Controller == neural.Plastic,
	}
	v.shared = a.Genes == neural.RealGenes && !v.serial && sharingPays(a, epochs)
	v.teams.Seen = new(Seen)
	mates := make([]Mate, count)
	for i, source := range sources {
		m := Member{Robots: new(Robots), Own: &mates[i]}
		for k := range mates {
			if k != i {
				m.Others = append(m.Others, &mates[k])
			}
		}
		for k := range Rays * Lanes {
			m.Robots.Hits[k/Lanes].Shade[k%Lanes] = scene.Brightness
		}
		var twin laneNetworks
		if clones && i > 0 {
			twin = v.networks[0]
		}
		if a.Genes == neural.RealGenes {
			v.networks = append(v.networks, newLayers(k, source, v.shared).shareWith(twin))
		} else {
			v.networks = append(v.networks, newNetworks(k, source).shareWith(twin))
		}
		v.teams.Members = append(v.teams.Members, m)
	}
	return v
}

// work estimates the operations that a cycle of sensing and driving takes at most.
func (s *Scene) work() int {
	work := 300 + 50*len(s.Bounds) + 150*len(s.Segments) + 20*(len(s.Floor)+len(s.Zones))
	for _, l := range s.Lamps {
		work += 50 + 15*len(l.Shadows)
	}
	work += s.Mates.Count * (120 + 8*(len(s.Mates.CameraRays)+len(s.Mates.Sectors)))
	return work + len(s.Camera.Patches)*(30+12*(len(s.Camera.Rays)+len(s.Camera.Pixels)))
}

func (v *vector) Run(ctx context.Context, b Batch) (Usage, error) {
	v.order = v.order[:0]
	for genome := range b.Genomes {
		v.order = append(v.order, genome)
	}
	if a := v.sources[0].Architecture(); a.Controller == neural.Plastic && a.Genes == neural.BitGenes {
		orderBySimilarity(v.order, b.Genomes)
	}
	var usage Usage
	next, stride := 0, 1
	if v.serial {
		stride = b.Epochs
	}
	for v.live, v.running = 0, 0; ; {
		for ; v.live != 1<<Lanes-1 && next < len(b.Genomes)*b.Epochs; next += stride {
			if v.shared && next%b.Epochs == 0 && v.live != 0 {
				break
			}
			if err := v.begin(bits.TrailingZeros32(^v.live), &b, next); err != nil {
				return Usage{}, err
			}
		}
		if v.live == 0 {
			return usage, nil
		}
		if err := ctx.Err(); err != nil {
			return Usage{}, err
		}
		cycles, ended := v.call()
		usage.Live += uint64(cycles * v.running)
		usage.All += uint64(cycles * Lanes * len(v.sources))
		v.collect(&b, cycles, ended)
	}
}

// call runs the kernel. It returns how many cycles that ran, and the lanes in which some robot's epoch may have ended early.
func (v *vector) call() (cycles int, ended uint32) {
	members := v.teams.Members
	for i, networks := range v.networks {
		members[i].Networks = networks.prepare(v.live)
	}
	if lone := members[0].Robots; len(members) == 1 {
		lone.Live = v.live
		runCycles(v.kernel, v.scene, lone, members[0].Networks, v.cyclesToRun())
		return lone.Cycles, lone.Ended
	}
	if runTeamCycles(v.kernel, v.scene, &v.teams, v.cyclesToRun()); v.teams.Ended {
		ended = v.live
	}
	return v.teams.Cycles, ended
}

// begin puts the epoch whose turn it is in a lane.
func (v *vector) begin(lane int, b *Batch, turn int) error {
	genome, epoch := v.order[turn/b.Epochs], turn%b.Epochs
	if epoch == 0 {
		if err := b.develop(v.sources, genome); err != nil {
			return err
		}
		for _, networks := range v.networks {
			networks.takeGenome()
		}
	}
	v.place(lane, b, genome, epoch)
	for i, networks := range v.networks {
		networks.reset(lane, v.starts[i].Weights)
	}
	return nil
}

// place draws an epoch's starts, and puts its robots in a lane.
func (v *vector) place(lane int, b *Batch, genome, epoch int) {
	b.Draw(genome, epoch, v.starts)
	e := &v.epochs[lane]
	*e = laneEpoch{index: genome*b.Epochs + epoch, running: 1<<len(v.starts) - 1, timer: lampTimer{seed: v.starts[0].Toggles}}
	toggled := v.toggle(e)
	for i := range v.starts {
		start, f, own := &v.starts[i], v.teams.Members[i].Robots, v.teams.Members[i].Own
		f.X[lane], f.Y[lane], f.Cos[lane], f.Sin[lane] = start.X, start.Y, start.Cos, start.Sin
		f.Lit[lane], f.Noise[lane], f.Earned[lane] = start.Lit^toggled, start.Noise, 0
		if v.scene.Detailed {
			f.StartX[lane], f.StartY[lane], f.StartCos[lane], f.StartSin[lane] = start.X, start.Y, start.Cos, start.Sin
			f.Once[lane], f.Reward[lane], f.Distance[lane], f.Collisions[lane], f.Reached[lane] = 0, 0, 0, 0, 0
			own.Running[lane], own.Scatter[lane] = 1, 0
		}
	}
	v.live, v.running = v.live|1<<lane, v.running+len(v.starts)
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
		if e := &v.epochs[lane]; v.live>>lane&1 != 0 {
			cycles = min(cycles, e.left)
		}
	}
	return cycles
}

// collect records the epochs that have ended, and frees their lanes. In the others it toggles the lamps that are due.
func (v *vector) collect(b *Batch, cycles int, ended uint32) {
	stopped := ended
	for lane := range Lanes {
		if v.epochs[lane].left -= cycles; v.epochs[lane].left == 0 {
			stopped |= 1 << lane
		}
	}
	for stopped &= v.live; stopped != 0; stopped &= stopped - 1 {
		lane := bits.TrailingZeros32(stopped)
		e := &v.epochs[lane]
		if cycle := min(e.timer.next, v.cycles) - e.left; cycle == v.cycles || ended>>lane&1 != 0 {
			v.record(b, lane, cycle)
		}
		if e.running == 0 {
			v.free(b, lane)
		} else if e.left == 0 {
			toggled := v.toggle(e)
			for _, m := range v.teams.Members {
				m.Robots.Lit[lane] ^= toggled
			}
		}
	}
}

// record stores the outcome of each robot of a lane whose epoch has just ended, after so many cycles.
func (v *vector) record(b *Batch, lane, cycles int) {
	e, members := &v.epochs[lane], v.teams.Members
	for running := e.running; running != 0; running &= running - 1 {
		i := bits.TrailingZeros32(running)
		f, own := members[i].Robots, members[i].Own
		if len(members) > 1 && own.Running[lane] != 0 && cycles < v.cycles {
			continue
		}
		o := &b.Outcomes[e.index*len(members)+i]
		if o.Earned = f.Earned[lane]; v.scene.Detailed {
			o.Pose, o.Lit, o.Once = Pose{f.X[lane], f.Y[lane], f.Cos[lane], f.Sin[lane]}, f.Lit[lane], f.Once[lane]
			o.Distance, o.Collisions, o.Reached, o.Scatter, o.Cycles = f.Distance[lane], f.Collisions[lane], f.Reached[lane], own.Scatter[lane], cycles
			own.Running[lane] = 0
		}
		e.running, v.running = e.running&^(1<<i), v.running-1
		if v.serial && len(members) > 1 { // its network goes on learning for as long as its team runs
			v.withKeptWeights(i, func(weight, kept *Vector) { kept[lane] = weight[lane] })
		}
	}
}

// free gives up a lane whose epoch is over, unless the genome's next epoch needs the weights in it.
func (v *vector) free(b *Batch, lane int) {
	v.live &^= 1 << lane
	next := v.epochs[lane].index + 1
	if !v.serial || next%b.Epochs == 0 {
		return
	}
	v.place(lane, b, next/b.Epochs, next%b.Epochs)
	for i, networks := range v.networks {
		if networks.clearActivations(lane); len(v.networks) > 1 {
			v.withKeptWeights(i, func(weight, kept *Vector) { weight[lane] = kept[lane] })
		}
	}
}

// withKeptWeights visits each weight of a robot's networks, with the place where a copy of it is kept.
func (v *vector) withKeptWeights(robot int, visit func(weight, kept *Vector)) {
	networks, count := v.teams.Members[robot].Networks, 0
	each := func(weights []Vector) {
		for i := range weights {
			if count == len(v.kept[robot]) {
				v.kept[robot] = append(v.kept[robot], Vector{})
			}
			visit(&weights[i], &v.kept[robot][count])
			count++
		}
	}
	each(networks.Weights)
	for _, layer := range networks.Layers {
		for i := range layer.Weights {
			each(layer.Weights[i][:])
		}
	}
}
