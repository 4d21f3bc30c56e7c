package results

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Tables lists the experiment's own tables, the main one first.
func (e *Experiment) Tables() []string {
	return each(e.Records().Tables, func(t search.Table) string { return t.Name })
}

// Has says why the experiment lacks a table, if it does.
func (e *Experiment) Has(name string) error {
	at := slices.Index(e.Tables(), name)
	if at < 0 {
		return fmt.Errorf("%s has no table %s; it has %s", e.Name, name, strings.Join(e.Tables(), ", "))
	}
	if !e.Any(func(c *Condition) bool { return c.keeps(name) }) {
		return fmt.Errorf("table %s %s", name, e.Records().Tables[at].Lack)
	}
	return nil
}

type column struct {
	name string
	cell func(Row) any
}

func names(columns []column) []string { return each(columns, func(c column) string { return c.name }) }

// Table returns the columns and rows of one of the experiment's tables. A cell is a string, a bool, a number or nil.
// The rows share one slice, and an error is the last thing that they yield.
func (e *Experiment) Table(ctx context.Context, name string) (header []string, rows iter.Seq2[[]any, error], _ error) {
	return e.tabulate(name, func(e *Experiment, from broodv1.Table) iter.Seq2[Row, error] { return e.Rows(ctx, from) })
}

// TableOf is Table for the caller's rows, in place of the stored ones.
func (e *Experiment) TableOf(name string, given []Row) (header []string, rows iter.Seq2[[]any, error], _ error) {
	return e.tabulate(name, func(*Experiment, broodv1.Table) iter.Seq2[Row, error] {
		return func(yield func(Row, error) bool) {
			for i := 0; i < len(given) && yield(given[i], nil); i++ {
				continue
			}
		}
	})
}

func (e *Experiment) tabulate(name string, read func(*Experiment, broodv1.Table) iter.Seq2[Row, error]) ([]string, iter.Seq2[[]any, error], error) {
	if err := e.Has(name); err != nil {
		return nil, nil, usage.Wrap(err)
	}
	at := slices.Index(e.Tables(), name)
	// A layout remembers its last row, so each reader makes its own.
	layouts := each(e.Conditions, func(c *Condition) search.Table { return c.Own.Records().Tables[at] })
	from := e.WithoutGenomes() // until the columns are known
	source := func(yield func(Row, error) bool) {
		for row, err := range read(from, layouts[0].Source) {
			layout := layouts[row.Condition]
			if wanted := layout.Lack == "" && (layout.Skip == nil || !layout.Skip(row.Row)); (err != nil || wanted) && !yield(row, err) {
				return
			}
		}
	}
	fixed, err := e.columns(source, each(layouts, func(t search.Table) []search.Field { return t.Fixed }))
	if err != nil {
		return nil, nil, err
	}
	extra, err := e.columns(source, each(layouts, func(t search.Table) []search.Field { return t.Extra }))
	if err != nil {
		return nil, nil, err
	}
	columns := slices.Concat(fixed, e.sweptColumns(slices.Concat(fixed, extra)), extra)
	if slices.Contains(names(columns), "genome") {
		from = e
	}
	return names(columns), func(yield func([]any, error) bool) {
		cells := make([]any, len(columns))
		for row, err := range source {
			if err != nil {
				yield(nil, err)
				return
			}
			for i, c := range columns {
				cells[i] = c.cell(row)
			}
			if !yield(cells, nil) {
				return
			}
		}
	}, nil
}

// columns joins the fields that each condition gives a table.
func (e *Experiment) columns(rows iter.Seq2[Row, error], byCondition [][]search.Field) (columns []column, _ error) {
	for i, first := range byCondition[0] {
		fields := each(byCondition, func(all []search.Field) search.Field { return all[i] })
		names, err := namesOf(fields, rows)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			columns = append(columns, column{first.Prefix + name, func(r Row) any {
				if first.Cell == nil {
					return e.Conditions[r.Condition].WholeLabel
				}
				return fields[r.Condition].Cell(r.Row, name)
			}})
		}
	}
	return columns, nil
}

// namesOf returns the names of a field in all conditions, as they first appear. Those that rows bring are sorted.
func namesOf(fields []search.Field, rows iter.Seq2[Row, error]) (names []string, _ error) {
	seen := map[string]bool{}
	if !slices.ContainsFunc(fields, func(f search.Field) bool { return f.Found != nil }) {
		for _, f := range fields {
			for _, name := range f.Names {
				if !seen[name] {
					names, seen[name] = append(names, name), true
				}
			}
		}
		return names, nil
	}
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		if found := fields[row.Condition].Found; found != nil {
			for _, metric := range found(row.Row) {
				seen[metric.GetName()] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(seen)), nil
}

func (e *Experiment) sweptColumns(others []column) (columns []column) {
	for _, key := range e.SweptKeys() {
		values := each(e.Conditions, func(c *Condition) any { return c.sweptValue(key) })
		if slices.Contains(names(others), key) {
			key = "swept." + key
		}
		columns = append(columns, column{key, func(r Row) any { return values[r.Condition] }})
	}
	return columns
}

// sweptValue returns a key's value as a number, a boolean or text, or nil where the key does not apply.
func (c *Condition) sweptValue(key string) any {
	text, swept := c.Swept[key]
	if !swept {
		return nil
	}
	if name, ok := strings.CutPrefix(key, "parameters."); ok {
		if typed, ok := c.Evaluator.Parameters[name].(string); ok {
			return typed // a label escapes and shortens it
		}
	}
	var value any
	_ = json.Unmarshal([]byte(text), &value) // what is no JSON is text
	switch value.(type) {
	case float64:
		return json.Number(text)
	case bool:
		return value
	}
	return text
}
