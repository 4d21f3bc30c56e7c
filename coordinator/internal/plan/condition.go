package plan

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
)

// Tasks are the trials of a step.
type Tasks = record.Trials

// A Condition is the work that the replications of one condition share.
type Condition struct {
	Hash, Label string // the label is as people read it
	Limits
	problem.Traits
	// Reads names the metrics that must be in every score, and agree.
	Reads []string
	// Optimizer names the user's own that proposes its steps, if one does.
	Optimizer string
	// Wire is the condition as workers get it.
	Wire []byte
	// Spanned, if not nil, is the same condition with spans for its tasks. Only that one has spans, and Cells.
	Spanned *Condition
	spans   search.Spans
	// Cells is the most cells of an archive that travel with a span.
	Cells int

	seed    uint64
	better  record.Direction // Neither outside an experiment
	search  search.Search
	problem problem.Problem
}

// Standalone returns a condition outside any experiment. It checks outputs, but has no replications.
func Standalone(c experiment.Condition) (*Condition, error) {
	wire, err := c.WithoutInitial().Marshal()
	return &Condition{
		Hash: c.Hash(), Label: c.ShownLabel(), Limits: Limits{c.Search.Limits()}, Traits: c.Problem.Traits(), Wire: wire,
		Optimizer: search.OwnOptimizer(c.Search), search: c.Search, problem: c.Problem,
	}, err
}

// RowName says what a row of its history is: "generation".
func (c *Condition) RowName() string { return c.search.Records().RowName }

// largestWire keeps a condition with many initial genomes well within a message.
const largestWire = 32 << 20

func (c *Condition) spanned(settings experiment.Condition) (*Condition, error) {
	spanned := *c
	if s, ok := c.search.(search.Spanner); ok && c.BuiltIn() {
		spanned.spans = s.Spans()
	}
	if spanned.spans == nil {
		return nil, nil
	}
	wire, err := settings.Marshal()
	if err != nil || len(wire) > largestWire {
		return nil, err
	}
	spanned.Hash, spanned.Wire, spanned.Cells = c.Hash+"/spans", wire, spanned.spans.Cells()
	return &spanned, nil
}

// AllowsSpans says whether a worker may take whole steps, given the size of the search's checkpoints.
func (c *Condition) AllowsSpans(stateSize int) bool {
	return c.Spanned != nil && stateSize <= search.LargestSpanState
}

// LeastBatch returns the fewest tasks that keep a kernel of so many lanes busy.
func (c *Condition) LeastBatch(lanes int) int { return problem.LeastBatch(c.problem, lanes) }

// Describe names, in the user's words, a task of the step that follows so many rows.
func (c *Condition) Describe(rows, task int) string {
	if c.spans != nil {
		return fmt.Sprintf("the %ss from %d", c.search.Records().RowName, rows)
	}
	return c.search.Describe(rows, task)
}

// Check refuses an output that no correct worker could give for the input.
func (c *Condition) Check(input, output []byte) error {
	if c.spans != nil {
		return c.spans.Check(input, output)
	}
	return c.problem.Check(input, output)
}

// scores says that the outputs are scores. Any others cannot fail, and must match byte for byte.
func (c *Condition) scores() bool {
	_, ok := c.problem.(problem.Scorer)
	return ok && c.spans == nil
}

// CheckMetrics reports an error if a checked output lacks a metric that the search reads, or is infinitely good.
func (c *Condition) CheckMetrics(outputs [][]byte) error {
	if !c.scores() {
		return nil
	}
	for i := 0; i < len(outputs) && !c.BuiltIn() && !c.MayFail; i++ {
		if fitness := problem.Fitness(outputs[i]); math.IsInf(fitness, 0) && c.better.Better(fitness, 0) {
			return fmt.Errorf("evaluator %q answered with a fitness of %v, which is infinitely good under this direction; "+
				"to mark a genome as infeasible answer %v, or change direction", c.Evaluator, fitness, -fitness)
		}
	}
	return problem.CheckMetrics(outputs, c.Reads)
}

// Same says whether two checked outputs lead to the same results.
func (c *Condition) Same(a, b []byte) bool {
	return bytes.Equal(a, b) || c.scores() && problem.SameScore(a, b, c.Reads)
}

// Answered says whether a checked output holds a result, and not the mark of a failed evaluation.
func (c *Condition) Answered(output []byte) bool {
	return !c.MayFail || !problem.ScoreOf(output).Failed
}

// Judge says which of two differing outputs for a task are wrong, by the plain model.
func (c *Condition) Judge(seed uint64, input []byte, outputs [2][]byte) (wrong [2]bool, err error) {
	same := c.Same
	if c.spans != nil {
		if input, same, err = c.spans.Shorten(input, outputs); err != nil {
			return wrong, err
		}
	}
	reference, err := c.Reference(seed, input)
	return [2]bool{!same(outputs[0], reference), !same(outputs[1], reference)}, err
}

// Reference evaluates one task of a built-in simulator with the plain model, which is the specification.
func (c *Condition) Reference(seed uint64, input []byte) ([]byte, error) {
	evaluate, err := c.problem.NewEvaluator(problem.Tools{Kernel: kernel.Portable})
	if err != nil {
		return nil, err
	}
	if c.spans != nil {
		evaluate = c.spans.Evaluator(evaluate)
	}
	result, err := evaluate(context.Background(), [][]byte{input}, []uint64{seed})
	if err != nil {
		return nil, err
	}
	return result.Outputs[0], nil
}
