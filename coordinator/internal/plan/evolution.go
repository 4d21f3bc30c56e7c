package plan

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator/internal/store"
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
	s := k.settings
	optimizer, err := evolve.New(s.Optimizer, s.Space(), k.experiment.OptimizerSeed(replication), s.Initial)
	if err == nil && from.Rows > 0 {
		err = optimizer.UnmarshalBinary(from.State)
	}
	return &lineage{evolution: k, replication: replication, generation: from.Rows, optimizer: optimizer}, err
}

func (k evolution) Check(_, output []byte) error {
	if _, ok := bareFitness(output); ok {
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

// bareFitness reads a Score that holds a finite fitness and nothing else, as all built-in ones do.
// It spares the coordinator two general decodings an evaluation.
func bareFitness(output []byte) (fitness float64, ok bool) {
	const fitnessTag = 1<<3 | byte(protowire.Fixed64Type)
	if len(output) != 9 || output[0] != fitnessTag {
		return 0, len(output) == 0
	}
	fitness = math.Float64frombits(binary.LittleEndian.Uint64(output[1:]))
	return fitness, math.Abs(fitness) <= math.MaxFloat64
}

// Same leaves out metrics, which may be timings, and time-outs, which get a warning of their own.
func (evolution) Same(a, b []byte) bool {
	x, y := scoreOf(a), scoreOf(b)
	return x.TimedOut || y.TimedOut || x.Failed == y.Failed && (x.Failed || x.Fitness == y.Fitness)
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

// A lineage is one replication of an evolution.
type lineage struct {
	evolution
	replication, generation int
	optimizer               evolve.Optimizer
	asked                   Tasks
}

func (l *lineage) Tasks(int) Tasks {
	genomes := l.optimizer.Ask()
	seeds := make([]uint64, len(genomes))
	for i := range seeds {
		seeds[i] = l.experiment.TrialSeed(l.replication, l.generation, i)
		if l.settings.External != nil {
			seeds[i] &= math.MaxUint32 // as the evaluator sees it
		}
	}
	l.asked = Tasks{Inputs: genomes, Seeds: seeds}
	return l.asked
}

func (l *lineage) Advance(outputs [][]byte) (Step, error) {
	step := Step{Evaluated: len(outputs)}
	step.Population = make([]*broodv1.Individual, len(outputs))
	// One allocation holds the whole generation's messages.
	members := make([]struct {
		individual broodv1.Individual
		score      broodv1.Score
	}, len(outputs))
	scores := make([]evolve.Score, len(outputs))
	for i, output := range outputs {
		individual, score := &members[i].individual, &members[i].score
		if fitness, ok := bareFitness(output); ok {
			score.Fitness = fitness
		} else if err := proto.Unmarshal(output, score); err != nil {
			return Step{}, err
		}
		individual.Generation, individual.Index = uint32(l.generation), uint32(i)
		individual.Genome, individual.Seed, individual.Score = l.asked.Inputs[i], l.asked.Seeds[i], score
		step.Population[i], scores[i] = individual, evolve.Score{Fitness: score.Fitness, Failed: score.Failed}
		if score.TimedOut {
			step.Warning = timedOutWarning
		}
	}
	champion, err := l.optimizer.Tell(scores)
	if err != nil {
		return Step{}, err
	}
	if step.State, err = l.optimizer.MarshalBinary(); err != nil {
		return Step{}, err
	}
	if l.settings.RecordAll {
		step.Evaluations = step.Population
	}
	step.Rows = []*broodv1.Row{{Value: &broodv1.Row_Generation{Generation: l.summarise(scores, champion)}}}
	l.generation++
	return step, nil
}

func (l *lineage) summarise(scores []evolve.Score, champion int) *broodv1.Generation {
	row := &broodv1.Generation{
		Generation:    uint32(l.generation),
		Evaluations:   uint64(l.generation+1) * uint64(len(scores)),
		Champion:      l.asked.Inputs[champion],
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
		if row.Best == low { // whichever the direction, the worst is at the other end
			row.Worst = high
		}
	}
	return row
}
