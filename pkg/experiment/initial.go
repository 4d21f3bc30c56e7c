package experiment

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/brood/brood/internal/base/setting"
)

// noInitial lets a sweep compare a fresh start with a seeded one.
const noInitial = "none"

// inlineGenomes is the form of the key initial that needs no other file.
type inlineGenomes struct {
	Name    string   `json:"name" doc:"What labels call these genomes."`
	Genomes []string `json:"genomes" required:"true" min:"1" doc:"Genomes as tables have them: b0110, or \"[0.5,-2]\" in quotes."`
}

func (g *inlineGenomes) SetDefaults() { g.Name = "inline" }

// resolveInitial fills in the initial genomes, once all else is resolved.
func (e *Evolution) resolveInitial(value *setting.Node, files *library) error {
	switch {
	case value == nil || value.Kind == setting.Null || value.Text == noInitial:
		return nil
	case value.Kind == setting.Block:
		return e.listInitial(value)
	}
	if err := value.Expect(setting.Scalar, "the name of a file that `brood export --table champions` wrote"); err != nil {
		return err
	}
	table, err := files.table(value)
	if err != nil {
		return err
	}
	rows := table.rowsFor(Condition{Evolution: e})
	if population := e.Optimizer.Population; len(rows) > population {
		if !table.hasFitness {
			return value.Errorf("%d genomes do not fit a population of %d; remove some, or keep the fitness column so that the best are taken", len(rows), population)
		}
		rows = best(rows, population, e.Optimizer.Better)
	}
	e.InitialName = escape(path.Base(slashes(value.Text)))
	space := e.Space()
	for _, row := range rows {
		genome, err := space.Parse(row.genome)
		if err != nil {
			return &setting.Error{Source: value.Text, Line: row.line, Key: "genome",
				Message: err.Error() + "; initial genomes must come from a condition with the same kind and size of genome"}
		}
		e.Initial = append(e.Initial, genome)
	}
	return nil
}

func (e *Evolution) listInitial(value *setting.Node) error {
	var list inlineGenomes
	list.SetDefaults()
	if err := value.Decode(&list); err != nil {
		return err
	}
	if n := len(list.Genomes); n > e.Optimizer.Population {
		return value.Errorf("%d genomes do not fit a population of %d", n, e.Optimizer.Population)
	}
	e.InitialName = escape(list.Name)
	space := e.Space()
	for i, text := range list.Genomes {
		genome, err := space.Parse(text)
		if err != nil {
			return value.Get("genomes").Items[i].Locate(err)
		}
		e.Initial = append(e.Initial, genome)
	}
	return nil
}

func (e Evolution) initialNode() *setting.Node {
	if len(e.Initial) == 0 {
		return setting.Encode(noInitial)
	}
	list, space := inlineGenomes{Name: e.InitialName}, e.Space()
	for _, genome := range e.Initial {
		list.Genomes = append(list.Genomes, space.Format(genome))
	}
	return setting.Encode(list)
}

// rowsFor returns the rows of the exported conditions whose labels are true of c. If there are
// none, the genomes are moving to a new setting, and it returns all rows.
func (t *genomeTable) rowsFor(c Condition) []*genomeRow {
	values := c.labelValues()
	var rows []*genomeRow
	for label, group := range t.byCondition {
		if describes(label, values) {
			rows = append(rows, group...)
		}
	}
	if len(rows) == 0 {
		return t.rows
	}
	slices.SortFunc(rows, inFileOrder)
	return rows
}

func describes(label string, values *setting.Node) bool {
	for pair := range strings.SplitSeq(label, ",") {
		key, want, _ := strings.Cut(pair, "=")
		if value := values.At(key); key != "initial" && (value == nil || spell(value) != want) {
			return false
		}
	}
	return true
}

// best returns the n fittest rows in the file's order. Rows without a fitness come last.
func best(rows []*genomeRow, n int, better func(a, b float64) bool) []*genomeRow {
	sign := 1.0
	if !better(1, 0) {
		sign = -1
	}
	merit := func(r *genomeRow) float64 {
		if math.IsNaN(r.fitness) {
			return math.Inf(-1)
		}
		return sign * r.fitness
	}
	rows = slices.Clone(rows)
	slices.SortFunc(rows, func(a, b *genomeRow) int { return cmp.Or(cmp.Compare(merit(b), merit(a)), inFileOrder(a, b)) })
	slices.SortFunc(rows[:n], inFileOrder)
	return rows[:n]
}

func inFileOrder(a, b *genomeRow) int { return cmp.Compare(a.index, b.index) }
