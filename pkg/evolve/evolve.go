// Package evolve has optimisers behind an ask/tell interface: a genetic algorithm, evolution
// strategies, NSGA-II, MAP-Elites, CMA-MAE, novelty search and random search. The caller evaluates genomes however it likes.
//
// The genomes of every generation follow from the settings, the seed and the scores told so far.
// They are the same bits on every processor, with or without a checkpoint in between.
package evolve

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/brood/brood/internal/random"
)

// A Score is the outcome of one evaluation. One that has failed, whatever its Fitness, or whose Fitness is
// infinitely bad, ranks below all others.
type Score struct {
	Fitness float64
	Failed  bool
}

// RanksLast reports whether a score has no finite fitness. Such a one needs no descriptors, and joins no archive.
func (s Score) RanksLast() bool { return s.Failed || !finite(s.Fitness) }

// A Search is a run of an optimiser, one generation at a time. It is not safe for concurrent use, but
// the genomes that it hands out never change.
type Search struct {
	settings   Settings
	space      Space
	seed       uint64
	version    int
	initial    [][]byte
	strategy   strategy
	generation uint64
	genomes    [][]byte // nil until asked for
	told       scoredGeneration
}

// Start says where a search begins, beyond what its settings say.
type Start struct {
	// Genomes open the first generation.
	Genomes [][]byte
	// Mean, if not nil, draws the mean at which an evolution strategy starts when its key start is not given.
	Mean func(seed uint64) []float64
	// Version, if not 0, asks for an earlier version of the optimiser, to breed a stored population again.
	Version int
}

// Metrics returns one of the numbers that an individual's evaluation gave beside its fitness.
type Metrics func(individual int, name string) (value float64, ok bool)

// An Outcome is what a generation led to.
type Outcome struct {
	// Champion is the index of the best genome or, under openai-es, of the mean. It is infeasible only if all are.
	Champion int
	// Series holds a value for each of Settings.Series.
	Series []float64
	// Archived holds the entries of the archive that the generation added or replaced.
	Archived []Entry
	// Violations holds each individual's, if there are constraints. One that ranks last has infinity.
	Violations []float64
}

// Feasible reports whether an individual meets the constraints, if there are any.
func (o Outcome) Feasible(individual int) bool {
	return o.Violations == nil || o.Violations[individual] == 0
}

// The purposes of an optimiser's random streams.
const (
	breeding = iota
	tieBreaking
	starting
	archiving
	emitting
)

// New returns the optimiser that s names. Its first generation starts with the initial genomes, if any.
func New(s Settings, space Space, seed uint64, initial [][]byte) (*Search, error) {
	return NewSearch(s, space, seed, Start{Genomes: initial})
}

// NewSearch is like New, with more ways to start.
func NewSearch(s Settings, space Space, seed uint64, start Start) (*Search, error) {
	s, err := s.resolve(space)
	if err != nil {
		return nil, err
	}
	if len(start.Genomes) > s.InitialRoom() {
		return nil, fmt.Errorf("%d initial genomes do not fit a population with room for %d", len(start.Genomes), s.InitialRoom())
	}
	initial := space.allocate(len(start.Genomes))
	for i, genome := range start.Genomes {
		if err := space.check(genome); err != nil {
			return nil, fmt.Errorf("initial genome %d: %w", i, err)
		}
		copy(initial[i], genome)
	}
	if s.addsStart() {
		initial = slices.Insert(initial, 0, genomeOf(s.startPoint(space)))
	}
	start.Genomes = initial
	version := cmp.Or(start.Version, s.Version(space))
	if version < 1 || version > s.Version(space) {
		return nil, fmt.Errorf("this build has no version %d of %s; use a later release of brood", version, s.Name())
	}
	strategy := s.Method.newStrategy(setup{s, space, seed, start, version})
	return &Search{settings: s, space: space, seed: seed, version: version, initial: initial, strategy: strategy}, nil
}

// Ask returns the current generation, the same until Tell. The caller must not write to it.
func (o *Search) Ask() [][]byte {
	if o.genomes != nil {
		return o.genomes
	}
	o.genomes = o.space.allocate(o.size())
	stream := random.New(o.seed, breeding, o.generation)
	switch opener, opens := o.strategy.(opening); {
	case o.generation > 0 || o.hasMean():
		o.strategy.breed(o.genomes, stream)
	case opens && o.settings.Start != nil:
		opener.breedRound(genomeOf(o.settings.startPoint(o.space)), o.genomes, stream)
	default:
		randomSearch{o.space}.breed(o.genomes, stream)
	}
	if o.generation == 0 {
		for i, genome := range o.initial {
			copy(o.genomes[i], genome)
		}
	}
	return o.genomes
}

// Version returns that of its optimiser.
func (o *Search) Version() int { return o.version }

// hasMean reports whether the first generation is sampled round a mean.
func (o *Search) hasMean() bool {
	c, ok := o.strategy.(centred)
	return ok && c.hasMean()
}

func (o *Search) size() int {
	if o.settings.Own() != "" {
		return len(o.genomes)
	}
	if g, ok := o.strategy.(growing); ok {
		return g.population()
	}
	return o.settings.GenerationSize()
}

// Tell is TellMetrics for an optimiser that needs no metrics. It returns the index of the best genome.
func (o *Search) Tell(scores []Score) (champion int, err error) {
	outcome, err := o.TellMetrics(scores, func(int, string) (float64, bool) { return 0, false })
	return outcome.Champion, err
}

// TellMetrics takes a score for each genome, in the order of Ask, and moves to the next generation.
// Each individual that does not rank last needs the metrics that Settings.Reads names.
// After an error nothing has changed.
func (o *Search) TellMetrics(scores []Score, metrics Metrics) (Outcome, error) {
	if len(scores) != o.size() {
		return Outcome{}, fmt.Errorf("%d scores for a population of %d", len(scores), o.size())
	}
	descriptors, violations, err := o.measure(scores, metrics)
	if err != nil {
		return Outcome{}, err
	}
	ranking, err := o.rank(scores, violations)
	if err != nil {
		return Outcome{}, err
	}
	o.told = scoredGeneration{
		number: o.generation, genomes: o.Ask(), scores: scores, descriptors: descriptors, ranking: ranking,
		given:   o.generation == 0 && (len(o.initial) > 0 || !o.hasMean()),
		Outcome: Outcome{Champion: int(ranking[0].index), Violations: violations},
	}
	o.strategy.learn(&o.told)
	outcome := o.told.Outcome
	outcome.Series = o.withGoalSeries(outcome)
	o.generation, o.genomes, o.told = o.generation+1, nil, scoredGeneration{ranking: ranking} // its memory is used again
	return outcome, nil
}

// measure reads the metrics. It returns each individual's violation if there are constraints, and its descriptor if
// there is an archive. One that may not join the archive has no descriptor.
func (o *Search) measure(scores []Score, metrics Metrics) (descriptors [][]float64, violations []float64, _ error) {
	s, needed := o.settings, o.settings.Reads()
	names := slices.Concat(s.Descriptors(), s.ObjectiveNames())
	block := make([]float64, 0, len(scores)*len(s.Descriptors()))
	if len(names) > 0 {
		descriptors = make([][]float64, len(scores))
	}
	if s.Constraints != nil {
		violations = slices.Repeat([]float64{math.Inf(1)}, len(scores))
	}
	for i := 0; i < len(scores) && (descriptors != nil || violations != nil); i++ {
		if scores[i].RanksLast() {
			continue
		}
		metric := func(name string) float64 {
			if value, ok := metrics(i, name); ok {
				return value
			}
			return math.NaN()
		}
		if at := slices.IndexFunc(needed, func(name string) bool { return !finite(metric(name)) }); at >= 0 {
			return nil, nil, fmt.Errorf("the metric %q of individual %d is missing, or is not finite", needed[at], i)
		}
		violation := s.Violation(scores[i].Fitness, metric)
		if violations != nil {
			violations[i] = violation
		}
		if s.Objectives != nil {
			descriptors[i] = s.Standing(metric)
		} else if descriptors != nil && violation == 0 {
			for _, name := range names {
				block = append(block, metric(name))
			}
			descriptors[i] = slices.Clip(block[len(block)-len(names):])
		}
	}
	return descriptors, violations, nil
}

// ranked is an individual's place in a ranking: the least violation comes first, then the lowest cost, and tieBreak
// settles ties. That is the rule of Deb, "An Efficient Constraint Handling Method for Genetic Algorithms" (2000).
type ranked struct {
	violation, cost float64
	tieBreak, index uint32
}

func (r ranked) tiesWith(other ranked) bool {
	return r.violation == other.violation && r.cost == other.cost
}

func (o *Search) rank(scores []Score, violations []float64) ([]ranked, error) {
	ties := random.New(o.seed, tieBreaking, o.generation)
	minimize := o.settings.Direction == Minimize
	ranking := o.told.ranking[:0]
	for i, score := range scores {
		cost := -score.Fitness
		if minimize {
			cost = score.Fitness
		}
		if score.Failed {
			cost = math.Inf(1)
		} else if !(cost > math.Inf(-1)) {
			return nil, fmt.Errorf("individual %d has fitness %v, and is not marked as failed", i, score.Fitness)
		}
		ranking = append(ranking, ranked{cost: cost, tieBreak: uint32(ties.Uint64()), index: uint32(i)})
	}
	for i, violation := range violations {
		ranking[i].violation = violation
	}
	sortRanking(ranking)
	return ranking, nil
}

// sortRanking uses a total order, so the result does not depend on the sorting algorithm.
func sortRanking(ranking []ranked) {
	slices.SortFunc(ranking, func(a, b ranked) int {
		switch {
		case a.violation != b.violation:
			return cmp.Compare(a.violation, b.violation)
		case a.cost < b.cost:
			return -1
		case a.cost > b.cost:
			return 1
		}
		return cmp.Or(cmp.Compare(a.tieBreak, b.tieBreak), cmp.Compare(a.index, b.index))
	})
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
