// Package arena simulates a Khepera robot under a neural controller in a walled world, as in
// "Static versus Plastic Controllers in Evolutionary Robotics" (van Lankveld, de Croon and Tuyls).
//
// A [World] is data; the paper's two tasks are built-in worlds. [Settings] add the robot and its
// network. An [Evaluator] scores genomes, and [Replay] records one epoch cycle by cycle.
// A score depends on the settings, the genome and the seed alone: every kernel gives the same bits.
//
// Lengths are in millimetres. Headings are in degrees, anticlockwise from the x axis.
package arena

import (
	"cmp"
	"math"
	"slices"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/neural"
)

// ModelVersion changes whenever the same settings, genome and seed could give another score.
const ModelVersion = 1

// Settings are the keys of an experiment file that describe an evaluation.
type Settings struct {
	World          World   `json:"task" doc:"The world: a built-in one by name, or a world file."`
	Tasks          []World `json:"tasks,omitempty" max:"16" doc:"In place of task: worlds with the same sensors, which the epochs take in turn."`
	WallBrightness float64 `json:"wall_brightness" min:"0" max:"1" doc:"A factor on the brightness of every wall, obstacle and mark. The paper's darker walls are 0.7."`

	Genes     neural.Genes    `json:"genes,omitzero" enum:"bits,reals" doc:"The paper's five bits a gene, or real numbers, which every optimiser can search. A feedforward network and a CTRNN imply reals."`
	Topology  neural.Topology `json:"network,omitzero" enum:"recurrent,feedforward,ctrnn" doc:"The paper's fully recurrent network, layers without memory, or a continuous-time recurrent network."`
	Layers    []int           `json:"layers,omitempty" min:"1" max:"1000000" doc:"The sizes of a feedforward network's hidden layers, such as [64, 64]. There may be up to 8."`
	Modulated bool            `json:"modulated,omitempty" doc:"Whether two modulatory neurons gate the learning of a plastic network of reals. Its first weights then evolve too."`
	Bounds    [2]float64      `json:"bounds,omitzero" default:"[-5, 5]" doc:"The lowest and highest value of every real, and of every learned weight."`
	EtaRange  float64         `json:"eta_range,omitempty" above:"0" max:"10" default:"0.1" doc:"The ABCD rule's learning rate η evolves between minus this and this."`

	Controller neural.Controller `json:"controller" enum:"static,plastic" doc:"Whether genes fix the weights, or choose how they are learned: by the paper's four rules or, with reals, by the ABCD rule. Reals default to static."`
	Encoding   neural.Encoding   `json:"encoding" enum:"synapse,node" doc:"Whether there is a gene for each synapse or for each neuron."`
	Hidden     int               `json:"hidden" min:"0" max:"200" doc:"Hidden neurons of a recurrent network or a CTRNN."`
	Bias       bool              `json:"bias" doc:"Whether there is a bias gene for each neuron. A plastic network of bits never has one."`
	Input      neural.Input      `json:"input" enum:"outside,inside" doc:"Whether a sensor's reading is added outside or inside its neuron's logistic."`
	Covariance neural.Curve      `json:"covariance" enum:"arctan,tanh" doc:"The curve of the covariance rule."`

	// Other readings of the paper. Each one's zero value is the default, and is not stored.
	CarryWeights    bool    `json:"carry_weights,omitempty" doc:"Whether a plastic network keeps its learned weights from one epoch of an evaluation to the next. Otherwise each epoch draws new ones."`
	ClipLearning    bool    `json:"clip_learning,omitempty" doc:"Whether the paper's learning rules see a sensory neuron's activation clipped to 1. Otherwise they see it halved."`
	ClampOutput     bool    `json:"clamp_output,omitempty" doc:"Whether a sensory neuron's activation is clamped to 1, for other neurons and the learning rules alike. Otherwise it reaches 2."`
	CameraThreshold float64 `json:"camera_threshold,omitempty" min:"0" max:"1" doc:"A pixel reads 1 if it is at least this dark, and otherwise 0. With 0 it reads the darkness itself."`

	Robots int         `json:"robots,omitempty" min:"1" max:"32" default:"1" doc:"Robots in the arena. A team's fitness is the mean of its robots'."`
	Team   Composition `json:"team,omitzero" enum:"clones,mixed" doc:"Whether all robots have copies of one controller, or the genome holds a controller for each."`

	Groups map[string]Group `json:"groups,omitempty" doc:"Two groups that evolve against each other, as in {predator: {speed: 72}, prey: {}}. Each may set robots, team, sensors, and the keys of its body and network, and inherits the rest."`

	SignalGain *float64 `json:"signal_gain,omitempty" min:"0" max:"100" default:"1" doc:"A factor on every signal that a robot senses. 0 mutes them, as a control."`

	Epochs int `json:"epochs" min:"1" max:"10000" doc:"Epochs in one evaluation, each from a start of its own."`
	Cycles int `json:"cycles" min:"1" max:"100000" default:"the task's own" doc:"Cycles of sensing and moving in an epoch."`

	Measures []string `json:"measures,omitempty" max:"32" doc:"What to record of the robot's behaviour, as metrics.NAME: final_x, final_y, distance, collisions, cohesion, largest_cluster, reached.ZONE or a variable's name. Each is a mean over the epochs and robots."`

	Diameter         float64 `json:"diameter" min:"10" max:"1000" unit:"mm" doc:"The robot's width."`
	WheelBase        float64 `json:"wheel_base" min:"10" max:"1000" unit:"mm" doc:"The distance between the wheels."`
	Speed            float64 `json:"speed" min:"1" max:"10000" unit:"mm/s" doc:"A wheel's top speed, in either direction."`
	CycleTime        float64 `json:"cycle_time" min:"1" max:"1000" unit:"ms" doc:"The length of a cycle."`
	SensorRange      float64 `json:"sensor_range" min:"1" max:"1000" unit:"mm" doc:"The gap from the rim at which an infrared sensor falls to 0."`
	SensorSaturation float64 `json:"sensor_saturation" min:"0" max:"1000" unit:"mm" doc:"The gap within which an infrared sensor reads its most."`
	CameraAngle      float64 `json:"camera_angle" min:"1" max:"150" unit:"degrees" doc:"The camera's field of view."`
	Noise            float64 `json:"noise" min:"0" max:"1" doc:"Each input gets uniform noise of up to this much either way."`
	MotorNoise       float64 `json:"motor_noise,omitempty" min:"0" max:"1" doc:"In each cycle, each wheel gets uniform noise of up to this share of its top speed either way."`

	SensorAngles []float64 `json:"sensor_angles,omitempty" min:"-360" max:"360" unit:"degrees" default:"a Khepera's eight" doc:"Where the infrared and light sensors point, anticlockwise from straight ahead. There may be up to 16."`

	Vary Variation `json:"vary,omitzero" doc:"Keys that each epoch draws uniformly from a range, as in {speed: [110, 170]}. To fix one again, give it with --set."`
}

// kheperaDiameter is the width of a Khepera I.
const kheperaDiameter = 55

// DefaultSettings returns a plastic controller on light switching, as in the paper.
func DefaultSettings() Settings {
	return Settings{
		World: builtIn("light-switching"), WallBrightness: 1,
		Controller: neural.Plastic, Encoding: neural.SynapseEncoding,
		Bias: true, Input: neural.Outside, Covariance: neural.Arctan,
		Epochs:   10,
		Diameter: kheperaDiameter, WheelBase: 53, Speed: 144, CycleTime: 100,
		SensorRange: 45, SensorSaturation: 15, CameraAngle: 36, Noise: 0.05,
	}
}

// Resolve fills in the defaults that depend on other keys, and sorts the measures. It clears a key that says
// what its absence would, so that equal settings are stored alike. Cycles stays 0 if the tasks' own differ.
func (s Settings) Resolve() Settings {
	if len(s.Tasks) > 0 {
		s.World = s.Tasks[0]
	}
	if s.Cycles == 0 && !slices.ContainsFunc(s.Tasks, func(w World) bool { return w.Cycles != s.World.Cycles }) {
		s.Cycles = s.World.Cycles
	}
	if s.EtaRange == neural.DefaultEtaRange {
		s.EtaRange = 0
	}
	if slices.Equal(s.SensorAngles, kheperaAngles) {
		s.SensorAngles = nil
	}
	if s.Gain() == 1 {
		s.SignalGain = nil
	}
	s.resolveVariation()
	if s.Topology != neural.Recurrent {
		s.Genes = neural.RealGenes
	}
	if s.Genes == neural.RealGenes {
		s.Bounds = s.RealBounds()
	} else if s.Bounds == defaultBounds { // a group of reals may inherit them
		s.Bounds = [2]float64{}
	}
	if len(s.Groups) > 0 { // each has its own robots, and inherits the team
		s.Robots = 0
	} else if s.Robots == 0 || s.Robots == 1 { // a lone robot's settings are stored without these keys
		s.Robots, s.Team = 0, Clones
	}
	s.Measures = slices.Compact(slices.Sorted(slices.Values(s.Measures)))
	return s
}

// Gain returns the factor on signals, which is 1 where SignalGain is left out.
func (s Settings) Gain() float64 {
	if s.SignalGain == nil {
		return 1
	}
	return *s.SignalGain
}

// Eta returns the range of the learning rate, where EtaRange may be left at 0.
func (s Settings) Eta() float64 { return cmp.Or(s.EtaRange, neural.DefaultEtaRange) }

var defaultBounds = [2]float64{-5, 5}

// RealBounds returns those of real genes, where Bounds may be left at 0.
func (s Settings) RealBounds() [2]float64 { return cmp.Or(s.Bounds, defaultBounds) }

// Validate reports the first key that is out of range, or at odds with another.
func (s Settings) Validate() error {
	_, err := s.tasks()
	return err
}

// A cycle is one turn and one straight step. That approximates an arc only while both are small.
const (
	maxTurn = 1.5 // radians
	maxStep = 0.9 // diameters; a longer one could clear a thin wall
)

// check makes those checks of resolved settings that need no world's geometry.
func (s Settings) check() error {
	if err := cmp.Or(setting.Check(s), s.checkVariation(), s.checkAngles(), s.checkTasks(), s.checkMeasures()); err != nil {
		return err
	}
	low, high := s.extremes()
	if low.sensorRange < s.SensorSaturation+1 {
		return setting.Errorf(s.keyOf("sensor_range"),
			"must be at least 1 mm more than sensor_saturation, which is %v", s.SensorSaturation)
	}
	if most := min(maxStep*s.Diameter, maxTurn*low.wheelBase/2); s.longestStep() > most {
		return setting.Errorf(s.keyOf("speed"),
			"must be at most %v mm/s for this robot and a cycle of %v ms; shorten cycle_time to go faster",
			math.Floor(most*1000/s.CycleTime/(1+high.motorNoise)), s.CycleTime)
	}
	return nil
}

func (s Settings) checkNetwork() error {
	a := s.Network()
	if len(s.Layers) > len(a.Layers) {
		return setting.Errorf("layers", "%d hidden layers are more than the limit of %d", len(s.Layers), len(a.Layers))
	}
	if err := a.Validate(); err != nil {
		return err
	}
	return s.checkTeamSize()
}

// longestStep returns the furthest that a wheel can go in a cycle.
func (s Settings) longestStep() float64 {
	_, high := s.extremes()
	return high.speed * s.CycleTime / 1000 * (1 + high.motorNoise)
}

// Network returns the architecture of one controller. Its Bits or Reals, times [Settings.Controllers], are the length of a genome.
// Each group has its own: see [Settings.InGroup].
func (s Settings) Network() neural.Architecture {
	s = s.Resolve()
	a := neural.Architecture{
		Inputs: len(s.Inputs()), Hidden: s.Hidden, Signals: s.World.Sensors.Signals > 0,
		Controller: s.Controller, Encoding: s.Encoding,
		Bias: s.Bias, Input: s.Input, Covariance: s.Covariance,
		CarryWeights: s.CarryWeights, ClipLearning: s.ClipLearning, ClampOutput: s.ClampOutput,
		Genes: s.Genes, Topology: s.Topology, Modulated: s.Modulated, Bounds: s.Bounds, EtaRange: s.EtaRange,
	}
	copy(a.Layers[:], s.Layers)
	return a
}
