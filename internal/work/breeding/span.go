package breeding

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/internal/work/problem"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// SpanEvaluator returns an evaluator whose inputs are Spans, with their experiments' seeds, and whose outputs are
// Evolved messages. It scores genomes with score.
func SpanEvaluator(settings *experiment.Evolution, score problem.Evaluator) problem.Evaluator {
	return func(ctx context.Context, inputs [][]byte, seeds []uint64) (total problem.Result, err error) {
		for i, input := range inputs {
			span := new(broodv1.Span)
			if err := proto.Unmarshal(input, span); err != nil {
				return total, fmt.Errorf("reading a span: %w", err)
			}
			evolved, err := Recipe{settings, seeds[i]}.evolve(span, func(genomes [][]byte, seeds []uint64) ([][]byte, error) {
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

func (r Recipe) evolve(span *broodv1.Span, score func(genomes [][]byte, seeds []uint64) ([][]byte, error)) ([]byte, error) {
	run, err := r.Resume(int(span.Replication), Checkpoint{Generation: int(span.FirstGeneration), Evaluations: span.Evaluations, State: span.State})
	if err != nil {
		return nil, err
	}
	for evolved := new(broodv1.Evolved); ; {
		outputs, err := score(run.Ask())
		if err != nil {
			return nil, err
		}
		g, err := run.Tell(outputs)
		if err != nil {
			return nil, err
		}
		evolved.Generations = append(evolved.Generations, g.Row)
		if r.endsSpan(span, g.Row, len(outputs)) {
			evolved.State, evolved.Population = g.State, g.Pack()
			return proto.Marshal(evolved)
		}
	}
}

// endsSpan reports whether a generation of some size is a span's last. The coordinator has worked out from the span's
// population how many generations the budget pays for, so another size ends it too.
func (r Recipe) endsSpan(span *broodv1.Span, row *broodv1.Generation, size int) bool {
	goal := experiment.Evolution{Optimizer: r.Settings.Optimizer, Target: span.Target}
	return row.Generation+1 >= span.FirstGeneration+span.Generations || size != int(span.Population) || goal.Reaches(row.Best)
}

// NewSpanCheck returns a function that refuses an output that no correct worker could give for a span.
func (r Recipe) NewSpanCheck() func(input, output []byte) error {
	// Restoring a checkpoint is the way to check it. One that cannot be read would stop its replication for good.
	var restoring sync.Mutex
	scratch := sync.OnceValues(func() (*evolve.Search, error) { return r.newSearch(0) })
	restore := func(state []byte) error {
		restoring.Lock()
		defer restoring.Unlock()
		search, err := scratch()
		if err != nil {
			return err
		}
		return search.Restore(state, nil)
	}
	return func(input, output []byte) error {
		var span broodv1.Span
		var evolved broodv1.Evolved
		if err := errors.Join(proto.Unmarshal(input, &span), proto.Unmarshal(output, &evolved)); err != nil {
			return err
		}
		packed, scores, err := readPacked(evolved.Population)
		if err != nil {
			return err
		}
		for _, score := range scores {
			if err := r.CheckScore(score); err != nil {
				return err
			}
		}
		if len(packed.Mean) == 0 && packed.Generation > 0 {
			err = restore(packed.State)
		}
		return errors.Join(err, restore(evolved.State), r.checkRows(&span, evolved.Generations, packed, len(scores)))
	}
}

func (r Recipe) checkRows(span *broodv1.Span, rows []*broodv1.Generation, last *broodv1.PackedPopulation, lastSize int) error {
	genome := r.Settings.Space().Size()
	if last.Generation+1 != span.FirstGeneration+uint32(len(rows)) || len(rows) == 0 || len(last.Mean) > 0 && len(last.Mean) != genome {
		return fmt.Errorf("%d generations from number %d, and a population that is not the last of them", len(rows), span.FirstGeneration)
	}
	evaluations := span.Evaluations
	for i, row := range rows {
		size, isLast := int(span.Population), i == len(rows)-1
		if isLast {
			size = lastSize
		}
		evaluations += uint64(size)
		sound := row.Generation == span.FirstGeneration+uint32(i) && row.Evaluations == evaluations && row.Failed == 0 &&
			len(row.Champion) == genome && int(row.ChampionIndex) < size &&
			!slices.ContainsFunc([]float64{row.Best, row.Mean, row.Worst}, func(x float64) bool { return !Finite(x) })
		if !sound || r.endsSpan(span, row, size) != isLast {
			return fmt.Errorf("an impossible row for generation %d", span.FirstGeneration+uint32(i))
		}
	}
	return nil
}
