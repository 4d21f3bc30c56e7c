package results

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brood/brood/internal/present/table"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// TableNames lists the tables of all kinds of experiment.
var TableNames = []string{"generations", "champions", "population", "evaluations", "tests", "games", "teams"}

// Tables lists the experiment's own tables, the main one first.
func (e *Experiment) Tables() []string {
	switch first := e.Conditions[0]; {
	case first.Soccer != nil:
		return []string{"games"}
	case first.Census != nil:
		return []string{"teams"}
	}
	return []string{"generations", "champions", "population", "evaluations", "tests"}
}

// Has says why the experiment lacks a table, if it does.
func (e *Experiment) Has(name string) error {
	if !slices.Contains(e.Tables(), name) {
		return fmt.Errorf("%s has no table %s; it has %s", e.Name, name, strings.Join(e.Tables(), ", "))
	}
	if name == "evaluations" && !slices.ContainsFunc(e.Conditions, func(c experiment.Condition) bool { return c.Evolution.RecordAll }) {
		return errors.New("table evaluations is kept only for an experiment with `record: all`")
	}
	return nil
}

// Export writes one of the experiment's tables to the writer that open returns for its columns.
// It returns the number of rows.
func (e *Experiment) Export(ctx context.Context, name string, open func(columns []string) table.Writer) (int, error) {
	l, err := e.layout(ctx, name)
	if err != nil {
		return 0, err
	}
	columns := slices.Concat(l.fixed, e.sweptColumns(slices.Concat(l.fixed, l.extra)), l.extra)
	out, cells, count := open(names(columns)), make([]any, len(columns)), 0
	for row, err := range e.Rows(ctx, l.source) {
		if err != nil {
			return count, err
		}
		for i, c := range columns {
			cells[i] = c.cell(row)
		}
		if err := out.Write(cells); err != nil {
			return count, err
		}
		count++
	}
	return count, out.Flush()
}

type column struct {
	name string
	cell func(Row) any
}

// A layout is a table's columns before and after those of the swept keys.
type layout struct {
	source       broodv1.Table
	fixed, extra []column
}

func names(columns []column) (header []string) {
	for _, c := range columns {
		header = append(header, c.name)
	}
	return header
}

// field is a column that shows a field of one kind of row.
func field[Message, Value any](name string, part func(Row) Message, get func(Message) Value) column {
	return column{name, func(r Row) any { return get(part(r)) }}
}

func (e *Experiment) layout(ctx context.Context, name string) (layout, error) {
	switch name {
	case "generations":
		return e.generations(), nil
	case "champions":
		return e.champions(), nil
	case "population":
		return e.individuals(ctx, broodv1.Table_TABLE_POPULATION)
	case "evaluations":
		return e.individuals(ctx, broodv1.Table_TABLE_EVALUATIONS)
	case "tests":
		return e.tests(), nil
	case "games":
		return e.games(), nil
	}
	return e.teams(), nil
}

// placed puts the condition and the replication before other columns.
func (e *Experiment) placed(columns ...column) []column {
	return append([]column{
		{"condition", func(r Row) any { return e.Conditions[r.Condition].Label }},
		{"replication", func(r Row) any { return r.Replication }},
	}, columns...)
}

func (e *Experiment) sweptColumns(others []column) (columns []column) {
	for _, key := range e.SweptKeys() {
		values := make([]any, len(e.Conditions))
		for i, condition := range e.Conditions {
			values[i] = sweptValue(condition, key)
		}
		if slices.Contains(names(others), key) {
			key = "swept." + key
		}
		columns = append(columns, column{key, func(r Row) any { return values[r.Condition] }})
	}
	return columns
}

// sweptValue returns a key's value as a number, a boolean or text, or nil where the key does not apply.
func sweptValue(c experiment.Condition, key string) any {
	text, swept := c.Swept[key]
	if !swept {
		return nil
	}
	if name, ok := strings.CutPrefix(key, "parameters."); ok {
		if typed, ok := c.Evolution.External.Parameters[name].(string); ok {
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

func (e *Experiment) external() bool {
	return slices.ContainsFunc(e.Conditions, func(c experiment.Condition) bool { return c.Evolution.External != nil })
}

func (e *Experiment) genome(get func(Row) []byte) column {
	return column{"genome", func(r Row) any { return e.Conditions[r.Condition].Evolution.Space().Format(get(r)) }}
}

func (e *Experiment) generations() layout {
	type g = *broodv1.Generation
	l := layout{
		source: broodv1.Table_TABLE_HISTORY,
		fixed: e.placed(
			field("generation", Row.GetGeneration, g.GetGeneration),
			field("best", Row.GetGeneration, g.GetBest),
			field("mean", Row.GetGeneration, g.GetMean),
			field("worst", Row.GetGeneration, g.GetWorst)),
		extra: []column{field("evaluations", Row.GetGeneration, g.GetEvaluations)},
	}
	if e.external() {
		l.extra = append(l.extra, field("failed", Row.GetGeneration, g.GetFailed))
	}
	return l
}

func (e *Experiment) champions() layout {
	type g = *broodv1.Generation
	return layout{
		source: broodv1.Table_TABLE_HISTORY,
		fixed: e.placed(
			field("generation", Row.GetGeneration, g.GetGeneration),
			field("individual", Row.GetGeneration, g.GetChampionIndex),
			field("fitness", Row.GetGeneration, g.GetBest)),
		extra: []column{
			field("evaluations", Row.GetGeneration, g.GetEvaluations),
			e.genome(func(r Row) []byte { return r.GetGeneration().GetChampion() }),
		},
	}
}

func (e *Experiment) individuals(ctx context.Context, source broodv1.Table) (layout, error) {
	type i = *broodv1.Individual
	l := layout{
		source: source,
		fixed: e.placed(
			field("generation", Row.GetIndividual, i.GetGeneration),
			field("individual", Row.GetIndividual, i.GetIndex),
			field("fitness", scoreOf, fitness)),
		extra: []column{{"seed", e.seed}},
	}
	if e.external() {
		metrics, err := e.metricColumns(ctx, source)
		if err != nil {
			return layout{}, err
		}
		l.extra = slices.Concat(l.extra, []column{field("failed", scoreOf, (*broodv1.Score).GetFailed)}, metrics)
	}
	l.extra = append(l.extra, e.genome(func(r Row) []byte { return r.GetIndividual().GetGenome() }))
	return l, nil
}

func scoreOf(r Row) *broodv1.Score { return r.GetIndividual().GetScore() }

func fitness(score *broodv1.Score) any {
	if score.GetFailed() {
		return nil
	}
	return score.GetFitness()
}

// seed is an individual's seed as its evaluator saw it.
func (e *Experiment) seed(r Row) any {
	if e.Conditions[r.Condition].Evolution.External != nil {
		return uint32(r.GetIndividual().GetSeed())
	}
	return r.GetIndividual().GetSeed()
}

// metricColumns reads the whole table, since any answer may bring a metric of its own.
func (e *Experiment) metricColumns(ctx context.Context, source broodv1.Table) (columns []column, err error) {
	seen := map[string]bool{}
	for row, err := range e.Rows(ctx, source) {
		if err != nil {
			return nil, err
		}
		for _, metric := range scoreOf(row).GetMetrics() {
			seen[metric.GetName()] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		columns = append(columns, field("metrics."+name, scoreOf, func(score *broodv1.Score) any {
			for _, metric := range score.GetMetrics() {
				if metric.GetName() == name {
					return metric.GetValue()
				}
			}
			return nil
		}))
	}
	return columns, nil
}

func (e *Experiment) tests() layout {
	type t = *broodv1.Test
	return layout{
		source: broodv1.Table_TABLE_TESTS,
		fixed: e.placed(
			field("generation", Row.GetTest, t.GetGeneration),
			field("changes", Row.GetTest, t.GetChanges),
			field("trials", Row.GetTest, t.GetTrials),
			field("fitness", Row.GetTest, t.GetFitness),
			field("deviation", Row.GetTest, t.GetDeviation),
			field("recorded", Row.GetTest, t.GetRecorded)),
	}
}

func (e *Experiment) games() layout {
	type g = *broodv1.Game
	l := layout{
		source: broodv1.Table_TABLE_HISTORY,
		fixed: e.placed(
			field("game", Row.GetGame, g.GetGame),
			field("scored", Row.GetGame, g.GetScored),
			field("conceded", Row.GetGame, g.GetConceded),
			field("entropy", Row.GetGame, g.GetEntropy)),
		extra: []column{
			field("stalls", Row.GetGame, g.GetStalls),
			field("steps", Row.GetGame, g.GetSteps),
			field("policies", Row.GetGame, g.GetPolicies),
		},
	}
	for robot := range soccer.TeamSize {
		l.extra = append(l.extra, column{fmt.Sprint("behind_ball_", robot), func(r Row) any { return r.GetGame().GetBehindBall()[robot] }})
	}
	return l
}

func (e *Experiment) teams() layout {
	type t = *broodv1.Team
	return layout{
		source: broodv1.Table_TABLE_HISTORY,
		fixed: []column{
			field("team", Row.GetTeam, t.GetTeam),
			field("scored", Row.GetTeam, t.GetScored),
			field("conceded", Row.GetTeam, t.GetConceded),
			field("entropy", Row.GetTeam, t.GetEntropy),
		},
		extra: e.placed(field("stalls", Row.GetTeam, t.GetStalls)),
	}
}
