package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/internal/base/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const timedOutWarning = "not reproducible: an evaluation that timed out was ranked last, and a faster machine might have finished it"

// evolution is the kind whose step is a generation, and whose task is a genome.
type evolution struct {
	experiment *experiment.Experiment
	settings   *experiment.Evolution
}

func (k evolution) Resume(replication int, from store.Checkpoint) (Replication, error) {
	search, err := k.settings.NewSearch(k.experiment.OptimizerSeed(replication), replication)
	if err == nil && from.Rows > 0 {
		entries := make([]evolve.Entry, len(from.Archive))
		for i, cell := range from.Archive {
			elite := cell.GetIndividual()
			entries[i] = evolve.Entry{
				Cell: int(cell.GetCell()), Individual: int(elite.GetIndex()),
				Fitness: elite.GetScore().GetFitness(), Descriptor: cell.GetDescriptors(), Genome: elite.GetGenome(),
			}
		}
		err = search.Restore(from.State, entries)
	}
	return &evolutionRun{evolution: k, replication: replication, generation: from.Rows, evaluations: from.Evaluations, search: search}, err
}

func (k evolution) Check(_, output []byte) error {
	if _, ok := scanScore(output, func([]byte, float64) {}); ok {
		return nil
	}
	var score broodv1.Score
	if err := proto.Unmarshal(output, &score); err != nil {
		return err
	}
	if score.Failed && (k.settings.External == nil || !k.settings.External.FailedRankLast) {
		return errors.New("a failed individual, where none may fail")
	}
	if score.TimedOut && !score.Failed {
		return errors.New("a time-out that is no failure")
	}
	if !score.Failed && (math.IsNaN(score.Fitness) || math.IsInf(score.Fitness, 0)) {
		return fmt.Errorf("a fitness of %v", score.Fitness)
	}
	return nil
}

// CheckDescriptors reports an error if a checked output lacks a metric that the optimiser needs. That is
// the evaluator's fault and not the worker's, so it counts as an error of the batch, and no such output is kept.
func (c *Condition) CheckDescriptors(outputs [][]byte) error {
	k, ok := c.kind.(evolution)
	if !ok || k.settings.Optimizer.Descriptor == nil {
		return nil
	}
	names := k.settings.Optimizer.Descriptors()
	for _, output := range outputs {
		found, allFinite := 0, true // a bit for each descriptor
		_, ok := scanScore(output, func(name []byte, value float64) {
			if i := slices.IndexFunc(names, func(n string) bool { return n == string(name) }); i >= 0 {
				found, allFinite = found|1<<i, allFinite && finite(value)
			}
		})
		if ok && allFinite && bits.OnesCount(uint(found)) == len(names) {
			continue
		}
		score := scoreOf(output)
		for _, name := range names {
			if value, ok := metric(score, name); !score.Failed && (!ok || !finite(value)) {
				return missingDescriptor(name, score)
			}
		}
	}
	return nil
}

func missingDescriptor(name string, score *broodv1.Score) error {
	var others []string
	for _, m := range score.Metrics {
		others = append(others, setting.Quote(m.Name))
	}
	return fmt.Errorf("the descriptor %s is missing from an answer's metrics, or is not a finite number; the finite metrics of that answer are: %s",
		setting.Quote(name), cmp.Or(strings.Join(others, ", "), "none"))
}

func metric(score *broodv1.Score, name string) (value float64, ok bool) {
	for _, m := range score.Metrics {
		if m.Name == name {
			return m.Value, true
		}
	}
	return 0, false
}

// Same compares the fitness and the descriptors. It leaves out other metrics, which may be timings,
// and time-outs, which get a warning of their own.
func (k evolution) Same(a, b []byte) bool {
	x, y := scoreOf(a), scoreOf(b)
	differs := func(name string) bool {
		p, _ := metric(x, name)
		q, _ := metric(y, name)
		return p != q
	}
	return x.TimedOut || y.TimedOut ||
		x.Failed == y.Failed && (x.Failed || x.Fitness == y.Fitness && !slices.ContainsFunc(k.settings.Optimizer.Descriptors(), differs))
}

func (evolution) Answered(output []byte) bool { return !scoreOf(output).Failed }

func (evolution) Describe(generation, individual int) string {
	return fmt.Sprintf("individual %d of generation %d", individual, generation)
}

func scoreOf(checked []byte) *broodv1.Score {
	score := new(broodv1.Score)
	_ = proto.Unmarshal(checked, score)
	return score
}

// An evolutionRun is one replication of an evolution.
type evolutionRun struct {
	evolution
	replication, generation int
	evaluations             uint64
	search                  *evolve.Search
	asked                   Tasks
}

func (r *evolutionRun) Tasks(int) Tasks {
	genomes := r.search.Ask()
	seeds := make([]uint64, len(genomes))
	for i := range seeds {
		seeds[i] = r.experiment.TrialSeed(r.replication, r.generation, r.search.SameTrialAs(i))
		if r.settings.External != nil {
			seeds[i] &= math.MaxUint32 // as the evaluator sees it
		}
	}
	r.asked = Tasks{Inputs: genomes, Seeds: seeds}
	return r.asked
}

func (r *evolutionRun) Advance(outputs [][]byte) (Step, error) {
	step := Step{Evaluated: len(outputs)}
	step.Population = make([]*broodv1.Individual, len(outputs))
	// One allocation holds the whole generation's messages.
	members := make([]struct {
		individual broodv1.Individual
		score      broodv1.Score
	}, len(outputs))
	scores := make([]evolve.Score, len(outputs))
	var decoder scoreDecoder
	for i, output := range outputs {
		individual, score := &members[i].individual, &members[i].score
		if err := decoder.decode(output, score); err != nil {
			return Step{}, err
		}
		individual.Generation, individual.Index = uint32(r.generation), uint32(i)
		individual.Genome, individual.Seed, individual.Score = r.asked.Inputs[i], r.asked.Seeds[i], score
		step.Population[i], scores[i] = individual, evolve.Score{Fitness: score.Fitness, Failed: score.Failed}
		if score.TimedOut {
			step.Warning = timedOutWarning
		}
	}
	outcome, err := r.search.TellMetrics(scores, func(i int, name string) (float64, bool) { return metric(&members[i].score, name) })
	if err != nil {
		return Step{}, err
	}
	if step.State, err = r.search.State(); err != nil {
		return Step{}, err
	}
	if r.settings.RecordAll {
		step.Evaluations = step.Population
	}
	for _, entry := range outcome.Archived {
		// The cell shares no memory with the generation, which it may outlive.
		member := step.Population[entry.Individual]
		elite := &broodv1.Individual{
			Generation: member.Generation, Index: member.Index, Genome: entry.Genome, Seed: member.Seed, Score: proto.CloneOf(member.Score),
		}
		step.Cells = append(step.Cells, &broodv1.Cell{Cell: uint32(entry.Cell), Individual: elite, Descriptors: entry.Descriptor})
	}
	r.evaluations += uint64(len(scores))
	row := r.summarise(scores, outcome.Champion)
	if best := &members[outcome.Champion].score; len(best.Metrics) > 0 {
		row.ChampionMetrics = proto.CloneOf(best).Metrics // so that the row does not keep the generation's metrics alive
	}
	for i, name := range r.settings.Optimizer.Series() {
		row.Series = append(row.Series, &broodv1.Metric{Name: name, Value: outcome.Series[i]})
	}
	step.Rows = []*broodv1.Row{{Value: &broodv1.Row_Generation{Generation: row}}}
	r.generation++
	return step, nil
}

func (r *evolutionRun) summarise(scores []evolve.Score, champion int) *broodv1.Generation {
	row := &broodv1.Generation{
		Generation:    uint32(r.generation),
		Evaluations:   r.evaluations,
		Champion:      r.asked.Inputs[champion],
		ChampionIndex: uint32(champion),
		Best:          math.NaN(), Mean: math.NaN(), Worst: math.NaN(),
	}
	// Scaling by a power of two is exact. It lets evaluators give the largest number as a penalty.
	const scale = 0x1p-32
	sum, scaled, low, high := 0.0, 0.0, math.Inf(1), math.Inf(-1)
	for _, score := range scores {
		if score.Failed {
			row.Failed++
			continue
		}
		sum, scaled = sum+score.Fitness, scaled+float64(score.Fitness*scale)
		low, high = min(low, score.Fitness), max(high, score.Fitness)
	}
	if scored := len(scores) - int(row.Failed); scored > 0 {
		mean := sum / float64(scored)
		if math.IsInf(mean, 0) {
			mean = scaled / float64(scored) / scale
		}
		// Rounding must not put the mean outside the scores.
		row.Best, row.Mean, row.Worst = scores[champion].Fitness, min(max(mean, low), high), low
		if r.settings.Optimizer.Better(low, high) {
			row.Worst = high
		}
	}
	return row
}
