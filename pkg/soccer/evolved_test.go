package soccer

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/diversity"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

func appendReals(genome []byte, reals ...float64) []byte {
	for _, x := range reals {
		genome = binary.LittleEndian.AppendUint64(genome, math.Float64bits(x))
	}
	return genome
}

// wired returns a mixed team of feedforward networks that act as a team's policies do.
func wired(team Team, perceive string) (e Evolved, genome []byte) {
	e = TeamBots.DefaultEvolved()
	e.Topology, e.Controller, e.Team, e.Perceive, e.AskEvery = neural.Feedforward, neural.Static, "mixed", perceive, 1
	inputs := len(e.Inputs())
	for _, policy := range team {
		weights, biases := make([]float64, assemblages*inputs), make([]float64, assemblages)
		weights[int(policy[BehindBall])*inputs], biases[policy[NotBehindBall]] = 2, 1
		genome = appendReals(appendReals(genome, weights...), biases...)
	}
	return e, genome
}

func playTrials(t testing.TB, e Evolved, k kernel.Kernel, trials []Trial) [][]Game {
	t.Helper()
	league, err := NewLeague(e, k)
	if err != nil {
		t.Fatal(err)
	}
	games, err := league.Play(t.Context(), trials)
	if err != nil {
		t.Fatal(err)
	}
	return games
}

func TestWiredNetworksPlayTheControlTeamsGamesOnEveryKernel(t *testing.T) {
	for _, perceive := range []string{"bit", "field"} {
		e, genome := wired(ControlTeam(), perceive)
		e.Soccer.Points = 3
		trial := Trial{Genome: genome, Seed: 7}
		want, wantFrames, err := Replay(e.Soccer.Rules, Fixture{ControlTeam(), 3, trial.GameSeed(1)})
		if err != nil {
			t.Fatal(err)
		}
		want.Team = Team{}
		_, frames, err := e.Replay(t.Context(), trial, 1)
		// Nobody is asked after the last step.
		if last := len(wantFrames) - 1; err != nil || len(frames) != last+1 || !slices.Equal(frames[:last], wantFrames[:last]) {
			t.Errorf("with %s the frames differ (error: %v)", perceive, err)
		}
		for _, k := range kernel.Available() {
			for _, games := range playTrials(t, e, k, []Trial{trial, {genome, genome, trial.Seed}}) {
				if games[1] != want {
					t.Errorf("with %s on %s: got %+v, want %+v", perceive, k, games[1], want)
				}
			}
		}
	}
}

func TestAWiredControlTeamHasBalchsDiversity(t *testing.T) {
	e, genome := wired(ControlTeam(), "field")
	c, err := e.NewChamber(t.Context(), Trial{Genome: genome, Seed: 1}, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	team, err := c.Team()
	if err != nil {
		t.Fatal(err)
	}
	castes, err := team.Castes(0, diversity.Cliques)
	if got := diversity.Entropy(castes); err != nil || math.Abs(got-0.811278) > 1e-6 {
		t.Errorf("the entropy is %v (error: %v)", got, err)
	}
	// The goalie and a forward differ only behind the ball, so equation 1 is the sum of their shares there.
	if got, want := team.Difference(0, 2), c.Game.Shares[0]+c.Game.Shares[2]; math.Abs(got-want) > 1e-12 {
		t.Errorf("the goalie differs from a forward by %v, want %v", got, want)
	}
	alone, err := c.Alone(t.Context())
	if err != nil || !cmp.Equal(alone.Matrix(), team.Matrix()) {
		t.Errorf("static robots differ otherwise after playing alone (error: %v)", err)
	}
	if self, err := c.Self(t.Context(), 0); err != nil || !self.Homogeneous(0) {
		t.Errorf("a static robot differs from itself (error: %v)", err)
	}
}

func TestBothSidesPerceiveTheFieldAlike(t *testing.T) {
	rules := DefaultRules()
	rules.FieldLength, rules.FieldWidth = 4, 2
	p := pitch{Constants: rules.constants(), ball: Point{-0.25, 0.5}}
	p.robots = [robots]Point{{-1, -0.5}, {1.5, 0}, {1.5, 0}, {1.5, 0}}
	want := Situation{1, 0.875, 1, 0.625, 0.25, 0.25, 1}
	if got := p.perceiveField(0); got != want {
		t.Errorf("the team's robot perceives %v, want %v", got, want)
	}
	p.ball = p.ball.times(-1)
	for i := range TeamSize {
		p.robots[TeamSize+i] = p.robots[i].times(-1)
	}
	if got := p.perceiveField(TeamSize); got != want {
		t.Errorf("the opponent's robot perceives %v, want %v", got, want)
	}
}

func randomGenome(e Evolved, stream *random.Stream) (genome []byte) {
	a := e.Network()
	for range (e.Controllers()*a.Bits() + 7) / 8 {
		genome = append(genome, byte(stream.Uint64()))
	}
	for range e.Controllers() * a.Reals() {
		genome = appendReals(genome, 3*(stream.Float64()-stream.Float64()))
	}
	return genome
}

func TestKernelsPlayNetworksAsThePlainModelDoes(t *testing.T) {
	stream := random.New(5)
	coin := func() bool { return stream.Uint64()%2 == 0 }
	for i := range max(8, rounds(16)) {
		e := Model(i / 8 % 2).DefaultEvolved()
		e.Genes, e.Topology = neural.Genes(min(i%4, 1)), neural.Topology(max(i%4-1, 0))
		e.Controller = []neural.Controller{neural.Plastic, neural.Static}[i/4%2]
		e.Modulated = e.Genes == neural.RealGenes && e.Controller == neural.Plastic && coin()
		e.CarryWeights, e.ClampOutput, e.Hidden, e.AskEvery = coin(), coin(), i%3, 1+i%7
		if coin() {
			e.Team, e.Layers, e.Input = "mixed", []int{5}, neural.Inside
		}
		if i%5 == 4 {
			e.Perceive = "bit"
		}
		// Goals, stalls and the limit on steps all come soon on this field.
		e.Soccer.FieldLength, e.Soccer.StallTime, e.Soccer.StepsPerPoint, e.Soccer.Points = 1, 3, 80, 2
		trials := make([]Trial, 24)
		for n := range trials {
			if trials[n] = (Trial{Genome: randomGenome(e, &stream), Seed: stream.Uint64()}); n%4 == 1 {
				trials[n].Opponent = randomGenome(e, &stream)
			}
		}
		want := playTrials(t, e, kernel.Portable, trials)
		if got, _, err := e.Replay(t.Context(), trials[1], 1); err != nil || got != want[1][1] {
			t.Errorf("%+v: the replay gives %+v, want %+v (error: %v)", e.NetworkKeys, got, want[1][1], err)
		}
		for _, k := range kernel.Available() {
			if k == kernel.Portable {
				continue
			}
			if diff := cmp.Diff(want, playTrials(t, e, k, trials)); diff != "" {
				t.Fatalf("%s, %+v:\n%s", k, e.NetworkKeys, diff)
			}
		}
	}
}
