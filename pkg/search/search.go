// Package search says how a replication advances. A search owns its keys and limits, its asking and telling, its
// checkpoint, and its columns and tables. It never knows what evaluates its trials. The searches lie beneath this package.
package search

import (
	"iter"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/record"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Search does not change once its condition has been read, and is safe for concurrent use.
type Search interface {
	setting.Owner
	Limits() Limits
	// ExtendedTo returns the search that a stored one becomes when asked is run again. They differ only in their limits.
	ExtendedTo(asked Search) Search
	// WithLimitsOf returns the search with the limits of another that differs in nothing else, save for names.
	WithLimitsOf(other Search) Search
	// Resume takes up a replication from its checkpoint, which is zero before the first row.
	Resume(r Replication, from Checkpoint) (Run, error)
	// Reads names the metrics that it needs in every score. Others may differ from one evaluation to the next.
	Reads() []string
	// Describe names, in the user's words, a trial of the step that follows so many rows.
	Describe(rows, trial int) string
	Records() Records
}

// A Run is a replication in memory. It advances by steps: a generation, some games or some teams.
type Run interface {
	// Ask returns the trials of the next step, which does not go beyond length rows.
	Ask(length int) record.Trials
	// Tell takes the outputs of the last Ask, in their order.
	Tell(outputs [][]byte) (Step, error)
	// StateSize returns the bytes of its checkpoint, without the archive.
	StateSize() int
}

// A Checkpoint is what a replication goes on from.
type Checkpoint struct {
	Progress
	State   []byte
	Archive []*broodv1.Cell
}

// A Step is what a replication gains from one round of trials.
type Step struct {
	Rows []*broodv1.Row
	// State is that of the checkpoint after it, and Cells are those of the archive that it changed.
	State []byte
	Cells []*broodv1.Cell
	// Archive, which only a Spanner sets, returns the whole archive. Call it before the next step begins.
	Archive func() []*broodv1.Cell
	// Population is its last generation, unless that is Packed. Evaluations are those that the user asked to keep.
	Population, Evaluations []*broodv1.Individual
	Packed                  []byte
	// Answers, which only a Follower sets, is an encoded Answers for its one row.
	Answers []byte
	// Evaluated counts the genomes scored or the games played.
	Evaluated int
	// Size and Best are the population and the best fitness of its last generation, if it has one.
	Size int
	Best float64
	// Warning is what the experiment's user should know from now on.
	Warning string
}

// A Breeder is a search whose trials are genomes.
type Breeder interface {
	Space() evolve.Space
	// Breeding returns its optimiser, and the number of genomes that it was given to start from.
	Breeding() (optimizer *evolve.Settings, initial int)
	// ChampionSeed returns the seed of the trial that gave a generation's champion its fitness.
	ChampionSeed(r Replication, g *broodv1.Generation) uint64
	// Unpack yields the individuals of a Step's Packed population, from the place from on.
	Unpack(r Replication, packed []byte, from int) iter.Seq2[*broodv1.Individual, error]
}

// A Selector is a search whose population may be the best of all its generations.
type Selector interface {
	// KeepsSurvivors reports whether it is. The cells of its archive then hold that population.
	KeepsSurvivors() bool
	// Front returns the feasible survivors that no other dominates, the best in the first objective first.
	Front(survivors []*broodv1.Cell) []*broodv1.Cell
}

// A Player is a search that decides how many points each team plays for.
type Player interface {
	PointsPerTeam() int
}

// A Sharer is a search whose trials may have a shared input.
type Sharer interface {
	Expand(shared []byte) (Expander, error)
}

// An Expander derives the inputs of trials, by their places in the step and their Parts, if they have any.
// It is safe for concurrent use.
type Expander func(trials []uint32, parts [][]byte) ([][]byte, error)

// A Spanner is a search that a worker may run itself for a span: several steps of one replication.
type Spanner interface {
	// Spans returns nil if this search's checkpoints or results are too large to travel.
	Spans() Spans
}

// LargestSpanState bounds the checkpoint and the genome of a span, which carries three checkpoints, and a genome
// for each of its rows.
const LargestSpanState = 64 << 10

// Spans makes one input of several steps. Its seed is the experiment's.
type Spans interface {
	// Cells returns the most cells of an archive that travel with a span.
	Cells() int
	// Ask returns the input that takes a replication on by at most so many rows.
	Ask(replication int, from Checkpoint, rows int) []byte
	// Evaluator returns what computes spans, given what computes their trials.
	Evaluator(trials problem.Evaluator) problem.Evaluator
	// Check refuses an output that no correct worker could give for the input.
	Check(input, output []byte) error
	// Tell returns what the replication gains from a checked output.
	Tell(from Checkpoint, output []byte) (Step, error)
	// Shorten ends a span with the first row in which two outputs differ, since the plain model that judges them is
	// slow. It also returns the way to compare an output with that of the shorter span.
	Shorten(input []byte, outputs [2][]byte) (shorter []byte, same func(output, reference []byte) bool, err error)
}
