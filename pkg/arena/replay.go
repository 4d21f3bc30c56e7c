package arena

import (
	"fmt"
	"math"
	"slices"

	"github.com/brood/brood/pkg/arena/internal/sim"
	"github.com/brood/brood/pkg/neural"
)

// A Trace is the record of one epoch.
type Trace struct {
	Start       Pose
	Lit         Lamps     // at the start
	NetworkSeed uint64    // what the network was reset with, unless it carried its weights over
	Weights     []float32 // at the start, as [neural.Network.Weights] lists them
	Cycles      []Cycle   // fewer than the settings' if a collision or a finish ended the epoch
	Fitness     float64   // what the cycles earned, over the number that the settings allow, plus what they earned once
}

// A Cycle is what the robot sensed and did, and where that left it.
type Cycle struct {
	Inputs      []float32 // as fed to the network, with their noise; see [Sensors.Names]
	Left, Right float32   // the motor neurons, of which ½ is standstill
	// Weights are those after the cycle's learning. Cycles share a slice where the network is static,
	// and where a trace would otherwise hold more than 2²⁴ weights, so that it is renewed less often.
	Weights []float32
	Pose    Pose
	Touched bool // the robot ran into a wall or an obstacle
	Lit     Lamps
	Fitness float32 // earned in this cycle, and divided by the epoch's cycles in its fitness
	// Once is what zones that finish or restart gave in this cycle and, in the last cycle, those that act at the end.
	Once float32
	// Restarted is set if a zone put the robot back at its start, which Pose then holds.
	Restarted bool
}

// Lamps is a set of a world's lamps.
type Lamps uint32

// Has reports whether World.Lamps[i] is in the set.
func (l Lamps) Has(i int) bool { return l>>i&1 != 0 }

const maxTracedWeights = 1 << 24

// Replay runs one epoch of an evaluation on the plain model, and records it. A start other than nil
// replaces the pose that the epoch would draw; its lamps, noise and initial weights stay as drawn.
// Under CarryWeights the epochs before it run first, unrecorded, and also from that start.
func Replay(s Settings, genome []byte, seed uint64, epoch int, start *Pose) (Trace, error) {
	s = s.Resolve()
	p, err := s.floorPlan()
	if err != nil {
		return Trace{}, err
	}
	network, err := neural.Develop(s.Network(), genome)
	if err != nil {
		return Trace{}, err
	}
	if epoch < 0 {
		return Trace{}, fmt.Errorf("there is no epoch %d: they count from 0", epoch)
	}
	first, scene := epoch, s.scene(p)
	if s.CarryWeights && s.Controller == neural.Plastic {
		first = 0
	}
	for i := first; ; i++ {
		drawn := p.drawEpoch(seed, i)
		if start != nil {
			if drawn.Pose, err = p.checkedPose(*start); err != nil {
				return Trace{}, fmt.Errorf("cannot start there: %w", err)
			}
		}
		robot := sim.NewRobot(scene, drawn)
		network.BeginEpoch(i-first, drawn.Weights)
		if i == epoch {
			return s.record(scene, robot, network, drawn.Weights), nil
		}
		for cycle := 0; cycle < s.Cycles && !robot.Ended(); cycle++ {
			robot.Drive(network.Step(robot.Sense()))
		}
	}
}

func (p *floorPlan) checkedPose(start Pose) (sim.Pose, error) {
	if sum := start.X + start.Y + start.Heading; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return sim.Pose{}, fmt.Errorf("x, y and heading must be finite, not %v", start)
	}
	at := Point{start.X, start.Y}
	return simPose(at, direction(math.Mod(start.Heading, 360))), p.checkRoom(at)
}

func (s Settings) record(scene *sim.Scene, robot *sim.Robot, network *neural.Network, networkSeed uint64) Trace {
	weights := network.Weights()
	trace := Trace{Start: tracePose(robot.Pose), Lit: Lamps(robot.Lit), NetworkSeed: networkSeed, Weights: weights}
	renewal := 1 + s.Cycles*len(weights)/maxTracedWeights
	for len(trace.Cycles) < s.Cycles && !robot.Ended() {
		c := Cycle{Inputs: slices.Clone(robot.Sense())}
		c.Left, c.Right = network.Step(c.Inputs)
		c.Fitness, c.Once = robot.Drive(c.Left, c.Right)
		if s.Controller == neural.Plastic && len(trace.Cycles)%renewal == 0 {
			weights = network.Weights()
		}
		c.Weights, c.Pose, c.Lit = weights, tracePose(robot.Pose), Lamps(robot.Lit)
		c.Touched, c.Restarted = robot.Touched, robot.Restarted
		trace.Cycles = append(trace.Cycles, c)
	}
	trace.Cycles[len(trace.Cycles)-1].Once += scene.EarnedAtEnd(&robot.Outcome)
	trace.Fitness = epochFitness(scene, &robot.Outcome, s.Cycles)
	return trace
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
