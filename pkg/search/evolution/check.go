package evolution

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Check takes an encoded Span, and the Evolved that answers it.
func (c *spans) Check(input, output []byte) error {
	var span broodv1.Span
	var evolved broodv1.Evolved
	if err := errors.Join(proto.Unmarshal(withoutArchive(input), &span), proto.Unmarshal(output, &evolved)); err != nil {
		return err
	}
	checkPopulation := c.checkPacked
	if c.cells() > 0 {
		checkPopulation = c.checkIndividuals
	}
	size, err := checkPopulation(&evolved, span.FirstGeneration+uint32(len(evolved.Generations))-1)
	if err != nil {
		return err
	}
	return errors.Join(c.restore(evolved.State, evolved.Cells), c.checkRows(&span, evolved.Generations, size))
}

// withoutArchive cuts an encoded Span before its archive, which is most of it and is encoded last.
func withoutArchive(span []byte) []byte {
	const archiveField = 8
	for rest := span; len(rest) > 0; {
		field, _, size := protowire.ConsumeField(rest)
		if size < 0 || field == archiveField {
			return span[:len(span)-len(rest)]
		}
		rest = rest[size:]
	}
	return span
}

func (c *spans) restore(state []byte, cells []*broodv1.Cell) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.scratch == nil {
		if c.scratch, err = c.newOptimizer(search.Replication{}, 0); err != nil {
			return err
		}
	}
	return c.scratch.Restore(state, entriesOf(cells))
}

var errPopulation = errors.New("a population that is not that of its last generation")

func (c *spans) checkPacked(evolved *broodv1.Evolved, generation uint32) (size int, err error) {
	packed, scores, err := readPacked(evolved.Population)
	if err != nil {
		return 0, err
	}
	if version := c.Optimizer.Version(c.Space()); int(packed.OptimizerVersion) != version {
		return 0, fmt.Errorf("a population of version %d of its optimiser, and not %d", packed.OptimizerVersion, version)
	}
	sampled := len(packed.Mean) > 0
	if packed.Generation != generation || sampled && len(packed.Mean) != c.Space().Size() || len(evolved.Individuals)+len(evolved.Cells) > 0 {
		return 0, errPopulation
	}
	for _, score := range scores {
		if err := c.scorer.Check(nil, score); err != nil {
			return 0, err
		}
	}
	if !sampled {
		err = c.restore(packed.State, nil)
	}
	return len(scores), err
}

func (c *spans) checkIndividuals(evolved *broodv1.Evolved, generation uint32) (size int, err error) {
	if c.hasObjectives() && len(evolved.Individuals)+len(evolved.Population) == 0 { // Its population is in the cells.
		return c.Optimizer.GenerationSize(), nil
	}
	genome := c.Space().Size()
	for i, m := range evolved.Individuals {
		if m.Generation != generation || int(m.Index) != i || len(m.Genome) != genome || !problem.Finite(m.GetScore().GetFitness()) || len(evolved.Population) > 0 {
			return 0, errPopulation
		}
	}
	return len(evolved.Individuals), nil
}

func (c *spans) checkRows(span *broodv1.Span, rows []*broodv1.Generation, lastSize int) error {
	if len(rows) == 0 {
		return errors.New("a span without generations")
	}
	genome, evaluations := c.Space().Size(), span.Evaluations
	// A generation has no fitness if none of it is feasible.
	impossible := func(x float64) bool { return math.IsInf(x, 0) || math.IsNaN(x) && c.Optimizer.Constraints == nil }
	for i, row := range rows {
		size, isLast := int(span.Population), i == len(rows)-1
		if isLast {
			size = lastSize
		}
		evaluations += uint64(size)
		sound := row.Generation == span.FirstGeneration+uint32(i) && row.Evaluations == evaluations && row.Failed == 0 &&
			len(row.Champion) == genome && int(row.ChampionIndex) < size && row.ChampionAge <= row.Generation &&
			!slices.ContainsFunc([]float64{row.Best, row.Mean, row.Worst}, impossible)
		if !sound || c.endsSpan(span, row, size) != isLast {
			return fmt.Errorf("an impossible row for generation %d", span.FirstGeneration+uint32(i))
		}
	}
	return nil
}
