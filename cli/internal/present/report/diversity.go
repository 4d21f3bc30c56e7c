package report

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/brood/brood/cli/internal/analysis/chamber"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/society"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/diversity"
)

const (
	// A report puts a population through the chamber if it has no more controllers, and synapses in all, than these.
	maxControllers, maxSynapses = 300, 400_000
	// epsilons is the number of values of ε at which entropy is drawn. They reach just past the greatest difference between controllers in any panel.
	epsilons = 50
	// A run with fewer than shortRun evaluations for each condition gets shorter traces, so that its report takes less time than it did.
	shortRun, shortTraces = 10_000, 150
)

// A population is that of one replication, with its diversity.
type population struct {
	replication int
	society     society.Named
	society.Metrics
}

func (b *builder) diversity(ctx context.Context, conditions []int) error {
	if len(b.simulable(conditions)) == 0 {
		return nil
	}
	b.section("Diversity")
	cycles, command := chamber.DefaultCycles, "brood diversity --experiment "+b.e.Name
	if b.e.Status.GetEvaluations() < shortRun*uint64(len(b.e.Conditions)) {
		cycles, command = shortTraces, fmt.Sprint(command, " --cycles ", shortTraces)
	}
	b.text("Balch's evaluation chamber feeds the same %d cycles of recorded sensor readings to every controller of a latest population. "+
		"Two controllers differ by the mean distance between their motor outputs, from 0 to 2, and those that differ by less than ε, or not at all, form a caste. "+
		"Each condition is shown by one replication; `%s` measures them all.", cycles, command)
	populations, err := b.measurePopulations(ctx, conditions, cycles)
	if err != nil {
		return err
	}
	t := table.New("Condition", "Replication", "Controllers", "Distinct", "Mean difference", "Entropy at ε = 0 (bits)", "Hierarchic entropy")
	greatest := 0.01
	for _, condition := range conditions {
		if m := populations[condition]; m != nil {
			t.Add(b.e.Conditions[condition].Label, m.replication, len(m.Robots), len(m.Castes), m.MeanDifference, m.Entropy, m.HierarchicEntropy)
			greatest = max(greatest, slices.Max(slices.Concat(m.Difference...)))
		}
	}
	chart := figure.Lines{X: "ε, the bound on differences within a caste", Y: "Social entropy (bits)", Include: []float64{0}}
	step := greatest / (epsilons - 2)
	curves := map[int][][]float64{}
	for condition, m := range populations {
		if m != nil {
			curve, err := chamber.Entropies(m.society, m.Method, step, epsilons)
			if err != nil {
				return err
			}
			curves[condition] = [][]float64{curve}
		}
	}
	b.figure("Social entropy of a population as castes are drawn more widely. Castes come from Balch's greedy clustering, and the area under a curve is its hierarchic social entropy.",
		b.charts("diversity", chart, func(condition int) figure.Series { return figure.Series{Lines: curves[condition], Step: step} })...)
	if len(t.Rows) > 0 {
		b.table(t)
	}
	if len(t.Rows) < len(conditions) {
		b.note("Populations of more than %d controllers, or of %s synapses in all, take long and are left to `brood diversity`.", maxControllers, words.Digits(maxSynapses))
	}
	return nil
}

// measurePopulations returns a population for each of the experiment's conditions, or nil where there is none to show.
func (b *builder) measurePopulations(ctx context.Context, conditions []int, cycles int) ([]*population, error) {
	populations := make([]*population, len(b.e.Conditions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, condition := range conditions {
		m := &population{replication: slices.IndexFunc(b.history[condition], func(r results.Replication) bool { return r.Len() > 0 })}
		n := b.history[condition][m.replication].PopulationSize()
		if n > maxControllers || n*b.e.Conditions[condition].Robot.Network().Synapses() > maxSynapses {
			continue
		}
		populations[condition] = m
		group.Go(func() (err error) {
			if m.society, err = chamber.Society(ctx, b.e, condition, m.replication, cycles); err == nil {
				m.Metrics, err = m.society.Measure(0, diversity.Greedy)
			}
			return err
		})
	}
	return populations, group.Wait()
}
