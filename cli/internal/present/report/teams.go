package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/chamber"
	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
)

// A curve of entropy measures the champions of about curvePoints generations, in up to curveReplications, for curveEpochs each.
const curvePoints, curveReplications, curveEpochs = 6, 10, 2

const entropyAxis = "Hierarchic social entropy"

// teams puts the champion teams through the evaluation chamber.
func (b *builder) teams(ctx context.Context, conditions []int) error {
	conditions = b.simulable(conditions)
	champions := slices.DeleteFunc(slices.Clone(b.selected.Champions), func(c champion.Champion) bool { return !slices.Contains(conditions, c.Condition) })
	if len(champions) == 0 {
		return nil
	}
	b.section("Teams")
	teams, err := b.measureTeams(ctx, champions, chamber.TeamEpochs)
	if err != nil || teams == nil {
		b.note("Measuring these teams would take long. `brood diversity --experiment %s` does it.", b.e.Name)
		return err
	}
	b.text("Each champion team lived %d fresh epochs. After each, its robots' weights were frozen, and all were fed what any of them had sensed. "+
		"The hierarchic social entropy of their outputs is 0 if they are one controller, however they share the work. %s", chamber.TeamEpochs, summary.Baselines)
	t := table.New("Condition", "Hierarchic entropy (95% interval)", "Above alone", "Above self")
	byCondition := map[int][]chamber.Team{}
	for i, c := range champions {
		byCondition[c.Condition] = append(byCondition[c.Condition], teams[i])
	}
	conditions = slices.DeleteFunc(conditions, func(i int) bool { return byCondition[i] == nil })
	for _, condition := range conditions {
		t.Add(append([]any{b.e.Conditions[condition].Label}, summary.TeamEstimates(byCondition[condition])...)...)
	}
	b.table(t)
	// Static clones are at 0 throughout.
	varied := slices.DeleteFunc(slices.Clone(conditions), func(i int) bool {
		if s := b.e.Conditions[i].Selectors; s != nil {
			return s.Controller == neural.Static && s.Controllers() == 1
		}
		s := b.e.Conditions[i].Robot
		return s.Controller == neural.Static && s.Team == arena.Clones
	})
	if len(varied) > 0 {
		if err := b.entropyCurves(ctx, varied); err != nil {
			return err
		}
		b.entropyAgainstFitness(byCondition)
	}
	b.timeInZones(conditions, byCondition)
	return nil
}

// measureTeams returns nil if the work is more than a report can spare.
func (b *builder) measureTeams(ctx context.Context, champions []champion.Champion, epochs int) ([]chamber.Team, error) {
	work := 0.0
	for _, c := range champions {
		work += float64(epochs) * chamber.TeamWork(b.e.Conditions[c.Condition])
	}
	if work > littleWork {
		return nil, nil
	}
	return chamber.MeasureTeams(ctx, b.e, champions, chamber.TeamOptions{Epochs: epochs, Baselines: true})
}

// entropyLines are the entropy and its baselines.
var entropyLines = []struct {
	figure.Key
	of func(chamber.Team) float64
}{
	{figure.Key{Label: "in a team", Style: figure.Styles[0]}, func(t chamber.Team) float64 { return t.Hierarchic }},
	{figure.Key{Label: "alone", Style: figure.Styles[1]}, func(t chamber.Team) float64 { return t.Alone }},
	{figure.Key{Label: "self", Style: figure.Styles[2]}, func(t chamber.Team) float64 { return t.Self }},
}

// curveChampions returns a condition's champions at generations that are a step apart, from its first to near its last.
func curveChampions(e *results.Experiment, history [][]results.Replication, condition int) (points [][]champion.Champion, step int) {
	longest := 0
	for _, r := range history[condition] {
		longest = max(longest, r.Len())
	}
	step = max(1, (longest-1)/(curvePoints-1))
	for generation := 0; generation < longest; generation += step {
		choice, cut := champion.Choice{Conditions: []int{condition}, Replication: champion.All, Generation: generation, Rule: champion.Last}.OrLast(history)
		lists := choice.Candidates(e, cut)
		points = append(points, slices.Concat(lists[:min(len(lists), curveReplications)]...))
	}
	return points, step
}

func (b *builder) entropyCurves(ctx context.Context, conditions []int) error {
	var champions []champion.Champion
	points, steps := map[int][][]champion.Champion{}, map[int]int{}
	for _, condition := range conditions {
		points[condition], steps[condition] = curveChampions(b.e, b.history, condition)
		champions = append(champions, slices.Concat(points[condition]...)...)
	}
	if err := champion.Load(ctx, b.e, champions); err != nil {
		return err
	}
	teams, err := b.measureTeams(ctx, champions, curveEpochs)
	if err != nil || teams == nil {
		b.note("Entropy over the generations would take long to draw. `brood compare %s --measure hierarchic_entropy --generation N` gives one generation's.", b.e.Name)
		return err
	}
	var charts []figure.Lines
	var all []figure.Series
	for _, condition := range conditions {
		var measured [][]chamber.Team
		for _, point := range points[condition] {
			measured, teams = append(measured, teams[:len(point)]), teams[len(point):]
		}
		chart := figure.Lines{Title: name(b.e, condition), X: "Generation", Y: entropyAxis, Include: []float64{0}, Series: entropySeries(measured, steps[condition])}
		charts, all = append(charts, chart), append(all, chart.Series...)
	}
	b.figure(fmt.Sprintf("The entropy of the champion teams over the generations, with its baselines. Each point is the mean of up to %d replications, "+
		"on %d epochs each, and a bar is its 95%% bootstrap interval. Static robots do not learn, so they are as diverse alone as in a team.", curveReplications, curveEpochs),
		each(charts, func(chart figure.Lines) *panel {
			chart.Beside = all
			return b.panel("team entropy "+chart.Title, chart.Figure())
		})...)
	return nil
}

// entropySeries returns the means of the teams at some points, which are a step of generations apart.
func entropySeries(points [][]chamber.Team, step int) (all []figure.Series) {
	for _, line := range entropyLines {
		s := figure.Series{Key: line.Key, Step: float64(step), Lines: make([][]float64, 1)}
		for _, teams := range points {
			mean := stats.Estimate{Value: math.NaN(), Low: math.NaN(), High: math.NaN()}
			if len(teams) > 0 {
				mean, _ = stats.Bootstrap(each(teams, line.of))
			}
			s.Lines[0], s.Low, s.High = append(s.Lines[0], mean.Value), append(s.Low, mean.Low), append(s.High, mean.High)
		}
		all = append(all, s)
	}
	return all
}

func (b *builder) entropyAgainstFitness(teams map[int][]chamber.Team) {
	var panels []*panel
	for _, g := range b.groups {
		chart := figure.Scatter{Title: g.title, X: entropyAxis, Y: "Fitness"}
		for _, m := range g.members {
			if measured := teams[m.condition]; measured != nil {
				fitness := each(measured, func(t chamber.Team) float64 { return t.Fitness })
				chart.Sets = append(chart.Sets, figure.Points{Key: m.Key, X: each(measured, entropyLines[0].of), Y: fitness})
			}
		}
		if chart.Sets != nil {
			panels = append(panels, b.panel("entropy and fitness "+g.title, chart.Figure()))
		}
	}
	b.figure("Whether diversity pays. Each mark is a replication's champion team, with its entropy and its fitness in the same fresh epochs.", panels...)
}

// timeInZones draws, for a few robots of each team, their time in each zone, and lists it for all.
func (b *builder) timeInZones(conditions []int, teams map[int][]chamber.Team) {
	var panels []*panel
	t := table.New("Condition", "Zone", "Robot", "Share of its time (95% interval)")
	for _, condition := range conditions {
		// Which robot of a mixed team takes which part differs between replications.
		ranked := each(teams[condition], func(t chamber.Team) [][]float64 {
			return slices.SortedStableFunc(slices.Values(t.TimeIn), func(a, b []float64) int { return slices.Compare(b, a) })
		})
		chart, robots := figure.Dots{Title: name(b.e, condition), X: "Share of a robot's time"}, len(ranked[0])
		drawn := min(robots, len(figure.Styles))
		for zone, zoneName := range teams[condition][0].Zones {
			row := figure.Row{Label: zoneName}
			for robot := range robots {
				sample := figure.Sample{Values: each(ranked, func(times [][]float64) float64 { return times[robot][zone] })}
				sample.Mean, _ = stats.Bootstrap(sample.Values)
				if t.Add(b.e.Conditions[condition].Label, zoneName, robot, summary.Estimate(sample.Mean)); robot == len(row.Samples)*(robots-1)/(drawn-1) {
					sample.Style = figure.Styles[len(row.Samples)]
					if row.Samples = append(row.Samples, sample); zone == 0 {
						chart.Legend = append(chart.Legend, figure.Key{Label: fmt.Sprint("robot ", robot), Style: sample.Style, Bare: true})
					}
				}
			}
			chart.Rows = append(chart.Rows, row)
		}
		if chart.Rows != nil {
			panels = append(panels, b.panel("time in zones "+chart.Title, chart.Figure()))
		}
	}
	if len(panels) > 0 {
		b.figure("Who does what: each robot's time in each named zone. Robots are numbered here by their time in the first zone, most first: clones anew in each epoch, "+
			"and a mixed team's once. A dot is a replication; "+b.meanMark(), panels...)
		b.fold("Every robot's time in each zone", tabulate(t))
	}
}
