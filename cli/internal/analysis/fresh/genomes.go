package fresh

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// genomeTrials scores champions and elites.
type genomeTrials struct{}

func (genomeTrials) subjects(ctx context.Context, s *session, history [][]results.Replication, choice champion.Choice) (Selection, error) {
	champions, err := s.champions(ctx, history, choice)
	return Selection{SubjectsOf(champions), champions, choice.Rule}, err
}

// SubjectsOf returns champions as subjects of trials.
func SubjectsOf(champions []champion.Champion) (subjects []Subject) {
	for _, c := range champions {
		subjects = append(subjects, Subject{
			Condition: c.Condition, Replication: c.Replication, Row: c.GetGeneration(), Recorded: c.GetBest(), Genome: c.GetChampion(),
			Parameters: c.GetParameters(), BestOf: c.BestOf, Cell: c.Cell,
		})
	}
	return subjects
}

func (genomeTrials) vary(c, changed *results.Condition) (variant, error) {
	if !sameGenes(c, changed) {
		return variant{}, usage.Errorf("--set changes what the genomes of %s mean: a test keeps the network, controller, encoding, "+
			"neurons, number of inputs and size of a mixed team, or an evaluator's genome. To test only some conditions, use --condition", c.ShownLabel())
	}
	before, after := c.Search.Block(setting.ByName), changed.Search.Block(setting.ByName)
	if results.Coevolves(c) != results.Coevolves(changed) { // The opponent of a soccer team may be changed.
		before, after = before.Without("opponents", "restarts"), after.Without("opponents", "restarts")
	}
	if !before.Equal(after) {
		return variant{}, usage.Errorf("--set changes how %s evolves, which no test depends on: change the world, "+
			"the robot or an evaluator's parameters. For an earlier champion, use --generation", c.ShownLabel())
	}
	changes := changesBetween(fitnessSettings(c), fitnessSettings(changed))
	v := variant{Condition: changed, posed: changed.Condition, original: c.Evaluator, changes: changes}
	if results.Coevolves(changed) {
		v.posed = changed.WithEpochs(changed.GameEpochs())
		if changed.GameEpochs() == c.GameEpochs() && slices.ContainsFunc(strings.Split(changes, ","), isEpochs) {
			return variant{}, usage.Errorf("--set changes the epochs of %s, whose champions meet for one game a trial: for more games, use --trials", c.ShownLabel())
		}
	}
	return v, nil
}

func isEpochs(change string) bool { return strings.HasPrefix(change, "epochs=") }

// sameGenes reports whether the genomes of one condition, and those of its opponents, mean the same in another.
func sameGenes(a, b *results.Condition) bool {
	same := func(a, b *results.Condition) bool {
		return a.Group == b.Group && a.Space.Equal(b.Space) && geneLayout(a) == geneLayout(b)
	}
	return same(a, b) && same(results.Describe(a.Condition, 1-a.Side), results.Describe(b.Condition, 1-b.Side))
}

// geneLayout returns what decides the meaning of each gene of a robot's genome.
func geneLayout(c *results.Condition) any {
	var team interface {
		Network() neural.Architecture
		Controllers() int
	}
	switch {
	case c.Arena != nil:
		team = c.Robot
	case c.Selectors != nil:
		team = c.Selectors
	default:
		return nil
	}
	network := team.Network()
	return [...]any{network.Inputs, network.Hidden, network.Controller, network.Encoding, network.Topology, network.Layers, network.Modulated,
		network.Selects, team.Controllers()}
}

// fitnessSettings returns the settings that a fitness depends on.
func fitnessSettings(c *results.Condition) *setting.Node {
	if c.Evaluator != nil {
		return setting.Encode(c.Evaluator)
	}
	if c.Selectors != nil {
		return c.Problem.Block(setting.ByName).With("soccer", match(c).With("opponent", setting.Encode(c.Opponent())))
	}
	// Two files may give their worlds one name.
	sum := sha256.Sum256(setting.Canonical(c.Arena.World))
	if len(c.Arena.Tasks) > 0 {
		sum = sha256.Sum256(setting.Canonical(c.Arena.Tasks))
	}
	keys := robotSettings(*c.Arena).Without("tasks")
	return keys.With("task", setting.Encode(fmt.Sprintf("%s~%x", c.Arena.TaskName(), sum[:4])))
}

// robotSettings has a varied key's range in place of its value, so that fixing the key is one change.
func robotSettings(s arena.Settings) *setting.Node {
	keys := withRanges(setting.Encode(s))
	for _, name := range s.GroupNames() {
		keys = keys.With("groups."+name, withRanges(keys.Get("groups").Get(name)))
	}
	return keys.With("signal_gain", setting.Encode(s.Gain())).With("eta_range", setting.Encode(s.Eta()))
}

func withRanges(block *setting.Node) *setting.Node {
	if ranges := block.Get("vary"); ranges != nil {
		for i, key := range ranges.Keys {
			block = block.With(key, ranges.Items[i])
		}
	}
	return block.Without("vary")
}

func (genomeTrials) settings(c *results.Condition) *setting.Node {
	if c.Arena != nil {
		return robotSettings(c.Arena.Resolve())
	}
	return fitnessSettings(c)
}

func (genomeTrials) addTrial(request *broodv1.EvaluateRequest, v variant, subject Subject) {
	request.Genomes = append(request.Genomes, v.original.Input(subject.Genome, subject.Parameters, v.Evaluator))
}

// summarise averages the fitness and each metric over the trials that gave a fitness.
func (genomeTrials) summarise(answer *broodv1.EvaluateResponse, from, to int) *broodv1.Test {
	var fitness []float64
	metrics := map[string][]float64{}
	for _, score := range answer.GetScores()[from:to] {
		if problem.HasFitness(score) {
			fitness = append(fitness, score.GetFitness())
			for _, m := range score.GetMetrics() {
				metrics[m.GetName()] = append(metrics[m.GetName()], m.GetValue())
			}
		}
	}
	test := &broodv1.Test{Trials: uint32(len(fitness)), Fitness: math.NaN(), Deviation: stats.Deviation(fitness)}
	if len(fitness) > 0 {
		test.Fitness = stats.Mean(fitness)
	}
	if failed := to - from - len(fitness); failed > 0 {
		test.Series = append(test.Series, &broodv1.Metric{Name: failedSeries, Value: float64(failed)})
	}
	for _, name := range slices.Sorted(maps.Keys(metrics)) {
		test.Series = append(test.Series, &broodv1.Metric{Name: search.MetricPrefix + name, Value: stats.Mean(metrics[name])})
	}
	return test
}
