package results

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/brood/brood/pkg/evolve"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// An Archive holds the behaviours and fitness of the entries in one replication's archive.
type Archive struct {
	// Descriptors names the axes of Grid. An archive without a grid of its own gets one that covers its entries.
	Descriptors []string
	Grid        evolve.Grid
	Entries     []Entry
	better      func(a, b float64) bool
}

// An Entry is an individual in an archive.
type Entry struct {
	Descriptors []float64
	Fitness     float64
	// Cell is the number by which commands choose it.
	Cell uint32
}

// defaultCells is the number of cells along each descriptor of an archive without a grid.
const defaultCells = 30

// Archive reads a replication's archive.
func (e *Experiment) Archive(ctx context.Context, condition, replication int) (Archive, error) {
	settings := e.Conditions[condition].Optimizer
	a := Archive{Descriptors: settings.Descriptors(), better: settings.Better}
	for row, err := range e.WithoutGenomes().RowsOf(ctx, broodv1.Table_TABLE_ARCHIVE, condition, replication) {
		if err != nil {
			return a, err
		}
		cell := row.GetCell()
		a.Entries = append(a.Entries, Entry{cell.GetDescriptors(), cell.GetIndividual().GetScore().GetFitness(), cell.GetCell()})
	}
	if settings.Grid() != nil {
		a.Grid = *settings.Grid()
	} else if len(a.Entries) > 0 {
		a.Grid = coveringGrid(a.Entries)
	}
	return a, nil
}

func coveringGrid(entries []Entry) (g evolve.Grid) {
	const limit = 1e300 // keeps the width of a range finite
	for axis := range entries[0].Descriptors {
		values := each(entries, func(e Entry) float64 { return max(-limit, min(e.Descriptors[axis], limit)) })
		low, high := slices.Min(values), slices.Max(values)
		if room := max(0.5, math.Abs(low)/2); high-low < 1e-9*room {
			low, high = low-room, high+room
		}
		g.Cells, g.Ranges = append(g.Cells, defaultCells), append(g.Ranges, [2]float64{low, high})
	}
	return g
}

// Project returns a grid over some of the descriptors, and the best entry in each of its cells, or nil
// for an empty one. Where a descriptor has more than maxCells, neighbouring cells are merged.
// Centroidal cells keep their shapes if axes has all the descriptors, with the grid's cells as pixels.
func (a Archive) Project(maxCells int, axes ...int) (grid evolve.Grid, best []*Entry) {
	whole := len(axes) == len(a.Descriptors)
	for _, axis := range axes {
		cells := maxCells
		if a.Grid.Centroids == 0 {
			cells = a.Grid.Cells[axis]
		} else if !whole {
			const elitesInASquare = 6 // so that a full archive seldom leaves one empty
			cells = max(4, int(math.Sqrt(float64(a.Grid.Centroids)/elitesInASquare)))
		}
		grid.Cells, grid.Ranges = append(grid.Cells, min(cells, maxCells)), append(grid.Ranges, a.Grid.Ranges[axis])
	}
	if a.Grid.Centroids > 0 && whole {
		return grid, a.paint(grid)
	}
	best = make([]*Entry, grid.Size())
	for i, entry := range a.Entries {
		cell := grid.Cell(each(axes, func(axis int) float64 { return entry.Descriptors[axis] }))
		if best[cell] == nil || a.better(entry.Fitness, best[cell].Fitness) {
			best[cell] = &a.Entries[i]
		}
	}
	return grid, best
}

// paint returns the elite in whose cell the centre of each pixel lies.
func (a Archive) paint(pixels evolve.Grid) []*Entry {
	byCell := make([]*Entry, a.Grid.Size())
	for i, entry := range a.Entries {
		byCell[a.Grid.Cell(entry.Descriptors)] = &a.Entries[i]
	}
	painted := make([]*Entry, pixels.Size())
	for pixel := range painted {
		painted[pixel] = byCell[a.Grid.Cell(pixels.Centre(pixel))]
	}
	return painted
}

// Typical returns the replication whose last value of a series is the median, or the lower of the two in the middle.
// If none has a value, it returns the first that has begun.
func (s Series) Typical(replications []Replication) int {
	var ranked []int
	last := each(replications, s.Last)
	for i, value := range last {
		if !math.IsNaN(value) {
			ranked = append(ranked, i)
		}
	}
	if ranked == nil {
		return slices.IndexFunc(replications, func(r Replication) bool { return r.Len() > 0 })
	}
	slices.SortStableFunc(ranked, func(i, j int) int { return cmp.Compare(last[i], last[j]) })
	return ranked[(len(ranked)-1)/2]
}
