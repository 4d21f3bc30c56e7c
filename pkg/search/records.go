package search

import (
	"math"

	"github.com/brood/brood/pkg/record"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Records describes what a search writes down for one condition. Whatever shows results works from this.
type Records struct {
	// RowName says what a row of its history is: "generation".
	RowName string
	// Unordered says that those rows are no course in time.
	Unordered bool
	// Columns are the numbers that each of those rows has. Series are those that only some conditions add.
	Columns, Series []Column
	// Subject names what it finds, which can be tested on fresh trials: "champion". It may find nothing.
	// Score is what such a Trial gives, and Source says where a subject earned its recorded one.
	Subject, Trial, Source string
	Score                  record.Column
	// Tables can be exported. The first is the history.
	Tables []Table
}

// A Column is a number in the rows of a history.
type Column struct {
	record.Column
	// Headline says that a short status shows it.
	Headline bool
	// Of returns its value, or NaN.
	Of func(*broodv1.Row) float64
}

// A Table lays out stored rows. All conditions of one search give it as many fields, in the same order.
type Table struct {
	Name   string
	Source broodv1.Table
	// Skip, if it is set, picks the rows of the source that belong to another table.
	Skip func(*broodv1.Row) bool
	// The columns of the swept keys stand between these two.
	Fixed, Extra []Field
	// Lack, if it is not empty, tells a user why this condition does not keep the table.
	Lack string
}

// A Field gives a table a column for each name that it has in any condition.
type Field struct {
	Prefix string
	Names  []string
	// Found, if it is set, gives the names in place of Names, since any row may bring a metric of its own.
	Found func(*broodv1.Row) []*broodv1.Metric
	// Cell returns a string, a bool, a number, or nil if the row has no such name. Only ConditionField has none.
	Cell func(row *broodv1.Row, name string) any
}

// The fields that say where a row belongs.
var (
	ConditionField   = Field{Names: []string{"condition"}}
	ReplicationField = One("replication", func(r *broodv1.Row) *broodv1.Row { return r }, (*broodv1.Row).GetReplication)
)

// One returns the field with one column, which shows a value of a part of the row.
func One[Part, Value any](name string, part func(*broodv1.Row) Part, get func(Part) Value) Field {
	return Field{Names: []string{name}, Cell: func(r *broodv1.Row, _ string) any { return get(part(r)) }}
}

// Metrics returns the field with a column for each metric that any row has.
func Metrics(prefix string, of func(*broodv1.Row) []*broodv1.Metric) Field {
	return Field{Prefix: prefix, Found: of, Cell: func(r *broodv1.Row, name string) any { return Lookup(of(r), name) }}
}

// If returns the field, but without columns of its own unless they are wanted.
func (f Field) If(wanted bool) Field {
	if !wanted {
		f.Names, f.Found = nil, nil
	}
	return f
}

// MetricPrefix begins the name of a series or column that holds one of the evaluations' metrics.
const MetricPrefix = "metrics."

// Lookup returns the value with a name, or NaN if there is none.
func Lookup(metrics []*broodv1.Metric, name string) float64 {
	for _, m := range metrics {
		if m.GetName() == name {
			return m.GetValue()
		}
	}
	return math.NaN()
}

// Tests returns the table of the subjects' scores on fresh trials, or that of an archive's cells.
func (r Records) Tests(name string, ofCells bool) Table {
	type t = *broodv1.Test
	test := (*broodv1.Row).GetTest
	return Table{
		Name: name, Source: broodv1.Table_TABLE_TESTS,
		Skip: func(row *broodv1.Row) bool {
			return (test(row).Cell != nil) != ofCells || test(row).OpponentGeneration != nil
		},
		Fixed: []Field{
			ConditionField, ReplicationField, One("cell", test, t.GetCell).If(ofCells), One(r.RowName, test, t.GetGeneration),
			One("changes", test, t.GetChanges), One("trials", test, t.GetTrials), One(r.Score.Name, test, t.GetFitness),
			One("deviation", test, t.GetDeviation), One("recorded", test, t.GetRecorded),
		},
		Extra: []Field{Metrics("", func(row *broodv1.Row) []*broodv1.Metric { return test(row).GetSeries() })},
	}
}

// Tournament returns the table of the games among the champions of each replication.
func (r Records) Tournament() Table {
	type t = *broodv1.Test
	test := (*broodv1.Row).GetTest
	return Table{
		Name: "tournament", Source: broodv1.Table_TABLE_TESTS,
		Skip: func(row *broodv1.Row) bool { return test(row).OpponentGeneration == nil },
		Fixed: []Field{
			ConditionField, ReplicationField, One(r.RowName, test, t.GetGeneration),
			One("opponent_"+r.RowName, test, t.GetOpponentGeneration), One("trials", test, t.GetTrials),
			One(r.Score.Name, test, t.GetFitness), One("deviation", test, t.GetDeviation),
		},
		Extra: []Field{Metrics("", func(row *broodv1.Row) []*broodv1.Metric { return test(row).GetSeries() })},
	}
}

// statusField returns the field that a condition's status has for a column, or nil if it is among the series.
func statusField(c *broodv1.ConditionStatus, column string) **float64 {
	return map[string]**float64{"best": &c.Best, "mean": &c.Mean, "worst": &c.Worst, "share": &c.Share, "entropy": &c.Entropy}[column]
}

// Latest returns a column's value in a condition's status, or NaN.
func Latest(c *broodv1.ConditionStatus, column string) float64 {
	if field := statusField(c, column); field != nil && *field != nil {
		return **field
	}
	return Lookup(c.GetSeries(), column)
}

// SetLatest gives a column its value in a condition's status.
func SetLatest(c *broodv1.ConditionStatus, column string, value float64) {
	if field := statusField(c, column); field == nil {
		c.Series = append(c.Series, &broodv1.Metric{Name: column, Value: value})
	} else if !math.IsNaN(value) {
		*field = &value
	}
}
