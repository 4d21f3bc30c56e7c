package soccer

import (
	"context"

	"github.com/brood/brood/pkg/kernel"
)

// A series is games that must be played one after another. Different series are independent.
type series struct {
	games []Game // to be filled in
	start func(game int) match
}

// A tie is a series under way.
type tie struct {
	series
	played int
	match
}

func (s series) begin() tie { return tie{series: s, match: s.start(0)} }

// carryOn records the match if it is over and starts the next. It reports whether one is left to play.
func (t *tie) carryOn() bool {
	if !t.over() {
		return true
	}
	t.games[t.played] = t.outcome()
	if t.played++; t.played == len(t.games) {
		return false
	}
	t.match = t.start(t.played)
	return true
}

// stepsBetweenChecks keeps a cancelled call, and a kernel's hold on its thread, under a millisecond.
const stepsBetweenChecks = 512

// finish plays the rest of the series on the plain model.
func (t *tie) finish(ctx context.Context) error {
	for step := 0; t.carryOn(); step++ {
		if step%stepsBetweenChecks == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		t.advance()
	}
	return nil
}

// playAll plays every series. None may be empty.
func (l *league) playAll(ctx context.Context, k kernel.Kernel, all []series) error {
	k, err := kernel.Parse(string(k))
	if err != nil {
		return err
	}
	if k != kernel.Portable {
		return newTournament(k, all).play(ctx, l.constants)
	}
	for _, s := range all {
		t := s.begin()
		if err := t.finish(ctx); err != nil {
			return err
		}
	}
	return nil
}
