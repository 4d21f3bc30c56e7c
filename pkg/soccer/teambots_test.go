package soccer

import (
	"math"
	"testing"

	"github.com/brood/brood/pkg/kernel"
)

// The expected values in this file are worked from the table in docs/design/model-soccer.md, mostly
// with 3-4-5 triangles. The team's own goal has its centre at (−1.37, 0).

func teamBotsRules() Rules { return TeamBots.DefaultSettings().Rules }

// wantForce checks the force on a robot whose team-mates are at the given offsets from it, or else out
// of range. It checks the opponent too, on a field that is turned half round.
func wantForce(t *testing.T, what string, a Assemblage, at, ball, want Point, mates ...Point) {
	t.Helper()
	for _, robot := range []int{0, TeamSize} {
		p, turn := emptyPitch(teamBotsRules()), attackDirection(robot)
		for i := range p.robots {
			p.robots[i] = Point{0, float32(10 + 10*i)}
		}
		p.robots[robot], p.ball = at.times(turn), ball.times(turn)
		for i, offset := range mates {
			p.robots[robot+1+i] = at.plus(offset).times(turn)
		}
		var running [robots]Assemblage
		var force [robots]Point
		running[robot] = a
		p.teamBotsForces(&running, &force)
		wantNear(t, what, force[robot].times(turn), want)
	}
}

// The ball is (−0.8, 0.6) from the centre of the opponents' goal, so the target is (0.522, 0.636).
func TestTeamBotsMoveToBall(t *testing.T) {
	ball := Point{0.57, 0.6}
	wantForce(t, "from afar", MoveToBall, Point{0.222, 0.236}, ball, Point{0.6, 0.8})
	wantForce(t, "from beside the ball", MoveToBall, Point{0.522, 0.5}, ball, Point{0, 1})
}

// With the ball at (0.37, 0.4), the midpoint is (−0.5, 0.2). With it on the centre spot, (−0.685, 0).
func TestTeamBotsGetBehindBallAndSwirl(t *testing.T) {
	for what, c := range map[string]struct{ at, ball, want Point }{
		"far from the ball":          {Point{-0.2, -0.2}, Point{0.37, 0.4}, Point{-0.6, 0.8}},
		"past the ball":              {Point{-0.1, 0}, Point{}, Point{-1, 0}},
		"with the ball out of range": {Point{0.51, 0}, Point{}, Point{-1, 0}},
		// The ball is 0.25 m away along (−0.8, ±0.6), so the swirl has strength 1.2 × (1 − 0.25/0.5) = 0.6.
		"passing below the ball": {Point{0.57, 0.15}, Point{0.37, 0.3}, Point{-1 - 0.6*0.6, -0.6 * 0.8}},
		"passing above the ball": {Point{0.57, -0.15}, Point{0.37, -0.3}, Point{-1 - 0.6*0.6, 0.6 * 0.8}},
		// The swirl is (−1, 0) turned anticlockwise, with strength 1.2 × (1 − 0.1/0.5).
		"in a tie": {Point{0.1, 0}, Point{}, Point{-1, -0.96}},
	} {
		wantForce(t, what, GetBehindBall, c.at, c.ball, c.want)
	}
}

// The robot is along (0.6, 0.8) from the goal's centre, and the ball is straight ahead of it.
func TestTeamBotsMoveToBackField(t *testing.T) {
	for distance, pull := range map[float32]float32{0.5: 1.2, 0.3: 1.2, 0.25: 0.6, 0.2: 0, 0.1: 0} {
		at := Point{-1.37 + 0.6*distance, 0.8 * distance}
		want := Point{1 - 0.6*pull, -0.8 * pull}
		wantForce(t, "alone", MoveToBackField, at, Point{0, at.Y}, want)
		wantForce(t, "beside a team-mate", MoveToBackField, at, Point{0, at.Y}, want, Point{0.15, 0})
	}
}

// At 0.64 m the gap is 0.58 m, and the push (1 − 0.58)/0.84 = 0.5. At 0.85 m it is 0.25, and at 0.43 m 0.75.
func TestTeamBotsAvoidTeamMates(t *testing.T) {
	for what, c := range map[string]struct {
		mates []Point
		want  Point // before the gain
	}{
		"out of range":      {[]Point{{1.07, 0}}, Point{}},
		"one push":          {[]Point{{0.384, 0.512}}, Point{-0.3, -0.4}},
		"a sum below 1":     {[]Point{{0.64, 0}, {0, -0.85}}, Point{-0.5, 0.25}},
		"a sum above 1":     {[]Point{{0.64, 0}, {0.43, 0}}, Point{-0.75, 0}},
		"a slanted sum":     {[]Point{{0.64, 0}, {0.64, 0}, {0, 0.43}}, Point{-0.8 * 0.75, -0.6 * 0.75}},
		"at the safety gap": {[]Point{{0, 0.2284}}, Point{0, -0.99}},
	} {
		// Without team-mates these robots head straight along the field, far from the ball.
		wantForce(t, what, MoveToBall, Point{}, Point{1, 0}, Point{1, 0}.plus(c.want.times(0.8)), c.mates...)
		wantForce(t, what, GetBehindBall, Point{}, Point{1, 0}, Point{-1, 0}.plus(c.want.times(0.8)), c.mates...)
	}
}

func TestTeamBotsRobotFleesANearTeamMateAtTopSpeed(t *testing.T) {
	r := teamBotsRules()
	r.MotorNoise = 0
	p := emptyPitch(r)
	p.robots[1], p.robots[2] = Point{-0.5, 0}, Point{-0.5 + 0.126, 0.168} // a gap of 0.15 m
	p.drive()
	wantNear(t, "the forward", p.robots[1], Point{-0.5 - 0.6*0.015, -0.8 * 0.015})
}

func TestTeamBotsDefaults(t *testing.T) {
	s := TeamBots.DefaultSettings()
	if s.Model != TeamBots || s.LearningRate != 0.2 || s.Discount != 0.8 || s.Validate() != nil {
		t.Errorf("%+v", s)
	}
	if Simple.DefaultSettings() != DefaultSettings() || DefaultSettings().Model != Simple {
		t.Errorf("%+v", Simple.DefaultSettings())
	}
	if err := Model(2).DefaultSettings().Validate(); err == nil {
		t.Error("an unknown model is valid")
	}
}

// Under Simple, teams that have learned nothing win by pinning the ball. Here they must lose, and
// learning must help.
func TestTeamBotsLearnersStartBadlyAndImprove(t *testing.T) {
	if testing.Short() {
		t.Skip("plays millions of steps")
	}
	lastShare := func(s Settings, games int) float64 {
		var last []Game
		for _, trained := range train(t, s, kernel.Best(), trainings(64, games)) {
			last = append(last, trained.Games[games-2:]...)
		}
		share, _ := shareOfPoints(last)
		return share
	}
	learning, frozen := TeamBots.DefaultSettings(), TeamBots.DefaultSettings()
	frozen.LearningRate, frozen.Exploration = 0, 0
	before, after := lastShare(frozen, 2), lastShare(learning, 8)
	t.Logf("teams take %.1f%% without learning, and %.1f%% with it", 100*before, 100*after)
	if before >= 0.45 || after <= before || math.IsNaN(before+after) {
		t.Fail()
	}
}
