package soccer

import (
	"context"

	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/qlearn"
	"github.com/brood/brood/pkg/soccer/internal/vector"
)

// A tournament plays a series in each lane of a vector kernel. The kernel only steps the pitches. At a
// goal, a stall or a learner's query it stops, and the plain model's referee and learners take over
// for that lane, so that they exist once.
type tournament struct {
	pitches *vector.Pitches // allocated apart, which aligns its vectors
	kernel  kernel.Kernel
	ties    [vector.MaxLanes]tie
	busy    []int // the lanes in use
	waiting []series
}

// fewestLanes returns how many lanes must be busy for a kernel to be worth its cost. A step of all
// lanes takes about as long as one plain step with AVX2; wider vectors take longer to divide.
func fewestLanes(k kernel.Kernel) int {
	if k == kernel.AVX512 {
		return 3
	}
	return 2
}

func newTournament(k kernel.Kernel, all []series) *tournament {
	t := &tournament{pitches: new(vector.Pitches), kernel: k, waiting: all}
	for lane := range min(vector.AdvanceWidth(k), len(all)) {
		t.busy = append(t.busy, lane)
		t.seat(lane)
	}
	return t
}

// play plays every series. A lane takes the next as soon as its own has ended, and the last few
// finish on the plain model.
func (t *tournament) play(ctx context.Context, c *vector.Constants) error {
	for unchecked := stepsBetweenChecks; len(t.busy) >= fewestLanes(t.kernel); unchecked += t.pitches.Steps {
		if unchecked >= stepsBetweenChecks {
			if err := ctx.Err(); err != nil {
				return err
			}
			unchecked = 0
		}
		t.advance(c)
	}
	for _, lane := range t.busy {
		t.fetch(lane)
		if err := t.ties[lane].finish(ctx); err != nil {
			return err
		}
	}
	return nil
}

// advance steps all lanes up to the next event in any of them, and deals with it.
func (t *tournament) advance(c *vector.Constants) {
	steps := stepsBetweenChecks
	for _, lane := range t.busy {
		steps = min(steps, t.ties[lane].untilWhistle())
	}
	vector.Advance(t.kernel, c, t.pitches, steps)
	busy := t.busy[:0]
	for _, lane := range t.busy {
		if t.attend(lane) {
			busy = append(busy, lane)
		}
	}
	t.busy = busy
}

// attend does for a lane what the referee does after a step. It reports whether the lane is still in use.
func (t *tournament) attend(lane int) bool {
	tie, events := &t.ties[lane], t.pitches.Events[lane]
	tie.game.Steps += t.pitches.Steps
	switch {
	case events&vector.Goal != 0 || tie.untilWhistle() == 0:
		t.fetch(lane)
		tie.referee()
		if !tie.carryOn() {
			return t.seat(lane)
		}
		t.put(lane)
	case events != 0:
		tie.consult(t.pitches.States[lane], 0, 0, false)
		t.putPolicies(lane, TeamSize)
	}
	return true
}

// seat starts the next waiting series in a lane, and reports whether there was one.
func (t *tournament) seat(lane int) bool {
	if len(t.waiting) == 0 {
		t.pitches.Watch[lane] = 0
		return false
	}
	t.ties[lane], t.waiting = t.waiting[0].begin(), t.waiting[1:]
	t.put(lane)
	return true
}

// watch returns the events after which a match needs its referee or its learners.
func (m *match) watch() uint32 {
	switch {
	case m.learners == nil:
		return vector.Goal
	case m.learners.query == qlearn.EveryStep:
		return vector.Goal | vector.Stepped
	default:
		return vector.Goal | vector.StateChanged
	}
}

// put copies a lane's match into the vectors.
func (t *tournament) put(lane int) {
	v, m := t.pitches, &t.ties[lane].match
	for i, robot := range m.robots {
		v.X[i][lane], v.Y[i][lane] = robot.X, robot.Y
	}
	t.putPolicies(lane, robots)
	v.BallX[lane], v.BallY[lane] = m.ball.X, m.ball.Y
	v.HeadingX[lane], v.HeadingY[lane], v.Speed[lane] = m.heading.X, m.heading.Y, m.speed
	v.Noise[0][lane], v.Noise[1][lane], v.Noise[2][lane], v.Noise[3][lane] = m.noise.x, m.noise.y, m.noise.z, m.noise.w
	v.States[lane], v.Watch[lane] = m.teamStates(), m.watch()
	for i := range v.Behind {
		v.Behind[i][lane] = 0
	}
}

// putPolicies copies the policies of a lane's first n robots into the vectors.
func (t *tournament) putPolicies(lane, n int) {
	for i, policy := range t.ties[lane].policies[:n] {
		for state, assemblage := range policy {
			t.pitches.Policies[i][state][lane] = uint32(assemblage)
		}
	}
}

// fetch copies what the kernel has changed since put back into a lane's match.
func (t *tournament) fetch(lane int) {
	v, m := t.pitches, &t.ties[lane].match
	for i := range m.robots {
		m.robots[i] = Point{v.X[i][lane], v.Y[i][lane]}
	}
	m.ball = Point{v.BallX[lane], v.BallY[lane]}
	m.heading, m.speed = Point{v.HeadingX[lane], v.HeadingY[lane]}, v.Speed[lane]
	m.noise = noise{v.Noise[0][lane], v.Noise[1][lane], v.Noise[2][lane], v.Noise[3][lane]}
	for i := range m.behind {
		m.behind[i] += int(v.Behind[i][lane])
	}
}
