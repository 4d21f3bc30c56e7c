package results

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/record"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// HasFront reports whether a search has objectives.
func HasFront(c *Condition) bool { return c.keeps("front") }

// HasConstraints reports whether an individual can be infeasible.
func HasConstraints(c *Condition) bool { return c.Optimizer != nil && c.Optimizer.Constraints != nil }

// HasCells reports whether a search keeps individuals by number: the elites of an archive, or the members of a front.
func HasCells(c *Condition) bool { return HasArchive(c) || HasFront(c) }

// CellTable returns the table that lists those.
func (c *Condition) CellTable() broodv1.Table {
	if HasFront(c) {
		return broodv1.Table_TABLE_FRONT
	}
	return broodv1.Table_TABLE_ARCHIVE
}

// ObjectivesKey is equal for conditions with the same objectives, in whichever order.
func (c *Condition) ObjectivesKey() string {
	byName := func(a, b evolve.Objective) int { return strings.Compare(a.Name, b.Name) }
	return string(setting.Canonical(slices.SortedFunc(slices.Values(c.Optimizer.Objectives), byName)))
}

// A Front holds the standings of one replication's members.
type Front = []evolve.Standing

// Fronts reads a condition's, by replication. One that has not begun, or has nothing feasible, is empty.
func (e *Experiment) Fronts(ctx context.Context, condition int) ([]Front, error) {
	fronts := make([]Front, e.Replications)
	for row, err := range e.WithoutGenomes().RowsOf(ctx, broodv1.Table_TABLE_FRONT, condition, -1) {
		if err != nil {
			return nil, err
		}
		fronts[row.Replication] = append(fronts[row.Replication], row.GetCell().GetDescriptors())
	}
	return fronts, nil
}

// Named gives values the names of the condition's objectives.
func (c *Condition) Named(values []float64) (row record.Row) {
	for i, o := range c.Optimizer.Objectives {
		row = append(row, record.Value{Name: o.Name, Number: values[i]})
	}
	return row
}

// Hypervolume measures one of the condition's fronts from a corner.
func (c *Condition) Hypervolume(front Front, corner record.Row) float64 {
	return c.Optimizer.Hypervolume(front, each(c.Optimizer.ObjectiveNames(), corner.Get))
}

// CornerBeyond returns a corner for the fronts of conditions that have the same objectives. It lies a tenth of their
// extent beyond their worst values, so that the members at the ends count too. It is nil if all are empty.
func CornerBeyond(conditions []*Condition, fronts map[*Condition][]Front) (corner record.Row) {
	for _, o := range conditions[0].Optimizer.Objectives {
		var costs []float64
		for _, c := range conditions {
			at := slices.Index(c.Optimizer.Objectives, o)
			for _, member := range slices.Concat(fronts[c]...) {
				costs = append(costs, o.Cost(member[at]))
			}
		}
		if costs == nil {
			return nil
		}
		worst := slices.Max(costs)
		margin := worst/10 - slices.Min(costs)/10
		if worst+margin == worst { // Any margin scales all volumes alike.
			margin = max(1, math.Abs(worst)/10)
		}
		corner = append(corner, record.Value{Name: o.Name, Number: o.Cost(min(worst+margin, math.MaxFloat64))})
	}
	return corner
}
