package soccer

import (
	"fmt"
	"slices"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/neural"
)

// Evolved describes the games of a team in which a network takes the place of each robot's selector.
type Evolved struct {
	EvolvedKeys
	NetworkKeys
}

// EvolvedKeys are the keys that only soccer has among the tasks of evolution.
type EvolvedKeys struct {
	Soccer   GameRules `json:"soccer" doc:"The rules of the game: the keys of the soccer block from model to avoid_range, and points. Its opponent may also be champions: the past champions of its own population."`
	Perceive string    `json:"perceive" enum:"field,bit" doc:"What a network gets. With bit it has only behind_ball, as a Q-learner has. The field adds the ball's place, its own, and whether it is the team's nearest."`
	AskEvery int       `json:"ask_every" min:"1" max:"1000" unit:"steps" doc:"How often a network chooses an assemblage."`
}

// GameRules are Rules with the length of a game.
type GameRules struct {
	Rules
	Points int `json:"points" min:"1" max:"10000" doc:"A game ends when the two sides have scored this many goals between them."`
}

// NetworkKeys mean what the arena's keys of the same names do. An epoch is a game.
type NetworkKeys struct {
	Genes     neural.Genes    `json:"genes,omitzero" enum:"bits,reals"`
	Topology  neural.Topology `json:"network,omitzero" enum:"recurrent,feedforward,ctrnn"`
	Layers    []int           `json:"layers,omitempty" min:"1" max:"1000000"`
	Modulated bool            `json:"modulated,omitempty"`
	Bounds    [2]float64      `json:"bounds,omitzero"`
	EtaRange  float64         `json:"eta_range" above:"0" max:"10"`

	Controller neural.Controller `json:"controller" enum:"static,plastic"`
	Encoding   neural.Encoding   `json:"encoding" enum:"synapse,node"`
	Hidden     int               `json:"hidden" min:"0" max:"200"`
	Bias       bool              `json:"bias"`
	Input      neural.Input      `json:"input" enum:"outside,inside"`
	Covariance neural.Curve      `json:"covariance" enum:"arctan,tanh"`

	CarryWeights bool `json:"carry_weights,omitempty"`
	ClipLearning bool `json:"clip_learning,omitempty"`
	ClampOutput  bool `json:"clamp_output,omitempty"`

	Team   string `json:"team" enum:"clones,mixed"`
	Epochs int    `json:"epochs" min:"1" max:"10000"`
}

// DefaultEvolved returns clones with the arena's default network, who perceive the field in two games of 10 points.
func (m Model) DefaultEvolved() Evolved {
	s := m.DefaultSettings()
	return Evolved{
		EvolvedKeys{Soccer: GameRules{s.Rules, s.Points}, Perceive: "field", AskEvery: 5},
		NetworkKeys{
			EtaRange: neural.DefaultEtaRange, Controller: neural.Plastic, Encoding: neural.SynapseEncoding,
			Bias: true, Input: neural.Outside, Covariance: neural.Arctan, Team: "clones", Epochs: 2,
		},
	}
}

// Resolve fills in the defaults that depend on other keys.
func (e Evolved) Resolve() Evolved {
	if e.Topology != neural.Recurrent {
		e.Genes = neural.RealGenes
	}
	if e.Genes == neural.RealGenes && e.Bounds == [2]float64{} {
		e.Bounds = [2]float64{-5, 5}
	}
	return e
}

// Validate reports the first key that is out of range, or at odds with another.
func (e Evolved) Validate() error {
	const maxSynapses, maxReals = 25_000, 100_000 // which bound the kernels' memory, and a genome
	if err := setting.Check(e); err != nil {
		return err
	}
	if err := e.Soccer.Validate(); err != nil {
		return setting.Within("soccer", err)
	}
	a := e.Network()
	if len(e.Layers) > len(a.Layers) {
		return setting.Errorf("layers", "%d hidden layers are more than the limit of %d", len(e.Layers), len(a.Layers))
	}
	if err := a.Validate(); err != nil {
		return err
	}
	if a.Synapses() > maxSynapses && a.Topology == neural.Feedforward {
		return setting.Errorf("layers", "give a network %d synapses, and the limit for soccer is %d", a.Synapses(), maxSynapses)
	}
	if a.Synapses() > maxSynapses {
		return setting.Errorf("hidden", "gives a network %d synapses, and the limit for soccer is %d", a.Synapses(), maxSynapses)
	}
	if e.Controllers()*a.Reals() > maxReals {
		return setting.Errorf("team", "%d networks of %d genes pass the limit of %d in all; use clones or a smaller network",
			TeamSize, a.Reals(), maxReals)
	}
	return nil
}

// Inputs names what a network perceives.
func (e Evolved) Inputs() []string {
	if e.Perceive == "bit" {
		return slices.Clone(inputNames[:1])
	}
	return slices.Clone(inputNames[:])
}

// Network returns the architecture of one robot's selector. Its outputs are the assemblages, in their order.
func (e Evolved) Network() neural.Architecture {
	e = e.Resolve()
	a := neural.Architecture{
		Inputs: len(e.Inputs()), Hidden: e.Hidden, Selects: true,
		Controller: e.Controller, Encoding: e.Encoding, Bias: e.Bias, Input: e.Input, Covariance: e.Covariance,
		CarryWeights: e.carries(), ClipLearning: e.ClipLearning, ClampOutput: e.ClampOutput,
		Genes: e.Genes, Topology: e.Topology, Modulated: e.Modulated, Bounds: e.Bounds, EtaRange: e.EtaRange,
	}
	copy(a.Layers[:], e.Layers)
	return a
}

// Controllers returns how many networks a genome holds.
func (e Evolved) Controllers() int {
	if e.Team == "mixed" {
		return TeamSize
	}
	return 1
}

// Split returns the genome of each robot's own network.
func (e Evolved) Split(genome []byte) ([][]byte, error) {
	if e.Controllers() == 1 {
		return slices.Repeat([][]byte{genome}, TeamSize), nil
	}
	return e.Network().Split(genome, TeamSize)
}

// carries reports whether a game begins with the weights that the last one left.
func (e Evolved) carries() bool { return e.CarryWeights && e.Controller == neural.Plastic }

// Fitness returns the mean goal difference of some games over their points, so that a stalled 1–0 earns little.
func (e Evolved) Fitness(games []Game) float64 {
	lead := 0
	for _, g := range games {
		lead += g.Scored - g.Conceded
	}
	return float64(lead) / float64(len(games)*e.Soccer.Points)
}

// A Trial is the games of one evaluation.
type Trial struct {
	Genome []byte
	// Opponent, if it is not nil, is the genome of a team that plays in place of the rules' opponent.
	Opponent []byte
	Seed     uint64
}

// selectors holds the network of each robot, or nil for one with a fixed policy.
type selectors [robots]*neural.Network

// develop loads a trial's genomes, into networks that it makes unless it has them already.
func (s *selectors) develop(e Evolved, t Trial) error { return s.developFirst(TeamSize, e, t) }

// developFirst is develop for only so many robots of each side.
func (s *selectors) developFirst(count int, e Evolved, t Trial) error {
	for side, genome := range [][]byte{t.Genome, t.Opponent} {
		if side > 0 && genome == nil {
			break
		}
		parts, err := e.Split(genome)
		for i := 0; i < count && err == nil; i++ {
			network := &s[side*TeamSize+i]
			if *network == nil {
				*network, err = neural.Develop(e.Network(), parts[i])
			} else {
				err = (*network).Load(parts[i])
			}
		}
		if err != nil {
			return fmt.Errorf("the %s: %w", [...]string{"team", "opponent"}[side], err)
		}
	}
	return nil
}
