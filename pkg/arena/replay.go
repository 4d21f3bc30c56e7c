package arena

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/arena/internal/sim"
	"github.com/brood/brood/pkg/neural"
)

// A Trace is the record of one epoch.
type Trace struct {
	Start       Pose
	Lit         Lamps     // at the start
	Variables   []float32 // at the start, in the order of the world's
	Objects     []Place   // at the start, in the order of [World.Discs]
	NetworkSeed uint64    // what the network was reset with, unless it carried its weights over
	Weights     []float32 // at the start, as [neural.Network.Weights] lists them
	Cycles      []Cycle   // fewer than the settings' if a collision or a finish ended the epoch
	Fitness     float64   // what the cycles earned, over the number that the settings allow, plus what they earned once

	Epoch  int                // for [Settings.InEpoch], which gives its world
	Varied map[string]float64 // what it drew for each key of vary
	Group  int                // the robot's, as a place in [Settings.GroupNames]

	// Team has a trace for each robot, if there are several, group by group. Fitness is then the mean of
	// the first group's, and the other fields are robot 0's.
	Team []Trace
}

// GroupFitness returns the mean fitness of a group's robots.
func (t Trace) GroupFitness(group int) float64 {
	sum, count := 0.0, 0.0
	for _, robot := range t.Robots() {
		if robot.Group == group {
			sum, count = sum+robot.Fitness, count+1
		}
	}
	return sum / count
}

// Robots returns the trace of each robot: the Team, or a lone robot's own.
func (t Trace) Robots() []Trace {
	if t.Team != nil {
		return t.Team
	}
	return []Trace{t}
}

// A Cycle is what the robot sensed and did, and where that left it.
type Cycle struct {
	Inputs      []float32 // as fed to the network, with their noise; see [Settings.Inputs]
	Left, Right float32   // the motor neurons, of which ½ is standstill
	Signal      float32   // its own, before the gain. The others sense it in the next cycle
	Variables   []float32 // after the zones have acted
	// Weights are those after the cycle's learning. Cycles share a slice where the network is static,
	// and where a trace would otherwise hold more than 2²⁴ weights, so that it is renewed less often. The last cycle's are its own.
	Weights []float32
	Pose    Pose
	Objects []Place // after the cycle. Robots share the slice, and so do cycles in which no object moves
	Touched bool    // the robot ran into a wall, an obstacle or another robot; pushing an object does not count
	Lit     Lamps
	Fitness float32 // earned in this cycle, and divided by the epoch's cycles in its fitness
	// Once is what zones that finish or restart gave in this cycle and, in the last cycle, those that act at the end.
	Once float32
	// Restarted is set if a zone put the robot back at its start, which Pose then holds.
	Restarted bool
}

// A Place is where an object is.
type Place struct {
	At     Point
	Gone   bool // a zone has removed it, or it waits for room for a new start. At is then zero
	Starts int  // how many new starts it has had. When this changes, it has jumped
}

// placesOf returns those of a field's objects: in the slice last, if that still holds.
func placesOf(field *sim.Field, last []Place) []Place {
	var now []Place
	for _, o := range field.Objects {
		place := Place{Gone: !o.Present(), Starts: o.Starts}
		if o.Present() {
			place.At = Point{float64(o.X), float64(o.Y)}
		}
		now = append(now, place)
	}
	if slices.Equal(now, last) {
		return last
	}
	return now
}

// Lamps is a set of a world's lamps.
type Lamps uint32

// Has reports whether World.Lamps[i] is in the set.
func (l Lamps) Has(i int) bool { return l>>i&1 != 0 }

const maxTracedWeights = 1 << 24

// Replay runs one epoch of an evaluation on the plain model, and records it. A start other than nil
// replaces the pose that the epoch would draw; its lamps, noise and initial weights stay as drawn.
// In a team it is robot 0's, and the others are placed clear of it.
// With groups, the genome is theirs one after another.
// Under CarryWeights the epochs before it run first, unrecorded, and those in its world also from that start.
func Replay(s Settings, genome []byte, seed uint64, epoch int, start *Pose) (Trace, error) {
	s = s.Resolve()
	tasks, err := s.stagedTasks()
	if err != nil {
		return Trace{}, err
	}
	networks, err := s.develop(genome)
	if err != nil {
		return Trace{}, err
	}
	if epoch < 0 {
		return Trace{}, fmt.Errorf("there is no epoch %d: they count from 0", epoch)
	}
	first := epoch
	if s.CarriesWeights() {
		first = 0
	}
	starts, field := make([]sim.EpochStart, len(networks)), new(sim.Field)
	for i := first; ; i++ {
		t := tasks[i%len(tasks)]
		if t.draw(seed, i, starts, field); start != nil && t == tasks[epoch%len(tasks)] {
			if err := t.plan.startAt(*start, starts, field); err != nil {
				return Trace{}, fmt.Errorf("cannot start there: %w", err)
			}
		}
		team := sim.NewTeam(t.scene, field, starts...)
		life := team.Live(networks, i-first)
		if i == epoch {
			return t.record(seed, epoch, team, networks, starts, life), nil
		}
		life(func(int) bool { return true })
	}
}

// startAt gives robot 0 a pose, and draws places for the others and the objects that are clear of it.
func (p *floorPlan) startAt(pose Pose, starts []sim.EpochStart, field *sim.Field) (err error) {
	if starts[0].Pose, err = p.checkedPose(pose); err != nil {
		return err
	}
	stream := random.New(starts[0].Toggles, startStream)
	places, ok := p.drawLineUp(lineUp{{&p.starts[0], p, Point{pose.X, pose.Y}}}, len(starts), &stream)
	if !ok {
		return errors.New("that leaves no room for the other robots")
	}
	for i := 1; i < len(starts); i++ {
		starts[i].Pose = places[i].drawPose(places[i].at, &stream)
	}
	if p.scatter(field.Seed, starts, field) < len(field.Objects) {
		return errors.New("that leaves no room for the objects")
	}
	return nil
}

func (p *floorPlan) checkedPose(start Pose) (sim.Pose, error) {
	if sum := start.X + start.Y + start.Heading; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return sim.Pose{}, fmt.Errorf("x, y and heading must be finite, not %v", start)
	}
	at := Point{start.X, start.Y}
	return simPose(at, direction(math.Mod(start.Heading, 360))), p.checkRoom(at)
}

// record runs an epoch, and keeps a trace of each robot.
func (t *preparedTask) record(
	seed uint64, epoch int, team *sim.Team, networks []*neural.Network, starts []sim.EpochStart, life iter.Seq[int],
) Trace {
	traces, weights := make([]Trace, len(starts)), make([][]float32, len(starts))
	synapses := 0
	for group, g := range t.groups {
		for i := g.first; i < g.end; i++ {
			traces[i] = Trace{Epoch: epoch, Varied: g.drawn(seed, epoch), Group: group}
			synapses += len(networks[i].Weights())
		}
	}
	renewal := 1 + t.Cycles*synapses/maxTracedWeights
	var objects []Place
	for run := range life {
		objects = placesOf(team.Field, objects)
		for i, r := range team.Robots {
			if run == 0 {
				weights[i] = networks[i].Weights()
				traces[i].Start, traces[i].Lit, traces[i].Objects = tracePose(r.Pose), Lamps(r.Lit), objects
				traces[i].Variables = slices.Clone(r.Variables[:len(t.World.Variables)])
				traces[i].NetworkSeed, traces[i].Weights = starts[i].Weights, weights[i]
				continue
			}
			if r.Cycles < run { // it has left the arena
				continue
			}
			learns := t.groups[traces[i].Group].Controller == neural.Plastic
			if learns && ((run-1)%renewal == 0 || r.Ended() || r.Cycles == t.Cycles) {
				weights[i] = networks[i].Weights()
			}
			traces[i].Cycles = append(traces[i].Cycles, Cycle{
				Inputs: slices.Clone(r.Inputs), Left: r.Left, Right: r.Right, Weights: weights[i], Pose: tracePose(r.Pose),
				Touched: r.Touched, Lit: Lamps(r.Lit), Fitness: r.EarnedInCycle, Once: r.OnceInCycle, Restarted: r.Restarted,
				Objects: objects, Signal: r.Signal, Variables: slices.Clone(r.Variables[:len(t.World.Variables)]),
			})
		}
	}
	ending := team.Ending()
	for i := range traces {
		traces[i].Cycles[len(traces[i].Cycles)-1].Once += t.scene.EarnedAtEnd(ending, i)
		traces[i].Fitness = epochFitness(t.scene, ending, i)
	}
	whole := traces[0]
	if len(traces) > 1 {
		whole.Team, whole.Fitness = traces, t.groups[0].fitness(t.scene, ending)
	}
	return whole
}

// tracePose may use package math, since nothing is computed from the heading that it gives.
func tracePose(p sim.Pose) Pose {
	return Pose{float64(p.X), float64(p.Y), math.Atan2(float64(p.Sin), float64(p.Cos)) * (180 / math.Pi)}
}

// MeanFitness totals the traces of epochs 0, 1, … to exactly the fitness that [Evaluator.Evaluate] gives.
func MeanFitness(traces []Trace) float64 {
	sum := 0.0
	for _, t := range traces {
		sum += t.Fitness
	}
	return sum / float64(len(traces))
}
