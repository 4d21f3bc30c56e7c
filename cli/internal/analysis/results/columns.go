package results

import (
	"context"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Column returns the condition's column or series of a name. If it has none, that has no values.
func (c *Condition) Column(name string) search.Column {
	for _, column := range slices.Concat(c.Columns, c.Series) {
		if column.Name == name {
			return column
		}
	}
	return search.Column{Of: func(*broodv1.Row) float64 { return math.NaN() }}
}

// SeriesOf returns the series that any of some conditions adds to its rows, sorted by name.
func SeriesOf(conditions []*Condition) []search.Column {
	byName := map[string]search.Column{}
	for _, c := range conditions {
		for _, column := range c.Series {
			byName[column.Name] = column
		}
	}
	return each(slices.Sorted(maps.Keys(byName)), func(name string) search.Column { return byName[name] })
}

// At returns the conditions with some indices.
func (e *Experiment) At(indices []int) []*Condition {
	return each(indices, func(i int) *Condition { return e.Conditions[i] })
}

// Metric returns the column of a metric of each generation's champion.
func Metric(name string) search.Column {
	return search.Column{
		Column: record.Column{Name: search.MetricPrefix + name, Meaning: "the metric " + name + " of each generation's champion"},
		Of: func(row *broodv1.Row) float64 {
			if math.IsNaN(row.GetGeneration().GetBest()) { // Its champion is infeasible.
				return math.NaN()
			}
			return search.Lookup(row.GetGeneration().GetChampionMetrics(), name)
		},
	}
}

// Metrics returns the columns of the champions' metrics in some histories, sorted by name.
func Metrics(histories ...[]Replication) []search.Column {
	seen := map[string]bool{}
	for _, r := range slices.Concat(histories...) {
		for _, row := range r.Rows {
			for _, m := range row.GetGeneration().GetChampionMetrics() {
				seen[m.GetName()] = true
			}
		}
	}
	return each(slices.Sorted(maps.Keys(seen)), Metric)
}

// WhyEmpty says of each series that has a reason, and lacks a value in some conditions' rows, why it does.
func (e *Experiment) WhyEmpty(conditions []int, history [][]Replication, names ...string) (reasons []string) {
	for _, i := range conditions {
		for _, column := range e.Conditions[i].Series {
			wanted := column.Empty != "" && (names == nil || slices.Contains(names, column.Name))
			lacks := func(r Replication) bool { return slices.ContainsFunc(Of(column)(r), math.IsNaN) }
			if wanted && !slices.Contains(reasons, column.WhyEmpty()) && slices.ContainsFunc(history[i], lacks) {
				reasons = append(reasons, column.WhyEmpty())
			}
		}
	}
	return reasons
}

// RecoverMetrics gives the last generation of each replication its champion's metrics, where it has none, from the
// table population. An experiment of store format 1 has them only there.
func (e *Experiment) RecoverMetrics(ctx context.Context, condition int, replications []Replication) error {
	if len(Metrics(replications)) > 0 {
		return nil
	}
	for row, err := range e.WithoutGenomes().RowsOf(ctx, broodv1.Table_TABLE_POPULATION, condition, -1) {
		if err != nil {
			return err
		}
		individual, rows := row.GetIndividual(), replications[row.Replication].Rows
		if g := int(individual.GetGeneration()); g < len(rows) && rows[g].GetGeneration().GetChampionIndex() == individual.GetIndex() {
			rows[g] = proto.CloneOf(rows[g]) // a Cache shares the row
			rows[g].GetGeneration().ChampionMetrics = individual.GetScore().GetMetrics()
		}
	}
	return nil
}
