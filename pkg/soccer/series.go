package soccer

import (
	"context"

	"github.com/brood/brood/pkg/kernel"
)

// A series is a list of games that must be played in order. Different series are independent.
type series struct {
	games []Game // to be filled in
	start func(game int) match
}

// A seriesRun is a series in progress, with its current match.
type seriesRun struct {
	series
	played int
	match
}

func (s series) begin() seriesRun { return seriesRun{series: s, match: s.start(0)} }

// nextMatchIfOver records the match if it is over and starts the next. It reports whether one is left to play.
func (r *seriesRun) nextMatchIfOver() bool {
	if !r.over() {
		return true
	}
	r.games[r.played] = r.outcome()
	if r.played++; r.played == len(r.games) {
		return false
	}
	r.match = r.start(r.played)
	return true
}

// stepsBetweenChecks makes a call notice cancellation, and a kernel return, within a millisecond.
const stepsBetweenChecks = 512

// finish plays the rest of the series on the plain model.
func (r *seriesRun) finish(ctx context.Context) error {
	for step := 0; r.nextMatchIfOver(); step++ {
		if step%stepsBetweenChecks == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		r.advance()
	}
	return nil
}

// playAll plays every series. None may be empty.
func (r *matchRules) playAll(ctx context.Context, k kernel.Kernel, all []series) error {
	k, err := kernel.Parse(string(k))
	if err != nil {
		return err
	}
	if k != kernel.Portable {
		return newBatch(k, all).play(ctx, r.constants)
	}
	for _, s := range all {
		run := s.begin()
		if err := run.finish(ctx); err != nil {
			return err
		}
	}
	return nil
}
