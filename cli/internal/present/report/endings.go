package report

import (
	"context"
	"math"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// maxEndingReplications limits the populations and archives that are read for a map, since they come with their genomes.
const maxEndingReplications = 20

// endings maps where the robots of each search ended.
func (b *builder) endings(ctx context.Context, conditions []int) error {
	b.section("Final positions")
	var panels []*panel
	for _, condition := range conditions {
		places, err := b.finalPositions(ctx, condition)
		if err != nil {
			return err
		}
		var champions []arena.Point
		for _, c := range b.selected.Champions {
			if c.Condition == condition {
				champions = appendPosition(champions, c.GetChampionMetrics())
			}
		}
		s := b.e.Conditions[condition].Arena
		for i, world := range s.Worlds() {
			stage, err := drawing.Arena(s.InEpoch(i))
			if err != nil {
				return err
			}
			title := name(b.e, condition)
			if len(s.Tasks) > 1 {
				title += ", all tasks on the plan of " + world.Name
			}
			panels = append(panels, b.panel("final positions "+title, drawing.Endings(stage, title, places, champions)))
		}
	}
	caption := "Where each search ended up. A square is shaded if a robot of the last generation, or of the archive, ended its trial there: " +
		"the darker, the more replications have one. A dot is where a replication's champion ended its own trial."
	if slices.ContainsFunc(conditions, func(i int) bool { return b.e.Conditions[i].Arena.Epochs > 1 }) {
		caption += " A position is the mean over a trial's epochs, so it may be one that the robot never visited."
	}
	b.figure(caption, panels...)
	if b.e.Replications > maxEndingReplications {
		b.note("The shading is that of the first %d replications.", maxEndingReplications)
	}
	return nil
}

// finalPositions returns those of each replication's last generation and archive.
func (b *builder) finalPositions(ctx context.Context, condition int) ([][]arena.Point, error) {
	tables := []broodv1.Table{broodv1.Table_TABLE_POPULATION}
	if results.HasArchive(b.e.Conditions[condition]) {
		tables = append(tables, broodv1.Table_TABLE_ARCHIVE)
	}
	places := make([][]arena.Point, min(b.e.Replications, maxEndingReplications))
	for replication := range places {
		for _, table := range tables {
			for row, err := range b.e.WithoutGenomes().RowsOf(ctx, table, condition, replication) {
				if err != nil {
					return nil, err
				}
				individual := row.GetIndividual()
				if individual == nil {
					individual = row.GetCell().GetIndividual()
				}
				places[replication] = appendPosition(places[replication], individual.GetScore().GetMetrics())
			}
		}
	}
	return places, nil
}

// appendPosition adds the final position among some metrics, if they have one.
func appendPosition(places []arena.Point, metrics []*broodv1.Metric) []arena.Point {
	at := arena.Point{search.Lookup(metrics, "final_x"), search.Lookup(metrics, "final_y")}
	if slices.ContainsFunc(at[:], math.IsNaN) {
		return places
	}
	return append(places, at)
}
