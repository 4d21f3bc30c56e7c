package fresh

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
)

// SelectCell returns the occupants of one cell in the chosen replications' archives or fronts, of which there is at least one.
func SelectCell(ctx context.Context, e *results.Experiment, choice champion.Choice, cell int) (Selection, error) {
	if len(e.Where(choice.Conditions, results.HasCells)) == 0 {
		whose := e.Name
		if e.Any(results.HasCells) {
			whose = "that condition"
		}
		return Selection{}, usage.Errorf("--cell needs an archive or a front, and the optimizer of %s keeps none", whose)
	}
	elites, err := choice.Elites(ctx, e, cell)
	if err == nil && len(elites) == 0 && len(e.Where(choice.Conditions, results.HasFront)) > 0 {
		err = usage.Errorf("%s has no member of a front in cell %d there: the table front lists their cells", e.Name, cell)
	} else if err == nil && len(elites) == 0 {
		err = usage.Errorf("%s has no elite in cell %d there: the table archive lists the cells that are filled", e.Name, cell)
	}
	return Selection{Subjects: SubjectsOf(elites), Champions: elites}, err
}

// An Archive is the test of one replication's archive. Under noise, an elite may owe its fitness and its cell to
// one lucky trial. So each is placed again by its mean descriptor and fitness, and the best in each cell stays.
// A front is tested in the same way: those members stay that are feasible and not dominated by their means.
type Archive struct {
	Condition, Replication int
	Recorded, Corrected    record.Row
	// Changed has the corrected figures at each point of the overrides.
	Changed []record.Row
}

// Figures returns a figure of each archive, with 0 for one that is empty, or nothing if all are.
func Figures(archives []Archive, of func(Archive) record.Row, name string) (values []float64) {
	for _, a := range archives {
		values = append(values, of(a).Get(name))
	}
	if !slices.ContainsFunc(values, func(x float64) bool { return !math.IsNaN(x) }) {
		return nil
	}
	return results.EmptyAsZero(values)
}

// FigureNames returns the names of the figures that any of some archives has.
func FigureNames(archives []Archive) (names []string) {
	for _, a := range archives {
		for _, figure := range a.Recorded {
			if !slices.Contains(names, figure.Name) {
				names = append(names, figure.Name)
			}
		}
	}
	return names
}

// WhyEmpty gives the reasons for the figures that some archives lack.
func WhyEmpty(e *results.Experiment, archives []Archive) (reasons []string) {
	for _, a := range archives {
		for _, figure := range slices.Concat(a.Recorded, a.Corrected, slices.Concat(a.Changed...)) {
			reason := e.Conditions[a.Condition].Column(figure.Name).WhyEmpty()
			if math.IsNaN(figure.Number) && !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
	}
	return reasons
}

// RunArchives is Run for every elite in the chosen replications' archives, of those conditions that have a grid,
// and for every member of their fronts.
func (t Tester) RunArchives(ctx context.Context, e *results.Experiment, choice champion.Choice, sets []string) ([]Archive, error) {
	return archivesOf(ctx, e, choice, func(elites []Subject) (Results, error) { return t.Run(ctx, e, Selection{Subjects: elites}, sets) })
}

// StoredArchives returns the tests of those archives in which every elite has a stored score. It runs no trials.
func StoredArchives(ctx context.Context, e *results.Experiment, conditions []int) ([]Archive, error) {
	stored, err := load(ctx, e)
	if err != nil {
		return nil, err
	}
	tested := map[int]bool{}
	for key := range stored {
		tested[key.condition] = tested[key.condition] || key.cell >= 0
	}
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(i int) bool { return !tested[i] })
	all := champion.Choice{Conditions: conditions, Replication: champion.All}
	return archivesOf(ctx, e.WithoutGenomes(), all, func(elites []Subject) (r Results, _ error) {
		for _, elite := range elites {
			r.Plain = append(r.Plain, stored[elite.key("")])
		}
		return r, nil
	})
}

// archivesOf sums up the scores that test gives to each condition's elites. It leaves out an archive that lacks a score.
func archivesOf(ctx context.Context, e *results.Experiment, choice champion.Choice, test func([]Subject) (Results, error)) (archives []Archive, _ error) {
	isTested := func(c *results.Condition) bool { return results.HasGrid(c) || results.HasFront(c) }
	for _, condition := range e.Where(choice.Conditions, isTested) {
		settings := *e.Conditions[condition].Optimizer
		choice.Conditions = []int{condition}
		elites, err := choice.Elites(ctx, e, champion.All)
		if err != nil {
			return nil, err
		}
		if len(elites) == 0 {
			continue
		}
		r, err := test(SubjectsOf(elites))
		if err != nil {
			return nil, err
		}
		for from, to := 0, 0; from < len(elites); from = to {
			for to < len(elites) && elites[to].Replication == elites[from].Replication {
				to++
			}
			if slices.ContainsFunc(r.Plain[from:to], func(s Score) bool { return s.Test == nil }) {
				continue
			}
			a := Archive{
				Condition: condition, Replication: elites[from].Replication,
				Recorded: recorded(settings, elites[from:to]), Corrected: corrected(settings, r.Plain[from:to]),
			}
			for _, point := range r.Changed {
				a.Changed = append(a.Changed, corrected(settings, point.Scores[from:to]))
			}
			archives = append(archives, a)
		}
	}
	return archives, nil
}

// recorded sums up an archive or a front as evolution left it.
func recorded(settings evolve.Settings, elites []champion.Champion) record.Row {
	var fitness []float64
	var standings []evolve.Standing
	for _, elite := range elites {
		fitness = append(fitness, elite.GetBest())
		standings = append(standings, settings.Standing(func(name string) float64 { return search.Lookup(elite.GetChampionMetrics(), name) }))
	}
	if settings.Objectives != nil {
		return frontFigures(settings.Goals, standings)
	}
	return settings.Quality(fitness)
}

// frontFigures counts the feasible standings that no other dominates, and measures them if there is a reference.
func frontFigures(goals evolve.Goals, standings []evolve.Standing) record.Row {
	figures := record.Row{{Name: "members", Number: float64(len(goals.Front(standings)))}}
	if goals.Reference == nil {
		return figures
	}
	return append(figures, record.Value{Name: evolve.HypervolumeSeries, Number: goals.Hypervolume(standings, goals.Reference)})
}

// corrected puts the scored elites into an empty archive or front. It leaves out one that has no fitness, is infeasible
// or lacks a descriptor.
func corrected(settings evolve.Settings, scores []Score) record.Row {
	scores = slices.DeleteFunc(slices.Clone(scores), func(s Score) bool { return math.IsNaN(s.GetFitness()) || s.violation(settings.Goals) > 0 })
	if settings.Objectives != nil {
		var standings []evolve.Standing
		for _, score := range scores {
			standings = append(standings, settings.Standing(score.metric))
		}
		return frontFigures(settings.Goals, standings)
	}
	byCell := map[int]float64{}
	for _, score := range scores {
		var descriptor []float64
		for _, name := range settings.Descriptors() {
			descriptor = append(descriptor, score.metric(name))
		}
		if slices.ContainsFunc(descriptor, math.IsNaN) {
			continue
		}
		cell := settings.Grid().Cell(descriptor)
		if occupant, filled := byCell[cell]; !filled || settings.Better(score.GetFitness(), occupant) {
			byCell[cell] = score.GetFitness()
		}
	}
	var fitness []float64
	for _, cell := range slices.Sorted(maps.Keys(byCell)) {
		fitness = append(fitness, byCell[cell])
	}
	return settings.Quality(fitness)
}
