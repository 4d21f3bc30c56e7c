package evolution

import (
	"bytes"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// trialSeeds returns what gives the seed of each individual's trial.
func (s *Search) trialSeeds(r search.Replication) func(generation, individual int) uint64 {
	r, mask := r.OfSide(s.side), uint64(math.MaxUint64)
	if s.scorer.Traits().ShortSeeds {
		mask = math.MaxUint32
	}
	return func(generation, individual int) uint64 {
		return r.TrialSeed(generation, s.Optimizer.SameTrialAs(individual)) & mask
	}
}

// ChampionSeed implements search.Breeder.
func (s *Search) ChampionSeed(r search.Replication, g *broodv1.Generation) uint64 {
	if g.ChampionSeed != nil {
		return g.GetChampionSeed()
	}
	return s.trialSeeds(r)(int(g.GetGeneration()-g.GetChampionAge()), int(g.GetChampionIndex()))
}

type run struct {
	*Search
	replication search.Replication
	trialSeed   func(generation, individual int) uint64
	generation  int
	evaluations uint64
	search      *evolve.Search
	// state is the checkpoint from which the present generation is bred.
	state   []byte
	genomes [][]byte
	seeds   []uint64
	// parameters are those that a user's own optimiser has given the present generation.
	parameters string
	// survivors is the population of a search with objectives, by cell. Unlike the optimiser's, it has whole scores.
	survivors []*broodv1.Cell
}

// Resume implements search.Search.
func (s *Search) Resume(r search.Replication, from search.Checkpoint) (search.Run, error) {
	if s.Opponents > 0 {
		return s.resumeSides(r, from)
	}
	run, err := s.resume(r, from, 0)
	if s.Optimizer.Own() != "" {
		return &follower{run: run}, err
	}
	return run, err
}

// resume takes up a replication under a version of its optimiser, or the latest if that is 0.
func (s *Search) resume(r search.Replication, from search.Checkpoint, version int) (*run, error) {
	optimizer, err := s.newOptimizer(r, version)
	if err == nil && from.Rows == 0 {
		from.State, err = optimizer.State()
	} else if err == nil {
		err = optimizer.Restore(from.State, entriesOf(from.Archive))
	}
	resumed := &run{
		Search: s, replication: r, trialSeed: s.trialSeeds(r),
		generation: from.Rows, evaluations: from.Evaluations, search: optimizer, state: from.State,
	}
	if s.hasObjectives() {
		resumed.survivors = from.Archive
	}
	return resumed, err
}

func (r *run) StateSize() int { return len(r.state) }

func (r *run) Ask(int) (trials record.Trials) {
	trials.Inputs, trials.Seeds = r.breed()
	trials.Shared = r.shared()
	return trials
}

const timedOutWarning = "not reproducible: an evaluation that timed out was ranked last, and a faster machine might have finished it"

func (r *run) Tell(outputs [][]byte) (search.Step, error) {
	g, err := r.learn(outputs)
	if err != nil {
		return search.Step{}, err
	}
	step := search.Step{
		Rows:  []*broodv1.Row{{Value: &broodv1.Row_Generation{Generation: g.Row}}},
		State: g.State, Cells: g.Cells, Archive: r.archive, Evaluated: len(outputs), Size: len(outputs), Best: g.Row.Best,
	}
	if g.TimedOut {
		step.Warning = timedOutWarning
	}
	if g.Mean != nil {
		step.Packed = g.Pack()
	} else if !r.hasObjectives() { // Its population is in the cells.
		step.Population = g.Individuals()
	}
	if r.RecordAll {
		step.Evaluations = g.Individuals()
	}
	return step, nil
}

// breed returns the genomes of the next generation, with the seeds of their trials.
func (r *run) breed() (genomes [][]byte, seeds []uint64) {
	r.genomes = r.search.Ask()
	r.seeds = make([]uint64, len(r.genomes))
	for i := range r.seeds {
		r.seeds[i] = r.trialSeed(r.generation, i)
	}
	return r.genomes, r.seeds
}

// A generation has been bred and scored.
type generation struct {
	Row *broodv1.Generation
	// State is the optimiser's checkpoint after it, and Cells are those of the archive that it changed.
	State []byte
	Cells []*broodv1.Cell
	// Mean is set if its genomes are samples.
	Mean []byte
	// TimedOut says that an evaluation failed by taking too long.
	TimedOut bool

	version  int // of the optimiser
	bredFrom []byte
	outputs  [][]byte
	members  []member
}

// A member holds an individual's messages, so that one allocation holds a whole generation's.
type member struct {
	individual broodv1.Individual
	score      broodv1.Score
}

// Individuals returns the generation's genomes with their scores.
func (g *generation) Individuals() []*broodv1.Individual {
	individuals := make([]*broodv1.Individual, len(g.members))
	for i := range individuals {
		individuals[i] = &g.members[i].individual
	}
	return individuals
}

// learn takes an encoded Score for each genome that was bred last, in their order.
func (r *run) learn(outputs [][]byte) (*generation, error) {
	members, scores := make([]member, len(outputs)), make([]evolve.Score, len(outputs))
	g := &generation{Mean: r.mean(), version: r.search.Version(), bredFrom: r.state, outputs: outputs, members: members}
	var decoder problem.ScoreDecoder
	for i, output := range outputs {
		individual, score := &members[i].individual, &members[i].score
		if err := decoder.Decode(output, score); err != nil {
			return nil, err
		}
		score.Arrays, score.Failure = nil, "" // Only a user's own optimiser reads these.
		individual.Generation, individual.Index = uint32(r.generation), uint32(i)
		individual.Genome, individual.Seed, individual.Score = r.genomes[i], r.seeds[i], score
		// An infinitely good fitness gets this far only where failures rank last, and is one of them.
		tooGood := math.IsInf(score.Fitness, 0) && r.Optimizer.Better(score.Fitness, 0)
		scores[i], g.TimedOut = evolve.Score{Fitness: score.Fitness, Failed: score.Failed || tooGood}, g.TimedOut || score.TimedOut
	}
	outcome, err := r.search.TellMetrics(scores, func(i int, name string) (float64, bool) { return problem.Metric(&members[i].score, name) })
	if err != nil {
		return nil, err
	}
	if g.State, err = r.search.State(); err != nil {
		return nil, err
	}
	// Cells and the row share no memory with the generation, which they may outlive.
	for _, entry := range outcome.Archived {
		m := &members[entry.Individual].individual
		elite := &broodv1.Individual{Generation: m.Generation, Index: m.Index, Genome: entry.Genome, Seed: m.Seed, Score: proto.CloneOf(m.Score)}
		elite.Parameters = r.parameters
		g.Cells = append(g.Cells, &broodv1.Cell{Cell: uint32(entry.Cell), Individual: elite, Descriptors: entry.Descriptor})
	}
	r.evaluations += uint64(len(scores))
	g.Row = r.summarise(g, scores, outcome)
	for i, column := range r.Optimizer.Series() {
		g.Row.Series = append(g.Row.Series, &broodv1.Metric{Name: column.Name, Value: outcome.Series[i]})
	}
	r.generation, r.state = r.generation+1, g.State
	return g, nil
}

// summarise returns a generation's row, without its series. It is of the survivors, if there are any.
func (r *run) summarise(g *generation, scores []evolve.Score, outcome evolve.Outcome) *broodv1.Generation {
	row := &broodv1.Generation{Generation: uint32(r.generation), Evaluations: r.evaluations}
	champion, fitness := &g.members[outcome.Champion].individual, make([]float64, 0, len(scores))
	for i, score := range scores {
		if score.Failed {
			row.Failed++
		}
		if !score.RanksLast() && outcome.Feasible(i) {
			fitness = append(fitness, score.Fitness)
		}
	}
	if r.hasObjectives() {
		if r.survivors = latestCells(slices.Concat(r.survivors, g.Cells)); len(r.survivors) > 0 {
			champion, fitness = r.bestSurvivor(), feasibleFitness(r.survivors)
		}
	}
	row.Champion, row.ChampionIndex = bytes.Clone(champion.GetGenome()), champion.GetIndex()
	row.ChampionAge = row.Generation - champion.GetGeneration()
	if r.Optimizer.Own() != "" {
		row.ChampionSeed, row.Parameters = new(champion.GetSeed()), r.parameters
		if row.ChampionAge > 0 {
			row.Parameters = champion.GetParameters()
		}
	}
	if len(champion.GetScore().GetMetrics()) > 0 {
		row.ChampionMetrics = proto.CloneOf(champion.GetScore()).Metrics
	}
	row.Best, row.Mean, row.Worst = math.NaN(), math.NaN(), math.NaN()
	if len(fitness) > 0 {
		low, high := slices.Min(fitness), slices.Max(fitness)
		// Rounding must not put the mean outside the scores.
		row.Best, row.Mean, row.Worst = champion.GetScore().GetFitness(), min(max(meanOf(fitness), low), high), low
		if r.Optimizer.Better(low, high) {
			row.Worst = high
		}
	}
	return row
}

func meanOf(fitness []float64) float64 {
	// Scaling by a power of two is exact. It lets evaluators give the largest number as a penalty.
	const scale = 0x1p-32
	var sum, scaled float64
	for _, x := range fitness {
		sum, scaled = sum+x, scaled+float64(x*scale)
	}
	if math.IsInf(sum, 0) {
		return scaled / float64(len(fitness)) / scale
	}
	return sum / float64(len(fitness))
}
