package soccer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Task is the task of an evolution that chooses Selectors.
const Task = "soccer"

// The metrics of every score. The counts are means over the games.
const (
	Conceded = "conceded"
	Scored   = "scored"
	Share    = "share"
	Stalls   = "stalls"
)

var metrics = []string{Conceded, Scored, Share, Stalls}

// PooledShare returns a team's share of all the points of some games. If nobody scored, it is a half.
func PooledShare(scored, conceded float64) float64 {
	if scored+conceded == 0 {
		return 0.5
	}
	return scored / (scored + conceded)
}

// Champions is the opponent that makes Selectors a contest of one side.
const Champions = "champions"

const opponentKey = "soccer.opponent"

// Selectors is the problem whose genomes are the networks of a team.
type Selectors struct {
	soccer.Evolved
	// MeetsChampions says that other genomes play in place of the rules' opponent.
	MeetsChampions bool `json:"meets_champions,omitempty"`
	// FirstObjective, if there are objectives, stands in for the fitness. Its search stores them.
	FirstObjective string `json:"-"`
}

// ReadSelectors resolves the keys of a block that belong to Selectors.
func ReadSelectors(block *setting.Node) (*Selectors, error) {
	own := block.Only(setting.Keys(soccer.Evolved{})...)
	if rules := own.Get("soccer"); rules != nil && rules.Kind == setting.Null {
		own = own.Without("soccer")
	}
	opponent := own.At(opponentKey)
	meetsChampions := opponent != nil && setting.Fold(opponent.Text) == Champions
	if meetsChampions {
		own = own.Without(opponentKey)
	}
	e := Defaults(own.Get("soccer")).Model.DefaultEvolved()
	given := e
	if err := own.Decode(&given); err != nil {
		return nil, err
	}
	if err := problem.CheckNetworkKeys(block, given.Genes, given.Topology, given.Bounds); err != nil {
		return nil, err
	}
	if given = given.Resolve(); given.Genes == neural.RealGenes && block.Get("controller") == nil {
		e.Controller, given.Controller = neural.Static, neural.Static
	}
	// Keys without effect keep their defaults, and so leave the hash alone.
	unused := (&Selectors{Evolved: given}).Unused()
	if err := own.Without(slices.Collect(maps.Keys(unused))...).Decode(&e); err != nil {
		return nil, err
	}
	e = e.Resolve()
	return &Selectors{Evolved: e, MeetsChampions: meetsChampions}, e.Validate()
}

// Unused returns the keys that have no effect, each with the reason.
func (p *Selectors) Unused() map[string]string {
	return problem.UnusedNetworkKeys(p.Genes, p.Topology, p.Controller)
}

// Block implements setting.Owner.
func (p *Selectors) Block(setting.Form) *setting.Node {
	block := setting.Merge(setting.Merge().With("task", setting.Encode(Task)), setting.Encode(p.Evolved))
	if p.MeetsChampions {
		block = block.With(opponentKey, setting.Encode(Champions))
	}
	if len(p.Layers) == 0 {
		block = block.With("layers", setting.Encode([]int{}))
	}
	return block.Without(slices.Collect(maps.Keys(p.Unused()))...)
}

// Traits implements problem.Problem.
func (*Selectors) Traits() problem.Traits {
	return problem.Traits{Model: selectorsName, Version: soccer.EvolvedVersion, Metrics: true}
}

// Space implements problem.Scorer.
func (p *Selectors) Space() evolve.Space { return problem.NetworkSpace(p.Network(), p.Controllers()) }

// FirstGenes implements problem.Scorer.
func (p *Selectors) FirstGenes() func(seed uint64) []float64 {
	return problem.FirstNetworkGenes(p.Network(), p.Controllers())
}

// Sides implements problem.Contest.
func (p *Selectors) Sides() problem.Sides {
	if !p.MeetsChampions {
		return nil
	}
	return problem.Sides{{Space: p.Space(), FirstGenes: p.FirstGenes()}}
}

// Measure implements problem.Scorer. Every score has all the metrics that there are.
func (p *Selectors) Measure(names []string) error {
	for _, name := range names {
		if !slices.Contains(metrics, name) {
			return fmt.Errorf("soccer has no metric %s; it has %s", setting.Quote(name), strings.Join(metrics, ", "))
		}
	}
	return nil
}

// Pursue implements problem.Scorer.
func (p *Selectors) Pursue(goals evolve.Goals) {
	if goals.Objectives != nil {
		p.FirstObjective = goals.Objectives[0].Name
	}
}

// LeastBatch implements problem.Problem. Games differ in length, so lanes idle unless each has had several.
func (p *Selectors) LeastBatch(lanes int) int {
	if p.Network().CarryWeights { // a genome's games then share one lane
		return 4 * lanes
	}
	return max(1, 8*lanes/p.Epochs)
}

// Check implements problem.Problem.
func (*Selectors) Check(_, output []byte) error { return problem.CheckScore(output, problem.Traits{}) }

// NewEvaluator implements problem.Problem.
func (p *Selectors) NewEvaluator(tools problem.Tools) (problem.Evaluator, error) {
	league, err := soccer.NewLeague(p.Evolved, tools.Kernel)
	return func(ctx context.Context, inputs [][]byte, seeds []uint64) (problem.Result, error) {
		result := problem.Result{Evaluations: len(inputs)}
		trials, starts, err := p.trials(inputs, seeds)
		if err != nil {
			return result, err
		}
		games, err := league.Play(ctx, trials)
		if err != nil {
			return result, err
		}
		for _, g := range slices.Concat(games...) {
			result.MatchSteps += uint64(g.Steps)
		}
		result.Outputs, err = problem.EncodeAll(len(inputs), func(i int) proto.Message {
			return p.score(slices.Concat(games[starts[i]:starts[i+1]]...))
		})
		return result, err
	}, err
}

// trials returns those of all the inputs. Input i has trials[starts[i]:starts[i+1]].
func (p *Selectors) trials(inputs [][]byte, seeds []uint64) (trials []soccer.Trial, starts []int, err error) {
	if !p.MeetsChampions {
		for i, genome := range inputs {
			trials, starts = append(trials, soccer.Trial{Genome: genome, Seed: seeds[i]}), append(starts, i)
		}
		return trials, append(starts, len(inputs)), nil
	}
	pairings, starts, err := p.Sides().Pairings(inputs, seeds)
	for _, pairing := range pairings {
		trials = append(trials, soccer.Trial{Genome: pairing.Genomes[0], Opponent: pairing.Genomes[1], Seed: pairing.Seed})
	}
	return trials, starts, err
}

func (p *Selectors) score(games []soccer.Game) *broodv1.Score {
	var scored, conceded, stalls float64
	for _, g := range games {
		scored, conceded, stalls = scored+float64(g.Scored), conceded+float64(g.Conceded), stalls+float64(g.Stalls)
	}
	count := float64(len(games))
	score := &broodv1.Score{Fitness: p.Fitness(games), Metrics: []*broodv1.Metric{
		{Name: Conceded, Value: conceded / count}, {Name: Scored, Value: scored / count},
		{Name: Share, Value: PooledShare(scored, conceded)}, {Name: Stalls, Value: stalls / count},
	}}
	if p.FirstObjective != "" { // metrics stay sorted by name
		score.Metrics = slices.Insert(score.Metrics, 1, &broodv1.Metric{Name: evolve.Fitness, Value: score.Fitness})
		score.Fitness, _ = problem.Metric(score, p.FirstObjective)
	}
	return score
}

const selectorsName = "evolved-soccer"

// SelectorsModel is the soccer simulator with networks.
var SelectorsModel = problem.Model{
	Name: selectorsName, Version: soccer.EvolvedVersion, Cases: selectorCases,
	KnownAnswer: "d4f79dc51a9425051b09479ecaf75b52f9204b5033e9ffe47b246fc2d4ff62fd",
}

// selectorCases are short games on a field so small that they have goals and stalls.
func selectorCases() (all []problem.Case, _ error) {
	const game = "{epochs: 1, soccer: {field_length: 1, field_width: 0.5, robot_speed: 0.4, stall_time: 2, steps_per_point: 30, points: 3}, "
	for i, keys := range []string{"controller: plastic, ask_every: 10}", "network: feedforward, team: mixed}"} {
		block, err := setting.Parse("the known-answer check", []byte(game+keys))
		if err != nil {
			return nil, err
		}
		p, err := ReadSelectors(block)
		if err != nil {
			return nil, err
		}
		p.MeetsChampions = i > 0
		all = append(all, problem.RandomGenomes(p))
	}
	return all, nil
}
