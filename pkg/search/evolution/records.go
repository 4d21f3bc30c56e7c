package evolution

import (
	"encoding/hex"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

type row = *broodv1.Row

// Records implements search.Search. It describes the generations, the individuals and the archive.
func (s *Search) Records() search.Records {
	type g = *broodv1.Generation
	better := record.Higher
	if s.Optimizer.Direction == evolve.Minimize {
		better = record.Lower
	}
	fitness := func(name, meaning string, headline bool, get func(g) float64) search.Column {
		c := record.Column{Name: name, Title: name + " fitness", Meaning: meaning, Better: better, Gauge: name + "_fitness"}
		if s.hasObjectives() {
			first := s.Optimizer.Objectives[0].Name
			c.Title, c.Meaning = name+" "+first, strings.Replace(meaning, "fitness", first, 1)
		}
		return search.Column{Column: c, Headline: headline, Of: func(r row) float64 { return get(r.GetGeneration()) }}
	}
	r := search.Records{
		RowName: "generation", Subject: "champion", Trial: "trial", Source: "in evolution",
		Score: record.Column{Name: "fitness", Better: better},
		Columns: []search.Column{
			fitness("best", "the best recorded fitness of each generation", true, g.GetBest),
			fitness("mean", "the mean fitness of each generation", true, g.GetMean),
			fitness("worst", "the worst fitness of each generation", false, g.GetWorst),
		},
	}
	if s.hasObjectives() {
		r.Score.Title = s.Optimizer.Objectives[0].Name
	}
	series := search.Field{Cell: func(r row, name string) any { return search.Lookup(r.GetGeneration().GetSeries(), name) }}
	for _, c := range s.Optimizer.Series() {
		series.Names = append(series.Names, c.Name)
		value := func(r row) float64 { return search.Lookup(r.GetGeneration().GetSeries(), c.Name) }
		r.Series = append(r.Series, search.Column{Column: c, Of: value})
	}

	evaluations := s.individuals("evaluations", broodv1.Table_TABLE_EVALUATIONS)
	if !s.RecordAll {
		evaluations.Lack = "is kept only for an experiment with `record: all`"
	}
	archive, archiveTests := s.archiveTable(), r.Tests("archive_tests", true)
	if len(s.Optimizer.Descriptors()) == 0 {
		archive.Lack = "needs an optimiser with an archive, such as map-elites or novelty"
		archiveTests.Lack = archive.Lack
	}
	front, frontTests := s.frontTable(), r.Tests("front_tests", true)
	if !s.hasObjectives() {
		front.Lack = "needs an experiment with `objectives`"
		frontTests.Lack = front.Lack
	}
	tournament := r.Tournament()
	if s.Opponents == 0 {
		tournament.Lack = "needs opponents that evolve: `groups`, or soccer's `opponent: champions`"
	}
	tests := r.Tests("tests", false)
	rivals := search.One("rivals", row.GetTest, func(t *broodv1.Test) string { return hex.EncodeToString(t.GetRivals()) })
	tests.Extra = append(tests.Extra, rivals.If(s.Opponents > 0))
	r.Tables = []search.Table{
		s.generations(series), s.champions(), s.individuals("population", broodv1.Table_TABLE_POPULATION), evaluations,
		tests, archive, archiveTests, front, frontTests, tournament,
	}
	return r
}

func ofGeneration[V any](name string, get func(*broodv1.Generation) V) search.Field {
	return search.One(name, row.GetGeneration, get)
}

func (s *Search) generations(series search.Field) search.Table {
	type g = *broodv1.Generation
	return search.Table{
		Name: "generations", Source: broodv1.Table_TABLE_HISTORY,
		Fixed: []search.Field{
			search.ConditionField, search.ReplicationField, ofGeneration("generation", g.GetGeneration),
			ofGeneration("best", g.GetBest), ofGeneration("mean", g.GetMean), ofGeneration("worst", g.GetWorst),
		},
		Extra: []search.Field{ofGeneration("evaluations", g.GetEvaluations), ofGeneration("failed", g.GetFailed).If(!s.scorer.Traits().BuiltIn()), series},
	}
}

func (s *Search) champions() search.Table {
	type g = *broodv1.Generation
	genes, genome := s.genome(func(r row) []byte { return r.GetGeneration().GetChampion() })
	metrics := func(r row) []*broodv1.Metric { return r.GetGeneration().GetChampionMetrics() }
	return search.Table{
		Name: "champions", Source: broodv1.Table_TABLE_HISTORY,
		Fixed: []search.Field{
			search.ConditionField, search.ReplicationField, ofGeneration("generation", g.GetGeneration),
			ofGeneration("individual", g.GetChampionIndex), ofGeneration("fitness", g.GetBest),
		},
		Extra: []search.Field{
			ofGeneration("evaluations", g.GetEvaluations),
			ofGeneration(evolve.FeasibleSeries, func(one g) bool { return !math.IsNaN(one.GetBest()) }).If(s.Optimizer.Constraints != nil),
			genes, genome, search.Metrics(search.MetricPrefix, metrics),
			ofGeneration("parameters", g.GetParameters).If(s.Optimizer.Own() != "" && !s.scorer.Traits().BuiltIn()),
		},
	}
}

func (s *Search) individuals(name string, source broodv1.Table) search.Table {
	type i = *broodv1.Individual
	score := func(r row) *broodv1.Score { return r.GetIndividual().GetScore() }
	seed := search.One("seed", row.GetIndividual, i.GetSeed)
	if s.scorer.Traits().ShortSeeds { // as the evaluator saw it
		seed = search.One("seed", row.GetIndividual, func(one i) uint32 { return uint32(one.GetSeed()) })
	}
	genes, genome := s.genome(func(r row) []byte { return r.GetIndividual().GetGenome() })
	return search.Table{
		Name: name, Source: source,
		Fixed: []search.Field{
			search.ConditionField, search.ReplicationField, search.One("generation", row.GetIndividual, i.GetGeneration),
			search.One("individual", row.GetIndividual, i.GetIndex), search.One("fitness", score, fitnessCell),
		},
		Extra: []search.Field{
			seed, search.One("failed", score, (*broodv1.Score).GetFailed).If(!s.scorer.Traits().BuiltIn()),
			search.One(evolve.FeasibleSeries, score, s.isFeasible).If(s.Optimizer.Constraints != nil),
			search.Metrics(search.MetricPrefix, func(r row) []*broodv1.Metric { return score(r).GetMetrics() }).If(s.scorer.Traits().Metrics),
			genes, genome,
		},
	}
}

func (s *Search) isFeasible(score *broodv1.Score) bool {
	metric := func(name string) float64 { return search.Lookup(score.GetMetrics(), name) }
	return problem.HasFitness(score) && s.Optimizer.Violation(score.GetFitness(), metric) == 0
}

func fitnessCell(score *broodv1.Score) any {
	if score.GetFailed() {
		return nil
	}
	return score.GetFitness()
}

var cellField = search.One("cell", row.GetCell, (*broodv1.Cell).GetCell)

func cellScore(r row) *broodv1.Score { return r.GetCell().GetIndividual().GetScore() }

func (s *Search) archiveTable() search.Table {
	descriptors, rest := s.cellFields("descriptor.", s.Optimizer.Descriptors())
	fitness := search.One("fitness", cellScore, (*broodv1.Score).GetFitness)
	return search.Table{
		Name: "archive", Source: broodv1.Table_TABLE_ARCHIVE,
		Fixed: []search.Field{search.ConditionField, search.ReplicationField, cellField, fitness, descriptors},
		Extra: slices.Insert(rest, 0, s.centroids()),
	}
}

func (s *Search) frontTable() search.Table {
	objectives, rest := s.cellFields(search.MetricPrefix, s.Optimizer.ObjectiveNames())
	return search.Table{
		Name: "front", Source: broodv1.Table_TABLE_FRONT,
		Fixed: []search.Field{search.ConditionField, search.ReplicationField, objectives},
		Extra: slices.Insert(rest, 0, cellField),
	}
}

// cellFields returns the field of the numbers that describe a cell, and then those of its genome and its other metrics.
func (s *Search) cellFields(prefix string, names []string) (descriptors search.Field, rest []search.Field) {
	descriptors = search.Field{Prefix: prefix, Names: names, Cell: func(r row, name string) any {
		if i := slices.Index(names, name); i >= 0 {
			return r.GetCell().GetDescriptors()[i]
		}
		return nil
	}}
	// A descriptor is a metric too, and is not repeated as one.
	metrics := func(r row) []*broodv1.Metric {
		isDescriptor := func(m *broodv1.Metric) bool { return slices.Contains(names, m.GetName()) }
		return slices.DeleteFunc(slices.Clone(cellScore(r).GetMetrics()), isDescriptor)
	}
	genes, genome := s.genome(func(r row) []byte { return r.GetCell().GetIndividual().GetGenome() })
	return descriptors, []search.Field{genes, genome, search.Metrics(search.MetricPrefix, metrics)}
}

// centroids returns the field that locates each cell of a centroidal archive. Other archives have none.
func (s *Search) centroids() search.Field {
	names, grid := s.Optimizer.Descriptors(), s.Optimizer.Grid()
	if grid == nil || grid.Centroids == 0 {
		names = nil // Another condition may still give the table these columns.
	}
	return search.Field{Prefix: "centroid.", Names: names, Cell: func(r row, name string) any {
		if i := slices.Index(names, name); i >= 0 {
			return grid.Centre(int(r.GetCell().GetCell()))[i]
		}
		return nil
	}}
}

// genome returns the field with a column for each named gene, and that of the whole genome.
func (s *Search) genome(of func(row) []byte) (genes, whole search.Field) {
	var decoded row // whose genes are in values
	var values []any
	space := s.Space()
	names := space.Names()
	genes = search.Field{Prefix: "gene.", Names: names, Cell: func(r row, name string) any {
		i, found := slices.BinarySearch(names, name)
		if !found {
			return nil
		}
		if r != decoded {
			decoded, values = r, space.Named(of(r))
		}
		return values[i]
	}}
	return genes, search.One("genome", of, space.Format)
}
