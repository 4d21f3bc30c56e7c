package fresh

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/problem"
)

// A coevolved champion was bred against the champions of its own replication, so those are no fresh opponents. In a
// fresh trial it meets the sampled champions of one other replication, of any condition that plays the same game.
// The replications with one number meet the same rivals in the same games, whatever their conditions.

// Samples is how many generations stand for a replication.
const Samples = 10

// sampled returns that many generations, evenly spaced from the first to the last. Those of a short run repeat.
func sampled(length int) (generations []uint32) {
	for i := range Samples {
		generations = append(generations, uint32((i*(length-1)+(Samples-1)/2)/(Samples-1)))
	}
	return generations
}

// A field holds the champions that one side of a game meets.
type field struct {
	entries []entry
	// hash changes with them.
	hash []byte
}

// An entry is an experiment's part of a field: Samples champions for each replication that has begun. They lack their
// genomes until those are needed.
type entry struct {
	e         *results.Experiment
	champions []champion.Champion
}

// fields finds the fields of an experiment's conditions, each once.
type fields struct {
	e *results.Experiment
	// from are the experiments that enter champions.
	from   []*results.Experiment
	byGame map[string]*field
}

// newFields takes the champions of some experiments or, without any, those of e itself.
func newFields(e *results.Experiment, from ...*results.Experiment) fields {
	if from == nil {
		from = []*results.Experiment{e}
	}
	return fields{e, from, map[string]*field{}}
}

// of returns the field that a condition's champions meet.
func (f fields) of(ctx context.Context, condition int) (*field, error) {
	game := f.e.Conditions[condition].RivalRole
	if found := f.byGame[game]; found != nil {
		return found, nil
	}
	found, hash := new(field), sha256.New()
	for _, e := range f.from {
		all, _ := e.Match() // no label matches all
		conditions := e.Where(all, func(c *results.Condition) bool { return c.Role == game })
		history, err := e.HistoryOf(ctx, conditions)
		if err != nil {
			return nil, err
		}
		entered := entry{e: e}
		for condition, n := range champion.Final(conditions, champion.Last).Replications(history) {
			length := history[condition][n].Len()
			if length == 0 {
				continue
			}
			fmt.Fprintln(hash, e.Seed, e.Status.GetReplaced(), e.Status.GetConditions()[condition].GetHash(), n, length)
			for _, generation := range sampled(length) {
				entered.champions = append(entered.champions, champion.At(condition, n, generation))
			}
		}
		found.entries = append(found.entries, entered)
	}
	const hashSize = 4
	found.hash, f.byGame[game] = hash.Sum(nil)[:hashSize], found
	return found, nil
}

// current reports whether a stored test was against today's field, or against none.
func (f fields) current(ctx context.Context, row results.Row) (bool, error) {
	met := row.GetTest().GetRivals()
	if met == nil {
		return true, nil
	}
	today, err := f.of(ctx, row.Condition)
	return err == nil && bytes.Equal(met, today.hash), err
}

// rivals returns the sampled champions of each replication with another number, beginning with the next, so that the
// first trials cover all the conditions. If there is none, it returns those with the same number.
func (f *field) rivals(ctx context.Context, replication int) (all [][]champion.Champion, _ error) {
	for _, entered := range f.entries {
		if err := champion.Load(ctx, entered.e, entered.champions); err != nil {
			return nil, err
		}
		all = slices.AppendSeq(all, slices.Chunk(entered.champions, Samples))
	}
	// An earlier number wraps round, and comes after the later ones.
	after := func(run []champion.Champion) uint { return uint(run[0].Replication - replication) }
	others := slices.DeleteFunc(slices.Clone(all), func(run []champion.Champion) bool { return after(run) == 0 })
	if len(others) == 0 {
		return all, nil
	}
	slices.SortStableFunc(others, func(a, b []champion.Champion) int { return cmp.Compare(after(a), after(b)) })
	return others, nil
}

// bouts returns the inputs of a coevolved subject's trials, and the hash of the field from which they come.
func (s *session) bouts(ctx context.Context, subject Subject) (inputs [][]byte, hash []byte, _ error) {
	bout := problem.Bout{Side: s.e.Conditions[subject.Condition].Side, Genome: subject.Genome}
	if subject.Opponent != nil {
		bout.Opponents = [][]byte{subject.Opponent.GetChampion()}
		return slices.Repeat([][]byte{bout.Input()}, s.trials()), nil, nil
	}
	f, err := s.fields.of(ctx, subject.Condition)
	if err != nil {
		return nil, nil, err
	}
	rivals, err := f.rivals(ctx, subject.Replication)
	if err != nil {
		return nil, nil, err
	}
	for trial := range s.trials() {
		if trial >= len(rivals) {
			inputs = append(inputs, inputs[trial%len(rivals)])
			continue
		}
		bout.Opponents = nil
		for _, rival := range rivals[trial] {
			bout.Opponents = append(bout.Opponents, rival.GetChampion())
		}
		inputs = append(inputs, bout.Input())
	}
	return inputs, f.hash, nil
}

// mostTrials returns how many of a condition's trials are held in memory together. A bout copies its genomes.
func mostTrials(c *results.Condition) int {
	const mostBytes = 256 << 20
	size := 0
	for _, side := range c.Sides() {
		size = max(size, (Samples+1)*side.Space.Size())
	}
	return min(MaxTrials, mostBytes/max(size, 1))
}

// DescribeRivals says whom the coevolved champions of an experiment meet in their fresh trials.
func DescribeRivals(e *results.Experiment) string {
	if e.Replications == 1 {
		return "With one replication, a coevolved champion meets only champions that it may have been bred against. " +
			"Ask for more replications before you believe its score."
	}
	return fmt.Sprintf("In a fresh trial a coevolved champion meets the champions of %d evenly spaced generations of another "+
		"replication. The trials take the other replications in turn, of all conditions that play the same game.", Samples)
}
