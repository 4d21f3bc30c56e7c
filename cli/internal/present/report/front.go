package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/evolve"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const (
	// maxFronts limits the replications of a condition whose fronts are drawn.
	maxFronts = 20
	// maxFrontPoints limits the points of all the panels together.
	maxFrontPoints = 16_000
	// maxPaired is the most objectives of which every pair is drawn.
	maxPaired = 4
)

// drawnFronts holds what is drawn of some conditions' fronts.
type drawnFronts struct {
	e *results.Experiment
	// typical is a condition's front with the median hypervolume, and others has the members of the rest.
	typical, others map[int][]frontMember
	remarks         []string
}

// A frontMember is a mark on a front.
type frontMember struct {
	evolve.Standing
	replication int
	cell        uint32
}

func standingsOf(members []frontMember) results.Front {
	return each(members, func(m frontMember) evolve.Standing { return m.Standing })
}

// readMembers returns a condition's first fronts that are not empty.
func (b *builder) readMembers(ctx context.Context, condition int) (fronts [][]frontMember, _ error) {
	fronts = make([][]frontMember, maxFronts)
	for row, err := range b.e.WithoutGenomes().RowsOf(ctx, broodv1.Table_TABLE_FRONT, condition, -1) {
		if err != nil {
			return nil, err
		}
		if row.Replication >= maxFronts {
			break
		}
		member := frontMember{row.GetCell().GetDescriptors(), row.Replication, row.GetCell().GetCell()}
		fronts[row.Replication] = append(fronts[row.Replication], member)
	}
	return slices.DeleteFunc(fronts, func(f []frontMember) bool { return f == nil }), nil
}

func (b *builder) readFronts(ctx context.Context, conditions []int) (*drawnFronts, error) {
	d := &drawnFronts{e: b.e, typical: map[int][]frontMember{}, others: map[int][]frontMember{}}
	for _, i := range conditions {
		c := b.e.Conditions[i]
		fronts, err := b.readMembers(ctx, i)
		if err != nil {
			return nil, err
		}
		if len(fronts) == 0 {
			continue
		}
		corner := results.CornerBeyond([]*results.Condition{c}, map[*results.Condition][]results.Front{c: each(fronts, standingsOf)})
		if c.Optimizer.Reference != nil {
			corner = c.Named(c.Optimizer.Reference)
		}
		volumes := each(fronts, func(f []frontMember) float64 { return c.Hypervolume(standingsOf(f), corner) })
		at := slices.Index(volumes, slices.Sorted(slices.Values(volumes))[(len(volumes)-1)/2])
		most := maxFrontPoints / (2 * len(conditions) * len(pairsOf(c)))
		d.typical[i] = d.thin(fronts[at], max(most, 100))
		d.others[i] = d.thin(slices.Concat(slices.Delete(fronts, at, at+1)...), most)
		if d.others[i] != nil {
			d.remark("The strong marks are the front with the median hypervolume, and the faint ones those of the other replications.")
		}
		if len(c.Optimizer.Objectives) > 2 {
			d.remark("Each panel shows two of the objectives, so a member may seem dominated in it.")
		}
	}
	if b.e.Replications > maxFronts {
		d.remark(fmt.Sprintf("The fronts are those of the first %d replications.", maxFronts))
	}
	return d, nil
}

func (d *drawnFronts) remark(text string) {
	if !slices.Contains(d.remarks, text) {
		d.remarks = append(d.remarks, text)
	}
}

func (d *drawnFronts) caption() string {
	caption := "The front: a mark is a feasible member of the last population that no other dominates."
	for _, remark := range d.remarks {
		caption += " " + remark
	}
	return caption
}

// thin returns at most so many members, evenly spaced from the first to the last.
func (d *drawnFronts) thin(members []frontMember, most int) (kept []frontMember) {
	if len(members) <= most {
		return append(kept, members...)
	}
	d.remark("Not every member is drawn.")
	for i := range most {
		kept = append(kept, members[i*(len(members)-1)/(most-1)])
	}
	return kept
}

// pairsOf returns the pairs of objectives that get a panel. Of many objectives, each is set against the first.
func pairsOf(c *results.Condition) (pairs [][2]evolve.Objective) {
	objectives := c.Optimizer.Objectives
	for i, x := range objectives {
		for _, y := range objectives[i+1:] {
			if i == 0 || len(objectives) <= maxPaired {
				pairs = append(pairs, [2]evolve.Objective{x, y})
			}
		}
	}
	return pairs
}

func objectiveLabel(o evolve.Objective) string {
	if o.Direction == evolve.Minimize {
		return o.Name + " (minimised)"
	}
	return o.Name + " (maximised)"
}

// A frontChart notes in its picker where it draws the members.
type frontChart struct {
	figure.Scatter
	picker *picker
}

// placed returns what notes the marks of some members of a condition's fronts.
func (d *drawnFronts) placed(p *picker, condition int, members []frontMember) func(int, vg.Point) {
	sources := map[int]int{}
	for _, m := range members {
		if _, ok := sources[m.replication]; !ok {
			sources[m.replication], p.Sources = len(p.Sources), append(p.Sources, newSource(d.e, condition, m.replication))
		}
	}
	return func(i int, at vg.Point) { p.mark(at, sources[members[i].replication], members[i].cell) }
}

// charts returns one for each pair of objectives, in which the members that have those objectives meet.
func (d *drawnFronts) charts(members []member, legend string) (charts []frontChart) {
	members = slices.DeleteFunc(slices.Clone(members), func(m member) bool { return d.typical[m.condition] == nil })
	for _, alike := range results.GroupBy(members, func(m member) string { return d.e.Conditions[m.condition].ObjectivesKey() }) {
		for _, pair := range pairsOf(d.e.Conditions[alike[0].condition]) {
			var faint, strong []figure.Points
			picks := &picker{Noun: "The member in cell"}
			for _, m := range alike {
				points := func(key figure.Key, front []frontMember) figure.Points {
					along := func(o evolve.Objective) []float64 {
						at := slices.Index(d.e.Conditions[m.condition].Optimizer.Objectives, o)
						return each(front, func(m frontMember) float64 { return m.Standing[at] })
					}
					return figure.Points{Key: key, X: along(pair[0]), Y: along(pair[1]), Placed: d.placed(picks, m.condition, front)}
				}
				faded := figure.Style{Colour: figure.Faded(m.Colour, 0.3), Marker: m.Marker}
				faint = append(faint, points(figure.Key{Style: faded}, d.others[m.condition]))
				strong = append(strong, points(m.Key, d.typical[m.condition]))
			}
			charts = append(charts, frontChart{figure.Scatter{
				X: objectiveLabel(pair[0]), Y: objectiveLabel(pair[1]), Legend: legend, Sets: append(faint, strong...), Tight: true,
			}, picks})
		}
	}
	return charts
}

// fronts draws the trade-offs between the objectives.
func (b *builder) fronts(ctx context.Context, conditions []int) error {
	b.section("Front")
	d, err := b.readFronts(ctx, conditions)
	if err != nil {
		return err
	}
	var panels []*panel
	for _, g := range b.groups {
		for _, chart := range d.charts(g.members, g.legend) {
			chart.Title = g.title
			panels = append(panels, b.panel("front "+g.title+" "+chart.X+" "+chart.Y, chart.Figure()))
			panels[len(panels)-1].picker = chart.picker
		}
	}
	b.figure(d.caption(), panels...)
	for _, i := range conditions {
		if d.typical[i] == nil {
			b.note("%s has no front, since none of its individuals is feasible.", name(b.e, i))
		}
	}
	b.text("`brood export %s --table front` lists the members of every replication, and `--cell` chooses one in `brood replay` and "+
		"`brood controller`. Members are not evaluated again, so if trials are noisy the recorded front is too good.", b.e.Name)
	return b.corrected(ctx, conditions,
		"`brood test %s` scores the members again, and this report then shows how much of the front holds.",
		"`brood test` has scored the members again on fresh trials. The corrected figures are of those whose means are feasible and "+
			"not dominated. All figures are means over the n replications whose whole front was tested.")
}

// front draws the fronts of all the conditions together.
func (f *paperFigure) front(ctx context.Context) (panels []figure.Figure, _ string, _ error) {
	if f.Scale == figure.Log {
		return nil, "", usage.Errorf("a front has no log scale")
	}
	d, err := f.readFronts(ctx, f.e.Where(f.Conditions, results.HasFront))
	if err != nil {
		return nil, "", err
	}
	var members []member
	for i, condition := range f.Conditions {
		members = append(members, member{condition, figure.Key{Label: f.names.entries[condition], Style: figure.ManyStyles[i]}})
	}
	for i, chart := range d.charts(members, f.names.title) {
		if i == 0 {
			chart.Title = f.Title
		}
		panels = append(panels, chart.Figure())
	}
	if panels == nil {
		return nil, "", fmt.Errorf("the chosen conditions of %s have no front to draw: no individual so far is feasible", f.e.Name)
	}
	return panels, d.caption(), nil
}

// scoreName is what the conditions call their fitness: their first objective, if they all have the same.
func (b *builder) scoreName() string {
	names := slices.Compact(each(b.e.At(b.shown), func(c *results.Condition) string { return c.Score.Title }))
	if len(names) > 1 {
		return evolve.Fitness
	}
	return cmp.Or(append(names, evolve.Fitness)...)
}
