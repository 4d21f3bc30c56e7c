package arena

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/brood/brood/pkg/arena/internal/sim"
	"github.com/brood/brood/pkg/kernel"
)

// An Evaluator scores genomes under one set of settings. It keeps its memory from call to call,
// and is for one goroutine.
type Evaluator struct {
	settings Settings
	tasks    []*preparedTask
	runner   sim.Runner
	split    func(genome []byte) ([][]byte, error) // nil if all robots have the whole genome
	robots   int
	ending   sim.Ending    // the one that is being read
	outcomes []sim.Outcome // of the last batch
	fields   []sim.Field   // likewise, if a world has objects
	usage    sim.Usage
}

// NewEvaluator validates the settings, and prepares them for a kernel that this processor has.
func NewEvaluator(s Settings, k kernel.Kernel) (*Evaluator, error) {
	k, err := kernel.Parse(string(k))
	if err != nil {
		return nil, err
	}
	s = s.Resolve()
	tasks, err := s.stagedTasks()
	if err != nil {
		return nil, err
	}
	networks, err := s.networks()
	if err != nil {
		return nil, err
	}
	e := &Evaluator{settings: s, tasks: tasks, robots: len(networks)}
	if s.Team == Mixed || len(s.Groups) > 0 {
		e.split = s.splitter()
	}
	var scenes []*sim.Scene
	for _, t := range tasks {
		scenes = append(scenes, t.scene)
		for i := range t.groups {
			for k := range s.Measures {
				t.groups[i].measures = append(t.groups[i].measures, t.groups[i].measure(k))
			}
		}
	}
	e.runner = sim.NewRunner(k, scenes, networks, s.Epochs)
	return e, nil
}

// Evaluate returns each genome's fitness, which is the mean over its epochs and robots, and the number of cycles
// that the robots lived. Epoch i of a genome depends on that genome, its seed and i, and on nothing
// else in the batch. Vector lanes are filled across genomes and epochs, so a batch of a hundred
// epochs or more uses them well.
//
// With groups, a genome is theirs one after another, and the fitness is the first group's.
func (e *Evaluator) Evaluate(ctx context.Context, genomes [][]byte, seeds []uint64) (fitness []float64, cycles uint64, err error) {
	if len(seeds) != len(genomes) {
		return nil, 0, fmt.Errorf("%d genomes need as many seeds, not %d", len(genomes), len(seeds))
	}
	epochs, robots := e.settings.Epochs, e.robots
	e.outcomes = slices.Grow(e.outcomes[:0], len(genomes)*epochs*robots)[:len(genomes)*epochs*robots]
	if slices.ContainsFunc(e.tasks, func(t *preparedTask) bool { return len(t.scene.Objects) > 0 }) {
		e.fields = slices.Grow(e.fields[:0], len(genomes)*epochs)[:len(genomes)*epochs]
	}
	batch := sim.Batch{
		Genomes: genomes, Epochs: epochs, Outcomes: e.outcomes, Fields: e.fields, Split: e.split,
		Draw: func(genome, epoch int, starts []sim.EpochStart, field *sim.Field) {
			e.tasks[epoch%len(e.tasks)].draw(seeds[genome], epoch, starts, field)
		},
	}
	usage, err := e.runner.Run(ctx, batch)
	if err != nil {
		return nil, 0, err
	}
	e.usage.Live += usage.Live
	e.usage.All += usage.All
	fitness = make([]float64, len(genomes))
	for i := range fitness {
		fitness[i] = e.Fitness(i, 0)
	}
	return fitness, usage.Live, nil
}

// Fitness returns that of a group, by its place in [Settings.GroupNames], for a genome of the last call of Evaluate.
func (e *Evaluator) Fitness(genome, group int) float64 {
	sum := 0.0
	for epoch := range e.settings.Epochs {
		t := e.tasks[epoch%len(e.tasks)]
		sum += t.groups[group].fitness(t.scene, e.endingOf(genome, epoch))
	}
	return sum / float64(e.settings.Epochs)
}

// endingOf returns how an epoch of the last batch ended. The next call overwrites it.
func (e *Evaluator) endingOf(genome, epoch int) *sim.Ending {
	index := genome*e.settings.Epochs + epoch
	e.ending.Robots = e.outcomes[index*e.robots:][:e.robots]
	if e.fields != nil {
		e.ending.Field = &e.fields[index]
	}
	return &e.ending
}

// fitness is the mean of the group's robots' fitness in one epoch.
func (g *preparedGroup) fitness(scene *sim.Scene, e *sim.Ending) float64 {
	sum := 0.0
	for robot := g.first; robot < g.end; robot++ {
		sum += epochFitness(scene, e, robot)
	}
	return sum / float64(g.end-g.first)
}

// epochFitness is the paper's F = Σ f(c) / C, plus what was earned once. An epoch that ends early is still
// divided by all its cycles.
func epochFitness(scene *sim.Scene, e *sim.Ending, robot int) float64 {
	o := &e.Robots[robot]
	return float64(o.Earned)/float64(scene.Cycles) + float64(o.Once) + float64(scene.EarnedAtEnd(e, robot))
}

// Measures yields the name and the value of each of the settings' measures, sorted by name, for a genome of
// the last call of Evaluate. A value is the mean over the genome's epochs and robots.
func (e *Evaluator) Measures(genome int) iter.Seq2[string, float64] {
	return e.GroupMeasures(genome, 0)
}

// GroupMeasures is Measures for the robots of one group.
func (e *Evaluator) GroupMeasures(genome, group int) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		epochs, first, end := e.settings.Epochs, e.tasks[0].groups[group].first, e.tasks[0].groups[group].end
		for i, name := range e.settings.Measures {
			sum := 0.0
			for epoch := range epochs {
				of, ending := e.tasks[epoch%len(e.tasks)].groups[group].measures[i], e.endingOf(genome, epoch)
				for robot := first; robot < end; robot++ {
					sum += float64(of(ending, robot))
				}
			}
			if !yield(name, sum/float64(epochs*(end-first))) {
				return
			}
		}
	}
}

// LaneCycles returns how many cycles the evaluator's lanes have run so far: with a robot in them, and in all.
// The ratio of the two is the share of lanes doing live work.
func (e *Evaluator) LaneCycles() (live, all uint64) { return e.usage.Live, e.usage.All }
