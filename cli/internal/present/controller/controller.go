// Package controller exports a champion for use outside brood: as JSON, or as a C file.
package controller

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/pkg/soccer"
)

// A Controller is a champion with all that it takes to run it elsewhere.
type Controller struct {
	Experiment  string  `json:"experiment"`
	Condition   string  `json:"condition"`
	Replication int     `json:"replication"`
	Generation  uint32  `json:"generation"`
	Fitness     float64 `json:"fitness"`
	// Objectives has their recorded values. Fitness is then that of the first, as everywhere.
	Objectives map[string]float64 `json:"objectives,omitempty"`
	// Merits says that in words.
	Merits string `json:"-"`
	// Cell is set for the elite of an archive's cell, or a member of a front.
	Cell *uint32 `json:"cell,omitempty"`
	// Genome is as an evaluator gets it: the reals, the bits as 0 and 1, or an object of named genes.
	Genome any `json:"genome"`

	// An external evaluator's champion has these two, and a robot's the rest.
	Evaluator  string         `json:"evaluator,omitempty"`
	Parameters map[string]any `json:"parameters,omitempty"`

	Task         string              `json:"task,omitempty"`
	ModelVersion int                 `json:"model_version,omitempty"`
	Robot        *robot              `json:"robot,omitempty"`
	Game         *soccer.EvolvedKeys `json:"game,omitempty"` // in place of Robot, for soccer
	Network      *network            `json:"network,omitempty"`

	// A team has Robots. A mixed one has Networks in place of Network, until Member has chosen one of them.
	Robots   int        `json:"robots,omitempty"`
	Networks []*network `json:"networks,omitempty"`
	Member   *int       `json:"member,omitempty"`
}

// A robot is the body that the network evolved in, in the units of the experiment file.
type robot struct {
	Diameter         float64 `json:"diameter"`
	WheelBase        float64 `json:"wheel_base"`
	Speed            float64 `json:"speed"`
	CycleTime        float64 `json:"cycle_time"`
	SensorRange      float64 `json:"sensor_range"`
	SensorSaturation float64 `json:"sensor_saturation"`
	CameraAngle      float64 `json:"camera_angle"`
	CameraThreshold  float64 `json:"camera_threshold,omitempty"`
	NeighbourRange   float64 `json:"neighbour_range,omitempty"`

	SensorAngles []float64        `json:"sensor_angles,omitempty"`
	SignalGain   *float64         `json:"signal_gain,omitempty"`
	Variables    []arena.Variable `json:"variables,omitempty"`
	// Vary has the ranges that it evolved in. The keys above then hold their middles.
	Vary arena.Variation `json:"vary,omitzero"`
	// Tasks is set if it evolved in several worlds. NeighbourRange and Variables are then those of the first.
	Tasks []task `json:"tasks,omitempty"`
}

// A network is a developed genome. Its matrices have a row for each receiving neuron.
type network struct {
	Controller neural.Controller `json:"controller"`
	Encoding   neural.Encoding   `json:"encoding,omitempty"`
	Input      neural.Input      `json:"input,omitempty"`
	Inputs     int               `json:"inputs"`
	Neurons    []string          `json:"neurons"`

	CarryWeights bool `json:"carry_weights,omitempty"`
	ClipLearning bool `json:"clip_learning,omitempty"`
	ClampOutput  bool `json:"clamp_output,omitempty"`
	Signals      bool `json:"signals,omitempty"` // the neuron after the motors is its signal

	// A genome of reals has these, and one of bits the rest.
	Genes     neural.Genes     `json:"genes,omitzero"`
	Topology  *neural.Topology `json:"network,omitempty"`
	Modulated bool             `json:"modulated,omitempty"`
	Bounds    [2]float64       `json:"bounds,omitzero"`
	Layers    []layer          `json:"layers,omitempty"`

	Weights [][]float32 `json:"weights,omitempty"`
	Biases  []float32   `json:"biases,omitempty"`

	Signs      [][]int      `json:"signs,omitempty"`
	Rates      [][]float32  `json:"rates,omitempty"`
	Rules      [][]int      `json:"rules,omitempty"`
	Covariance neural.Curve `json:"covariance,omitempty"`
}

// New develops a champion of an experiment.
func New(e *results.Experiment, c champion.Champion) (*Controller, error) {
	condition := e.Conditions[c.Condition]
	space := condition.Space
	exported := &Controller{
		Experiment: e.Name, Condition: condition.Label, Replication: c.Replication, Generation: c.GetGeneration(),
		Fitness: c.GetBest(), Cell: c.Cell, Genome: space.Values(c.GetChampion()),
	}
	exported.Objectives, exported.Merits = map[string]float64{}, fmt.Sprintf("fitness %.4g", c.GetBest())
	for _, objective := range c.Objectives(e) {
		exported.Objectives[objective.Name], exported.Merits = objective.Number, c.Merits(e)
	}
	if space.Names() != nil {
		exported.Genome = json.RawMessage(space.Format(c.GetChampion()))
	}
	if x := condition.Evaluator; x != nil {
		exported.Evaluator, exported.Parameters = x.Evaluator, setting.WithFloats(x.Parameters, x.Floats)
		return exported, nil
	}
	if s := condition.Selectors; s != nil {
		exported.Task, exported.ModelVersion, exported.Robots = condition.Task, soccer.EvolvedVersion, soccer.TeamSize
		exported.Game = &s.EvolvedKeys
		return exported, exported.develop(s, c.GetChampion())
	}
	s := *condition.Robot
	if err := exported.develop(s, c.GetChampion()); err != nil {
		return nil, err
	}
	exported.Task, exported.ModelVersion, exported.Robots = s.TaskName(), arena.ModelVersion, s.Robots
	exported.Robot = &robot{
		s.Diameter, s.WheelBase, s.Speed, s.CycleTime, s.SensorRange, s.SensorSaturation, s.CameraAngle, s.CameraThreshold,
		s.World.NeighbourRange(), s.SensorAngles, s.SignalGain, s.World.Variables, s.Vary, describeTasks(s.Worlds()),
	}
	return exported, nil
}

// teamSettings are those of the arena or of soccer.
type teamSettings interface {
	Network() neural.Architecture
	Inputs() []string
	Controllers() int
	Split(genome []byte) ([][]byte, error)
}

// develop describes each of a genome's networks.
func (c *Controller) develop(s teamSettings, genome []byte) error {
	genomes, err := s.Split(genome)
	if err != nil {
		return err
	}
	for _, genome := range genomes[:s.Controllers()] {
		developed, err := neural.Develop(s.Network(), genome)
		if err != nil {
			return err
		}
		c.Networks = append(c.Networks, describe(s, developed))
	}
	if len(c.Networks) == 1 {
		c.Network, c.Networks = c.Networks[0], nil
	}
	return nil
}

// Choose keeps only one robot's network.
func (c *Controller) Choose(robot int) error {
	if c.Evaluator != "" {
		return fmt.Errorf("the genomes of the evaluator %s have no robots to choose from", c.Evaluator)
	}
	if count := max(1, c.Robots); robot >= count {
		return fmt.Errorf("there is no robot %d: the team has %d, counted from 0", robot, count)
	}
	if c.Networks != nil {
		c.Network, c.Networks, c.Member = c.Networks[robot], nil, &robot
	}
	return nil
}

func describe(s teamSettings, developed *neural.Network) *network {
	a := s.Network()
	n := &network{
		Controller: a.Controller, Inputs: a.Inputs, Neurons: a.Names(s.Inputs()),
		Signals: a.Signals, ClampOutput: a.ClampOutput, CarryWeights: a.CarryWeights && a.Controller == neural.Plastic,
	}
	if a.Topology == neural.Recurrent {
		n.Input = a.Input
	}
	if a.Genes == neural.RealGenes {
		n.describeLayers(developed)
		return n
	}
	n.Encoding = a.Encoding
	if a.Controller == neural.Static {
		n.Weights, n.Biases = matrix(developed, func(s neural.Synapse) float32 { return s.Signed(s.Strength) }), developed.Biases()
		return n
	}
	n.Signs = matrix(developed, func(s neural.Synapse) int { return int(s.Signed(1)) })
	n.Rates = matrix(developed, func(s neural.Synapse) float32 { return s.Rate })
	n.Rules = matrix(developed, func(s neural.Synapse) int { return int(s.Rule) })
	n.Covariance, n.ClipLearning = a.Covariance, a.ClipLearning
	return n
}

func matrix[T any](n *neural.Network, field func(neural.Synapse) T) [][]T {
	values := make([]T, len(n.Synapses()))
	for i, s := range n.Synapses() {
		values[i] = field(s)
	}
	return slices.Collect(slices.Chunk(values, n.Architecture().Neurons()))
}

// JSON returns the controller as one line of JSON.
func (c *Controller) JSON() ([]byte, error) {
	text, err := json.Marshal(c)
	return append(text, '\n'), err
}
