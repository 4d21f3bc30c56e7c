package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/record"
)

const (
	// maxCells limits the cells along a side of a heat map, and maxDescriptors those that are paired into maps.
	maxCells, maxDescriptors = 200, 4
	// maxStrips limits the replications in the map of an archive with one descriptor.
	maxStrips = 20
	// centroidalPixels is the side of a map that shows the shapes of centroidal cells.
	centroidalPixels = 400
)

// archives draws heat maps of the archives. Maps of one task share their colours.
func (b *builder) archives(ctx context.Context, conditions []int) error {
	b.section("Archive")
	var panels []*panel
	remarks := map[string]bool{}
	for _, sameTask := range b.byTask(conditions) {
		var charts []archiveMap
		var values []float64
		for _, condition := range sameTask {
			more, err := b.archiveMaps(ctx, condition, remarks)
			if err != nil {
				return err
			}
			for _, chart := range more {
				// A centroidal cell repeats its value in many pixels.
				distinct := slices.Compact(slices.DeleteFunc(slices.Clone(chart.Values), math.IsNaN))
				charts, values = append(charts, chart), append(values, distinct...)
			}
		}
		for _, chart := range charts {
			cells, err := packCells(chart.entries)
			if err != nil {
				return err
			}
			chart.Shared = values
			panels = append(panels, b.panel("archive "+chart.Title+" "+chart.X.Label+" "+chart.Y.Label, chart.Figure()))
			panels[len(panels)-1].picker = &picker{Noun: "Cell", Sources: chart.sources, Columns: chart.X.Cells, Rows: chart.Y.Cells, Cells: cells}
		}
	}
	b.figure("The best recorded fitness in each cell of the archive. Brighter is better, and a white cell is empty. "+
		strings.Join(slices.Sorted(maps.Keys(remarks)), " "), panels...)
	b.text("`brood export %s --table archive` lists the entries of every replication. If trials are noisy, lucky entries stay in an archive, "+
		"so its recorded fitness is too good.", b.e.Name)
	return b.corrected(ctx, b.e.Where(conditions, results.HasGrid),
		"`brood test %s` scores the elites again, and this report then shows the corrected coverage and QD score.",
		"`brood test` has scored the elites again on fresh trials. The corrected figures are those of an empty archive into which each "+
			"elite is put by its mean descriptor and mean fitness. All figures are means over the n replications whose whole archive was tested.")
}

// corrected sets the figures that `brood test` has stored for grids or fronts beside the recorded ones, and says what
// they mean. If it has stored none, it gives advice, which has a place for the experiment's name.
func (b *builder) corrected(ctx context.Context, conditions []int, advice, meaning string) error {
	if len(conditions) == 0 {
		return nil
	}
	archives, err := fresh.StoredArchives(ctx, b.e, conditions)
	if err != nil || len(archives) == 0 {
		b.text(advice, b.e.Name)
		return err
	}
	t := table.New()
	for _, own := range results.GroupBy(archives, func(a fresh.Archive) int { return a.Condition }) {
		c := b.e.Conditions[own[0].Condition]
		row := table.Row{Columns: []string{"Condition", "n"}, Cells: []any{c.Label, len(own)}}
		for _, name := range fresh.FigureNames(archives) {
			title := cmp.Or(c.Column(name).Words(), name)
			corrected, _ := stats.Bootstrap(fresh.Figures(own, func(a fresh.Archive) record.Row { return a.Corrected }, name))
			row.Add(capital(title), stats.Mean(fresh.Figures(own, func(a fresh.Archive) record.Row { return a.Recorded }, name)))
			row.Add("Corrected "+title+" (95% interval)", summary.Estimate(corrected))
		}
		t.Append(row)
	}
	b.text("%s", meaning)
	b.table(t)
	b.notes(fresh.WhyEmpty(b.e, archives))
	return nil
}

// An archiveMap is a heat map, and the entry that each of its pixels shows.
type archiveMap struct {
	figure.Cells
	entries []*results.Entry
	sources []*source
}

// fill gives the map its entries, column by column. An empty pixel has nil.
func (m archiveMap) fill(entries []*results.Entry) archiveMap {
	m.entries, m.Values = entries, each(entries, func(e *results.Entry) float64 {
		if e == nil {
			return math.NaN()
		}
		return e.Fitness
	})
	return m
}

// typical returns the replication whose archive is drawn.
func (b *builder) typical(condition int) int {
	return results.Of(b.e.Conditions[condition].Column("qd_score")).Typical(b.history[condition])
}

// archiveMaps returns the maps of a condition, and adds to the remarks that the caption needs.
func (b *builder) archiveMaps(ctx context.Context, condition int, remarks map[string]bool) (charts []archiveMap, _ error) {
	settings := b.e.Conditions[condition].Optimizer
	chart := archiveMap{Cells: figure.Cells{Title: name(b.e, condition), Scale: "Fitness", LowIsGood: b.e.Conditions[condition].Minimises()}}
	if len(settings.Descriptors()) == 1 && settings.Grid() != nil {
		remarks["With one descriptor, each replication has a row."] = true
		return b.archiveStrips(ctx, condition, chart)
	}
	replication := b.typical(condition)
	a, err := b.e.Archive(ctx, condition, replication)
	if err != nil || len(a.Entries) == 0 {
		return nil, err
	}
	if settings.Grid() == nil {
		remarks["An archive without a grid, as in novelty search, is drawn on one that covers its entries."] = true
	} else if b.e.Replications > 1 {
		remarks["A grid is that of the replication with the median QD score."] = true
	}
	chart.Title += fmt.Sprint(", replication ", replication)
	chart.sources = []*source{newSource(b.e, condition, replication)}
	n := len(a.Descriptors)
	if n == 1 {
		grid, best := a.Project(maxCells, 0)
		chart.X, chart.Y = cellAxis(a.Descriptors[0], grid, 0), replicationAxis(replication, 1)
		return []archiveMap{chart.fill(best)}, nil
	}
	if n > 2 {
		remarks[fmt.Sprintf("With more than two descriptors there is a map for each pair among the first %d, with the best over all the others.", maxDescriptors)] = true
	}
	side := maxCells
	if a.Grid.Centroids > 0 && n == 2 {
		side = centroidalPixels
	} else if a.Grid.Centroids > 0 {
		remarks["Centroidal cells of more than two descriptors are not drawn: a square has the best of the elites that lie in it."] = true
	}
	for y := range min(n, maxDescriptors) {
		for x := range y {
			grid, best := a.Project(side, x, y)
			chart.X, chart.Y = cellAxis(a.Descriptors[x], grid, 0), cellAxis(a.Descriptors[y], grid, 1)
			charts = append(charts, chart.fill(best))
		}
	}
	return charts, nil
}

// archiveStrips returns one map of a grid with a single descriptor, with a row for each replication.
func (b *builder) archiveStrips(ctx context.Context, condition int, chart archiveMap) ([]archiveMap, error) {
	var entries []*results.Entry
	chart.Y = replicationAxis(0, min(b.e.Replications, maxStrips))
	for replication := range chart.Y.Cells {
		a, err := b.e.Archive(ctx, condition, replication)
		if err != nil {
			return nil, err
		}
		grid, best := a.Project(maxCells, 0)
		if replication == 0 {
			chart.X, entries = cellAxis(a.Descriptors[0], grid, 0), make([]*results.Entry, len(best)*chart.Y.Cells)
		}
		for column, entry := range best {
			entries[column*chart.Y.Cells+replication] = entry
		}
		chart.sources = append(chart.sources, newSource(b.e, condition, replication))
	}
	return []archiveMap{chart.fill(entries)}, nil
}

func cellAxis(descriptor string, grid evolve.Grid, axis int) figure.CellAxis {
	return figure.CellAxis{Label: descriptor, Cells: grid.Cells[axis], Range: grid.Ranges[axis]}
}

func replicationAxis(first, n int) figure.CellAxis {
	return figure.CellAxis{Label: "Replication", Cells: n, Range: [2]float64{float64(first) - 0.5, float64(first+n) - 0.5}, Counts: true}
}
