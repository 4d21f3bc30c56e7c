package evolution

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const (
	// largestSpanArchive bounds the genomes of an archive and a population together, since a span carries both whole.
	largestSpanArchive = 2 << 20
	cellOverhead       = 64
)

// spans has inputs that are Span messages, and outputs that are Evolved messages.
type spans struct {
	*Search
	mu sync.Mutex
	// scratch is restored from checkpoints, to check them. One that cannot be read would stop its replication for good.
	scratch *evolve.Search
}

// Spans implements search.Spanner.
func (s *Search) Spans() search.Spans {
	genome, cells := s.Space().Size(), s.cells()
	if s.RecordAll || s.Opponents > 0 || s.Optimizer.Own() != "" || genome > search.LargestSpanState ||
		cells > 0 && (cells+s.Optimizer.GenerationSize())*(genome+cellOverhead) > largestSpanArchive {
		return nil
	}
	return &spans{Search: s}
}

func (c *spans) Cells() int { return c.cells() }

func (c *spans) Ask(replication int, from search.Checkpoint, generations int) []byte {
	return problem.Encode(&broodv1.Span{
		Replication: uint32(replication), FirstGeneration: uint32(from.Rows), Evaluations: from.Evaluations,
		State: from.State, Archive: from.Archive, Generations: uint32(generations),
		Population: uint32(max(c.Optimizer.GenerationSize(), from.Population)), Target: c.Target,
	})
}

func (c *spans) Evaluator(score problem.Evaluator) problem.Evaluator {
	return func(ctx context.Context, inputs [][]byte, seeds []uint64) (total problem.Result, err error) {
		for i, input := range inputs {
			span := new(broodv1.Span)
			if err := proto.Unmarshal(input, span); err != nil {
				return total, fmt.Errorf("reading a span: %w", err)
			}
			evolved, err := c.evolve(seeds[i], span, func(genomes [][]byte, seeds []uint64) ([][]byte, error) {
				result, err := score(ctx, genomes, seeds)
				total.Evaluations += result.Evaluations
				total.RobotCycles += result.RobotCycles
				total.LaneCycles += result.LaneCycles
				return result.Outputs, err
			})
			if err != nil {
				return total, err
			}
			total.Outputs = append(total.Outputs, evolved)
		}
		return total, nil
	}
}

func (c *spans) evolve(seed uint64, span *broodv1.Span, score func(genomes [][]byte, seeds []uint64) ([][]byte, error)) ([]byte, error) {
	from := search.Checkpoint{State: span.State, Archive: span.Archive}
	from.Rows, from.Evaluations = int(span.FirstGeneration), span.Evaluations
	run, err := c.resume(search.Replication{Seed: seed, Number: int(span.Replication)}, from, 0)
	if err != nil {
		return nil, err
	}
	for evolved := new(broodv1.Evolved); ; {
		outputs, err := score(run.breed())
		if err != nil {
			return nil, err
		}
		g, err := run.learn(outputs)
		if err != nil {
			return nil, err
		}
		evolved.Generations, evolved.Cells = append(evolved.Generations, g.Row), append(evolved.Cells, g.Cells...)
		if !c.endsSpan(span, g.Row, len(outputs)) {
			continue
		}
		evolved.State, evolved.Cells = g.State, latestCells(evolved.Cells)
		if c.cells() == 0 {
			evolved.Population = g.Pack()
		} else if !c.hasObjectives() {
			evolved.Individuals = g.Individuals()
		}
		return proto.Marshal(evolved)
	}
}

// endsSpan reports whether a generation of some size is a span's last. The coordinator has worked out from the span's
// population how many generations the budget pays for, so another size ends it too.
func (c *spans) endsSpan(span *broodv1.Span, row *broodv1.Generation, size int) bool {
	goal := Search{Optimizer: c.Optimizer, Options: Options{Target: span.Target}}
	return row.Generation+1 >= span.FirstGeneration+span.Generations || size != int(span.Population) || goal.Reaches(row.Best)
}

func (*spans) Tell(before search.Checkpoint, output []byte) (step search.Step, err error) {
	var evolved broodv1.Evolved
	if err := proto.Unmarshal(output, &evolved); err != nil {
		return step, err
	}
	step.State, step.Packed, step.Population, step.Cells = evolved.State, evolved.Population, evolved.Individuals, evolved.Cells
	step.Rows = make([]*broodv1.Row, len(evolved.Generations))
	messages := make([]struct {
		row   broodv1.Row
		value broodv1.Row_Generation
	}, len(step.Rows))
	for i, g := range evolved.Generations {
		m := &messages[i]
		m.value.Generation, m.row.Value, step.Rows[i] = g, &m.value, &m.row
		step.Size = int(g.Evaluations-before.Evaluations) - step.Evaluated
		step.Evaluated, step.Best = step.Evaluated+step.Size, g.Best
	}
	step.Archive = func() []*broodv1.Cell { return latestCells(slices.Concat(before.Archive, evolved.Cells)) }
	return step, nil
}

func (*spans) Shorten(input []byte, outputs [2][]byte) (shorter []byte, same func(output, reference []byte) bool, err error) {
	rowsOf := func(output []byte) []*broodv1.Generation {
		var evolved broodv1.Evolved
		_ = proto.Unmarshal(output, &evolved) // It has been checked.
		return evolved.Generations
	}
	equal := func(a, b *broodv1.Generation) bool { return proto.Equal(a, b) }
	a, b := rowsOf(outputs[0]), rowsOf(outputs[1])
	for i := range min(len(a), len(b)) {
		if equal(a[i], b[i]) {
			continue
		}
		var span broodv1.Span
		err := proto.Unmarshal(input, &span)
		span.Generations = uint32(i + 1)
		return problem.Encode(&span), func(output, reference []byte) bool {
			return slices.EqualFunc(rowsOf(output)[:i+1], rowsOf(reference), equal)
		}, err
	}
	return input, bytes.Equal, nil
}
