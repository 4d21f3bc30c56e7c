package sim

import (
	"context"
	"math/bits"
	"slices"

	"github.com/brood/brood/pkg/internal/nets"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

// vector runs a kernel. Whenever a lane's epoch ends, the lane takes the batch's next one.
// When none is left, the lane keeps driving its old robot, and the result is ignored.
// A team's robots each have their own Robots and Networks, and share a lane.
type vector struct {
	*stage   // the one that all lanes are in
	stages   []*stage
	kernel   kernel.Kernel
	sources  []*neural.Network // in which each robot's genome is developed. Clones have one
	networks []nets.Loader     // by robot
	serial   bool              // a genome's epochs run one after another in one lane, which keeps its learned weights
	keeps    bool              // serial, and a lane may run on after a robot's epoch, so its weights are put aside
	shared   bool              // all lanes run epochs of the same genome
	narrows  bool              // robots leave one by one, and are clones, so that any member can hold any of them
	ordered  bool              // similar genomes take their turns together, to share their weight updates

	usage   Usage
	order   []int // in which the batch's genomes take their turns
	starts  []EpochStart
	live    uint32 // a bit for each lane that holds an epoch of the batch
	running int    // robots, in all lanes
	width   int    // the members that the kernel runs; in no live lane is a later one running
	epochs  [Lanes]laneEpoch
	kept    [][]Vector // if it keeps them, by robot: the weights with which it left the arena
}

// A laneEpoch is the epoch that a lane is running.
type laneEpoch struct {
	index   int              // genome·Epochs + epoch
	left    int              // cycles until it is out of time, or a lamp toggles
	running uint32           // a bit for each member whose outcome is not recorded yet
	robots  [MaxRobots]uint8 // the robot that each member holds
	timer   lampTimer
}

func newVector(k kernel.Kernel, scenes []*Scene, sources []*neural.Network, epochs int) *vector {
	count, synapses := len(sources), 0
	v := &vector{kernel: k, sources: slices.Clone(sources), starts: make([]EpochStart, count), kept: make([][]Vector, count)}
	for _, source := range sources {
		a := source.Architecture()
		v.serial = v.serial || a.CarryWeights && a.Controller == neural.Plastic
		v.ordered = v.ordered || a.Controller == neural.Plastic && a.Genes == neural.BitGenes
		synapses = max(synapses, a.Synapses())
	}
	v.keeps = v.serial && (count > 1 || len(scenes) > 1)
	for _, scene := range scenes {
		v.stages = append(v.stages, newStage(scene, synapses))
	}
	v.narrows = count > 1 && !v.serial && scenes[0].Clones && scenes[0].ByRobot[count-1] == scenes[0]
	for i, own := range scenes[0].ByRobot {
		var twin nets.Loader
		if first := slices.Index(scenes[0].ByRobot, own); own.Clones && first < i {
			twin, v.sources[i] = v.networks[first], v.sources[first]
		}
		a := sources[i].Architecture()
		shared := a.Genes == neural.RealGenes && !v.serial && nets.SharingPays(a, max(1, epochs/len(scenes)))
		v.networks, v.shared = append(v.networks, nets.New(k, v.sources[i], shared, twin)), v.shared || shared
	}
	return v
}

func (v *vector) Run(ctx context.Context, b Batch) (Usage, error) {
	v.order = v.order[:0]
	for genome := range b.Genomes {
		v.order = append(v.order, genome)
	}
	if v.ordered {
		orderBySimilarity(v.order, b.Genomes)
	}
	v.usage, v.live, v.running = Usage{}, 0, 0
	if v.serial && len(v.stages) > 1 {
		err := v.runInStep(ctx, &b)
		return v.usage, err
	}
	for first, stage := range v.stages {
		v.stage = stage
		if err := v.runStage(ctx, &b, first); err != nil {
			return Usage{}, err
		}
	}
	return v.usage, nil
}

// runStage runs each genome's epochs in the present stage, of which the first is given.
func (v *vector) runStage(ctx context.Context, b *Batch, first int) error {
	epochs := (b.Epochs - first + len(v.stages) - 1) / len(v.stages)
	next, stride := 0, 1
	if v.serial {
		stride = epochs
	}
	for {
		for refills := v.refills(); refills && v.live != 1<<Lanes-1 && next < len(b.Genomes)*epochs; next += stride {
			genome, turn := v.order[next/epochs], next%epochs
			if v.shared && turn == 0 && v.live != 0 {
				break
			}
			if turn == 0 {
				if err := v.load(b, genome); err != nil {
					return err
				}
			}
			v.begin(bits.TrailingZeros32(^v.live), b, genome, first+turn*len(v.stages))
		}
		if v.live == 0 {
			return nil
		}
		if err := v.proceed(ctx, b); err != nil {
			return err
		}
	}
}

// runInStep is for weights that are carried from scene to scene. All lanes must be in one scene,
// so each holds a genome, and waits for the others at the end of every epoch.
func (v *vector) runInStep(ctx context.Context, b *Batch) error {
	for genomes := range slices.Chunk(v.order, Lanes) {
		for epoch := range b.Epochs {
			v.stage = v.stages[epoch%len(v.stages)]
			for lane, genome := range genomes {
				if epoch > 0 {
					v.carryOn(lane, b, genome, epoch)
					continue
				}
				if err := v.load(b, genome); err != nil {
					return err
				}
				v.begin(lane, b, genome, epoch)
			}
			for v.live != 0 {
				if err := v.proceed(ctx, b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// proceed runs the live lanes until one of them needs attention, and sees to that.
func (v *vector) proceed(ctx context.Context, b *Batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	cycles, ended := v.call()
	v.usage.Live += uint64(cycles * v.running)
	v.usage.All += uint64(cycles * Lanes * v.width)
	if v.collect(b, cycles, ended); v.narrows && ended != 0 {
		v.narrow()
	}
	return nil
}

// call runs the kernel. It returns how many cycles that ran, and the lanes in which some robot's epoch may have ended early.
func (v *vector) call() (cycles int, ended uint32) {
	teams := v.ofWidth(v.width)
	members := teams.Members
	for i, networks := range v.networks[:v.width] {
		members[i].Networks = networks.Prepare(v.live)
	}
	if lone := members[0].Robots; v.lone() {
		lone.Live = v.live
		runCycles(v.kernel, v.scene, lone, members[0].Nearby, members[0].Networks, v.cyclesToRun())
		return lone.Cycles, lone.Ended
	}
	runTeamCycles(v.kernel, v.scene, teams, v.cyclesToRun())
	return teams.Cycles, teams.Ended
}

// load develops the genome that lanes are given from now on.
func (v *vector) load(b *Batch, genome int) error {
	if err := b.develop(v.sources, genome); err != nil {
		return err
	}
	for _, networks := range v.networks {
		networks.TakeGenome()
	}
	return nil
}

// begin puts an epoch of the loaded genome in a lane.
func (v *vector) begin(lane int, b *Batch, genome, epoch int) {
	v.place(lane, b, genome, epoch)
	for i, networks := range v.networks {
		networks.Reset(lane, v.starts[i].Weights)
	}
}

// carryOn is begin for an epoch that keeps the weights of the lane's last one.
func (v *vector) carryOn(lane int, b *Batch, genome, epoch int) {
	v.place(lane, b, genome, epoch)
	for i, networks := range v.networks {
		if networks.ClearActivations(lane); v.keeps {
			v.withKeptWeights(i, func(weight, kept *Vector) { weight[lane] = kept[lane] })
		}
	}
}

// place draws an epoch's starts, and puts its robots in a lane.
func (v *vector) place(lane int, b *Batch, genome, epoch int) {
	field := b.Field(genome*b.Epochs + epoch)
	b.Draw(genome, epoch, v.starts, field)
	v.putObjects(lane, field)
	e := &v.epochs[lane]
	*e = laneEpoch{index: genome*b.Epochs + epoch, running: 1<<len(v.starts) - 1, timer: lampTimer{seed: v.starts[0].Toggles}}
	toggled := v.toggle(e)
	for i := range v.starts {
		start, f, own := &v.starts[i], v.teams.Members[i].Robots, v.teams.Members[i].Own
		e.robots[i] = uint8(i)
		f.X[lane], f.Y[lane], f.Cos[lane], f.Sin[lane] = start.X, start.Y, start.Cos, start.Sin
		f.Lit[lane], f.Noise[lane], f.Earned[lane] = start.Lit^toggled, start.Noise, 0
		if scene := v.teams.Members[i].Scene; scene.Drawn {
			f.setPhysics(lane, scene, &start.Physics)
		}
		if v.scene.Detailed {
			f.StartX[lane], f.StartY[lane], f.StartCos[lane], f.StartSin[lane] = start.X, start.Y, start.Cos, start.Sin
			f.Once[lane], f.Reward[lane], f.Distance[lane], f.Collisions[lane], f.Reached[lane] = 0, 0, 0, 0, 0
			own.Running[lane], own.Scatter[lane], own.NextSignal[lane] = 1, 0, 0
			for k, variable := range v.scene.Variables {
				f.Variables[k][lane] = variable.Start
			}
		}
	}
	v.live, v.running, v.width = v.live|1<<lane, v.running+len(v.starts), len(v.starts)
}

// toggle returns the lamps that are due in an epoch that has reached its timer's next cycle.
func (v *vector) toggle(e *laneEpoch) uint32 {
	cycle := e.timer.next
	lamps := e.timer.due(v.scene, cycle)
	e.left = min(e.timer.next, v.scene.Cycles) - cycle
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
		if cycle := min(e.timer.next, v.scene.Cycles) - e.left; cycle == v.scene.Cycles || ended>>lane&1 != 0 {
			v.redraw(lane, b.Field(e.index), cycle)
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
		if !v.lone() && own.Running[lane] != 0 && cycles < v.scene.Cycles {
			continue
		}
		o := &b.Outcomes[e.index*len(members)+int(e.robots[i])]
		if o.Earned = f.Earned[lane]; v.scene.Detailed {
			o.Pose, o.Lit, o.Once = Pose{f.X[lane], f.Y[lane], f.Cos[lane], f.Sin[lane]}, f.Lit[lane], f.Once[lane]
			o.Distance, o.Collisions, o.Reached, o.Scatter, o.Cycles = f.Distance[lane], f.Collisions[lane], f.Reached[lane], own.Scatter[lane], cycles
			own.Running[lane] = 0
			for k := range v.scene.Variables {
				o.Variables[k] = f.Variables[k][lane]
			}
		}
		e.running, v.running = e.running&^(1<<i), v.running-1
		if v.keeps { // its network goes on learning for as long as the kernel runs
			v.withKeptWeights(i, func(weight, kept *Vector) { kept[lane] = weight[lane] })
		}
	}
}

// free gives up a lane whose epoch is over, unless the genome's next epoch needs the weights in it.
func (v *vector) free(b *Batch, lane int) {
	v.live &^= 1 << lane
	v.takeObjects(lane, b.Field(v.epochs[lane].index))
	next := v.epochs[lane].index + 1
	if v.serial && len(v.stages) == 1 && next%b.Epochs != 0 {
		v.carryOn(lane, b, next/b.Epochs, next%b.Epochs)
	}
}

// withKeptWeights visits each weight of a robot's networks, with the place where a copy of it is kept.
func (v *vector) withKeptWeights(robot int, visit func(weight, kept *Vector)) {
	networks, count := v.stages[0].teams.Members[robot].Networks, 0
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
