package replay

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/arena"
)

// Changes turn a champion's own trial into another.
type Changes struct {
	// Sets are overrides such as "wall_brightness=0.7".
	Sets []string
	// Seed is nil for the champion's own.
	Seed *uint64
	// Epoch is the only one to play, or champion.All.
	Epoch int
	// Start is "x,y,heading", the number of a fixed start, or empty.
	Start string
}

// A Playback is a champion's trial, and the epochs of it that are to be played.
type Playback struct {
	Trial
	Changes     Changes
	First, Last int
}

// NewPlayback returns a champion's own trial with some changes.
func NewPlayback(e *results.Experiment, c champion.Champion, changes Changes) (Playback, error) {
	trial, err := Own(e, c)
	if err != nil {
		return Playback{}, err
	}
	changed, err := fresh.Vary(e.Conditions[c.Condition], changes.Sets)
	if err != nil {
		return Playback{}, err
	}
	if trial = trialOf(changed, c, trial.Seed); trial.Groups != nil && changes.Start != "" {
		return Playback{}, errors.New("--start places one robot, and groups draw their own starts: for others, use --seed")
	}
	if changes.Seed != nil {
		trial.Seed = *changes.Seed
	}
	if changes.Epoch >= trial.Epochs {
		return Playback{}, fmt.Errorf("there is no epoch %d: a trial has %d, counted from 0. For other starts and noise, use --seed", changes.Epoch, trial.Epochs)
	}
	if number, notNumber := strconv.ParseUint(changes.Start, 10, 31); notNumber == nil {
		trial.Settings = trial.InEpoch(max(0, changes.Epoch))
		if trial, err = trial.From(int(number)); err != nil {
			err = fmt.Errorf("%w. For a pose of your own, use --start=x,y,heading", err)
		}
	} else if changes.Start != "" {
		trial.Start, err = parsePose(changes.Start)
	}
	if changes.Epoch == champion.All && changes.Start == "" {
		return Playback{trial, changes, 0, trial.Epochs - 1}, err
	}
	return Playback{trial, changes, max(0, changes.Epoch), max(0, changes.Epoch)}, err
}

// Unchanged reports whether this is the whole trial on which the champion earned its recorded fitness.
func (p Playback) Unchanged() bool {
	return p.Groups == nil && p.Changes.Epoch == champion.All && p.Changes.Start == "" && len(p.Changes.Sets) == 0 && p.Changes.Seed == nil
}

// Play runs the epochs in order, hands each to visit, and returns their fitness.
func (p Playback) Play(visit func(epoch int, trace arena.Trace) error) (float64, error) {
	var scores []arena.Trace
	for epoch := p.First; epoch <= p.Last; epoch++ {
		trace, err := p.Epoch(epoch)
		if err != nil {
			return 0, usage.Wrap(err)
		}
		if err := visit(epoch, trace); err != nil {
			return 0, err
		}
		scores = append(scores, arena.Trace{Fitness: trace.Fitness})
	}
	return arena.MeanFitness(scores), nil
}

func parsePose(text string) (*arena.Pose, error) {
	malformed := fmt.Errorf("--start takes x,y,heading in millimetres and degrees, as in --start=-200,0,90, or the number of a fixed start; not %q", text)
	var pose arena.Pose
	fields := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", []()", r) })
	if len(fields) != 3 {
		return nil, malformed
	}
	for i, part := range []*float64{&pose.X, &pose.Y, &pose.Heading} {
		var err error
		if *part, err = strconv.ParseFloat(fields[i], 64); err != nil {
			return nil, malformed
		}
	}
	return &pose, nil
}
