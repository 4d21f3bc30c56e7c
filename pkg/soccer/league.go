package soccer

import (
	"context"
	"math/bits"

	"github.com/brood/brood/pkg/internal/nets"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/soccer/internal/vector"
)

// A League plays the trials of evolved teams. It keeps its memory from call to call, and is for one goroutine.
//
// A vector kernel plays a game in each lane, and asks the networks of all lanes at once. So a lane whose game has
// ended waits for the next asking before it begins another.
type League struct {
	settings Evolved
	rules    *matchRules
	batch    // for its pitches, and the match in each lane
	sources  selectors
	loaders  [robots]nets.Loader
	playing  uint32               // a bit for each lane with a game in progress
	indices  [vector.MaxLanes]int // of each lane's game: trial·Epochs + epoch
}

// NewLeague validates the settings, and prepares them for a kernel that this processor has.
func NewLeague(e Evolved, k kernel.Kernel) (*League, error) {
	k, err := kernel.Parse(string(k))
	if err == nil {
		err = e.Validate()
	}
	if err != nil {
		return nil, err
	}
	return &League{settings: e, rules: newMatchRules(e.Soccer.Rules), batch: batch{pitches: new(vector.Pitches), kernel: k}}, nil
}

// Play returns the games of each trial, one for each epoch. They depend on nothing else in the call.
func (l *League) Play(ctx context.Context, trials []Trial) ([][]Game, error) {
	games := make([][]Game, len(trials))
	// All lanes ask the same robots, so trials against networks are played apart from the others.
	for _, asked := range []int{TeamSize, robots} {
		r := round{League: l, asked: asked}
		for i, t := range trials {
			if (t.Opponent != nil) == (asked == robots) {
				games[i] = make([]Game, l.settings.Epochs)
				r.trials, r.games = append(r.trials, t), append(r.games, games[i])
			}
		}
		play := r.playInLanes
		if l.kernel == kernel.Portable {
			play = r.playPlainly
		}
		if err := play(ctx); err != nil {
			return nil, err
		}
	}
	return games, nil
}

// A round is some trials in which the same first robots are asked.
type round struct {
	*League
	asked  int
	trials []Trial
	games  [][]Game
	next   int // the index of the next game that a free lane takes
}

func (r *round) playPlainly(ctx context.Context) (err error) {
	var s selectors
	for i, t := range r.trials {
		err = s.develop(r.settings, t)
		for epoch := 0; epoch < r.settings.Epochs && err == nil; epoch++ {
			r.games[i][epoch], err = r.settings.playGame(ctx, &s, t, epoch, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *round) playInLanes(ctx context.Context) error {
	const asksBetweenChecks = 64
	r.playing, r.pitches.Watch = 0, [vector.MaxLanes]uint32{}
	all, inputs := uint32(1)<<vector.AdvanceWidth(r.kernel)-1, len(r.settings.Inputs())
	var ended uint32
	for asks := 0; ; asks++ {
		if asks%asksBetweenChecks == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		r.carryOn(ended)
		for r.playing != all && r.next < len(r.trials)*r.settings.Epochs {
			if err := r.beginNext(bits.TrailingZeros32(^r.playing)); err != nil {
				return err
			}
		}
		if r.playing == 0 {
			return nil
		}
		vector.Perceive(r.kernel, r.rules.constants, r.pitches, r.asked)
		for robot, loader := range r.loaders[:r.asked] {
			networks := loader.Prepare(r.playing)
			nets.Step(r.kernel, networks, r.pitches.Perceived[robot][:inputs])
			vector.Select(r.kernel, r.pitches, robot, networks)
		}
		ended = r.playing
		for left := r.settings.AskEvery; left > 0 && r.playing != 0; left -= r.pitches.Steps {
			r.advance(left)
		}
		ended &^= r.playing
	}
}

// beginNext gives a lane the next game, with networks that have learned nothing.
func (r *round) beginNext(lane int) error {
	t, epoch := r.trials[r.next/r.settings.Epochs], r.next%r.settings.Epochs
	if epoch == 0 {
		if err := r.load(t); err != nil {
			return err
		}
	}
	r.begin(lane, r.next)
	for robot, loader := range r.loaders[:r.asked] {
		loader.Reset(lane, t.weightSeed(epoch, robot))
	}
	if r.next++; r.settings.carries() { // the trial's other games follow in this lane
		r.next += r.settings.Epochs - 1
	}
	return nil
}

// carryOn begins the next game of a trial in each of some lanes, if it needs the weights that they hold.
func (r *round) carryOn(lanes uint32) {
	for ; lanes != 0 && r.settings.carries(); lanes &= lanes - 1 {
		lane := bits.TrailingZeros32(lanes)
		if next := r.indices[lane] + 1; next%r.settings.Epochs != 0 {
			r.begin(lane, next)
			for _, loader := range r.loaders[:r.asked] {
				loader.ClearActivations(lane)
			}
		}
	}
}

func (r *round) begin(lane, index int) {
	r.runs[lane].match = r.settings.kickOff(r.rules, r.trials[index/r.settings.Epochs], index%r.settings.Epochs)
	r.storeLane(lane)
	r.indices[lane], r.playing = index, r.playing|1<<lane
}

// load develops the genomes that lanes are given from now on.
func (r *round) load(t Trial) error {
	if err := r.sources.developFirst(r.settings.Controllers(), r.settings, t); err != nil {
		return err
	}
	for robot := range r.asked {
		if r.loaders[robot] == nil {
			first := robot // of those with its genome
			if r.settings.Controllers() == 1 {
				first -= robot % TeamSize
			}
			r.loaders[robot] = nets.New(r.kernel, r.sources[first], false, r.loaders[first])
		}
		r.loaders[robot].TakeGenome()
	}
	return nil
}

// advance plays at most so many steps, until some lane needs its referee.
func (r *round) advance(steps int) {
	for lanes := r.playing; lanes != 0; lanes &= lanes - 1 {
		steps = min(steps, r.runs[bits.TrailingZeros32(lanes)].stepsToTimeout())
	}
	vector.Advance(r.kernel, r.rules.constants, r.pitches, steps)
	for lanes := r.playing; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros32(lanes)
		m := &r.runs[lane].match
		if m.game.Steps += r.pitches.Steps; r.pitches.Events[lane] != 0 || m.stepsToTimeout() == 0 {
			r.referee(lane)
		}
	}
}

func (r *round) referee(lane int) {
	m := &r.runs[lane].match
	r.loadLane(lane)
	for robot := range r.asked { // the networks' choices outlast a goal
		chosen := Assemblage(r.pitches.Policies[robot][0][lane])
		m.policies[robot] = Policy{chosen, chosen}
	}
	if m.referee(); !m.over() {
		r.storeLane(lane)
		return
	}
	r.games[r.indices[lane]/r.settings.Epochs][r.indices[lane]%r.settings.Epochs] = m.scoreOnly()
	r.playing, r.pitches.Watch[lane] = r.playing&^(1<<lane), 0
}
