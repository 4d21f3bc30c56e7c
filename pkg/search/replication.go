package search

import "github.com/brood/brood/internal/random"

// A Replication is one of a condition's independent runs. Its seeds are all that tells it from the others.
type Replication struct {
	// Seed is the experiment's.
	Seed   uint64
	Number int
}

// The purposes of an experiment's random streams. No seed depends on the condition, so a
// condition gives the same rows alone as in any sweep.
const (
	optimizerStream = iota
	trialStream
	testStream
	trainingStream
	censusStream
	validationStream
	sideStream
	opponentStream
)

// OfSide returns the replication with the seeds of one side of a contest.
func (r Replication) OfSide(side int) Replication {
	if side > 0 {
		r.Seed = random.Derive(r.Seed, sideStream, uint64(side))
	}
	return r
}

// OpponentSeed seeds the draw of a generation's opponents.
func (r Replication) OpponentSeed(generation int) uint64 {
	return random.Derive(r.Seed, opponentStream, uint64(r.Number), uint64(generation))
}

// OptimizerSeed seeds the optimiser.
func (r Replication) OptimizerSeed() uint64 {
	return random.Derive(r.Seed, optimizerStream, uint64(r.Number))
}

// TrialSeed seeds the evaluation of one individual.
func (r Replication) TrialSeed(generation, individual int) uint64 {
	return random.Derive(r.Seed, trialStream, uint64(r.Number), uint64(generation), uint64(individual))
}

// TestSeed seeds a fresh trial, which the search has not seen.
func (r Replication) TestSeed(trial int) uint64 {
	return random.Derive(r.Seed, testStream, uint64(r.Number), uint64(trial))
}

// ValidationSeed seeds a trial that chooses among champions. Neither the search nor a test sees it.
func (r Replication) ValidationSeed(trial int) uint64 {
	return random.Derive(r.Seed, validationStream, uint64(r.Number), uint64(trial))
}

// TrainingSeed seeds a learning team.
func (r Replication) TrainingSeed() uint64 {
	return random.Derive(r.Seed, trainingStream, uint64(r.Number))
}

// CensusSeed seeds one game of the team at an index of soccer.Teams.
func (r Replication) CensusSeed(team, game int) uint64 {
	return random.Derive(r.Seed, censusStream, uint64(r.Number), uint64(team), uint64(game))
}
