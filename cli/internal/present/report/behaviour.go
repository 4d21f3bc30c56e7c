package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
)

const (
	// These limit the epochs or fixed starts that are shown of a champion, and the cycles of each.
	maxEpochs, maxStarts, maxCycles = 3, 6, 2000
	// maxFrames limits each scene in the report's player.
	maxFrames = 1000
)

// A championReplay is a condition's best champion, and some of its epochs.
type championReplay struct {
	champion.Champion
	trial  replay.Trial
	scenes []Scene
	// longest is the epoch whose weights are drawn.
	longest arena.Trace
}

// shownStarts returns the fixed starts from which a champion is shown. A team's robots draw theirs, and
// several tasks have different ones, so these have none.
func shownStarts(t replay.Trial) []arena.Pose {
	if t.RobotCount() > 1 || len(t.Tasks) > 1 {
		return nil
	}
	return t.World.FixedStarts()
}

// shownTrial returns a champion's own, with its epochs cut to maxCycles.
func (b *builder) shownTrial(c champion.Champion) (replay.Trial, error) {
	trial, err := replay.Own(b.e, c)
	if err == nil && trial.LongestEpoch() > maxCycles {
		trial.Cycles = maxCycles
	}
	return trial, err
}

func (b *builder) noteCutEpochs() {
	if slices.ContainsFunc(b.robots(), func(i int) bool { return b.e.Conditions[i].Arena.LongestEpoch() > maxCycles }) {
		b.note("Long epochs are cut after %s, and their fitness is that of the part shown.", words.Count(maxCycles, "cycle"))
	}
}

// fittest returns the best of a condition's champions.
func (b *builder) fittest(ctx context.Context, condition int) (champion.Champion, error) {
	best, _, err := b.tester.Fittest(ctx, b.e, b.subjects(condition))
	first := slices.IndexFunc(b.selected.Champions, func(c champion.Champion) bool { return c.Condition == condition })
	return b.selected.Champions[first+best], err
}

// replayChampion replays a condition's best champion: from each fixed start of its world or, without any, on its first epochs.
func (b *builder) replayChampion(c champion.Champion) (s championReplay, err error) {
	s.Champion = c
	if s.trial, err = b.shownTrial(c); err != nil {
		return s, err
	}
	starts, runs := shownStarts(s.trial), min(s.trial.Epochs, maxEpochs)
	if len(starts) > 0 {
		runs = min(len(starts), maxStarts)
	}
	for i := range runs {
		trial, epoch, title := s.trial, i, fmt.Sprint("Epoch ", i)
		if len(starts) > 0 {
			epoch, title = 0, fmt.Sprint("Start ", i)
			if trial, err = trial.From(i); err != nil {
				return s, err
			}
		}
		trace, err := trial.Epoch(epoch)
		if err != nil {
			return s, err
		}
		if len(trace.Cycles) > len(s.longest.Cycles) {
			s.longest = trace
		}
		film, err := drawing.Trial(trial, trace)
		if err != nil {
			return s, err
		}
		if trial.Controller == neural.Plastic && replay.Restarts(trial.WorldOf(trace)) {
			film = film.WithLearning(trial.Learning(trace))
		}
		s.scenes = append(s.scenes, Scene{name(b.e, c.Condition), title + ": fitness " + words.Round(trace.Fitness), film})
	}
	return s, nil
}

func (b *builder) behaviour(ctx context.Context, robots []int) error {
	b.section("Behaviour")
	if err := b.e.CheckModel(); err != nil {
		b.note("No robot is shown, since %v.", err)
		return nil
	}
	var all []championReplay
	for _, condition := range robots {
		best, err := b.fittest(ctx, condition)
		if err != nil {
			return err
		}
		s, err := b.replayChampion(best)
		if err != nil {
			return err
		}
		all = append(all, s)
	}
	b.text("Each condition is shown by the best of its replications' champions, on the measure of the comparison above. `brood replay %s` plays any other.", b.e.Name)
	b.players(all)
	for _, conditions := range b.byTask(robots) {
		elsewhere := func(s championReplay) bool { return !slices.Contains(conditions, s.Condition) }
		if err := b.paths(slices.DeleteFunc(slices.Clone(all), elsewhere)); err != nil {
			return err
		}
	}
	b.epochCharts(all)
	return nil
}

// players adds a player with the scenes of some champions.
func (b *builder) players(all []championReplay) {
	b.noteCutEpochs()
	if slices.ContainsFunc(all, func(s championReplay) bool { return s.trial.RobotCount() > 1 }) {
		b.text("A team's robots are coloured by caste: two get different colours if, at the epoch's end, they differ by more than any one robot did from itself. " +
			"The sensors, motors and weights that are shown are those of robot 0.")
	}
	b.add(block{Player: &player{slices.Concat(each(all, func(s championReplay) []Scene { return s.scenes })...), maxFrames}})
}

// paths draws a world, and the paths of the champions that evolved in it.
func (b *builder) paths(all []championReplay) error {
	for i := range all[0].trial.Worlds() {
		if err := b.AddPlan(all[0].trial.InEpoch(i)); err != nil {
			return err
		}
	}
	var rows []panelRow
	for _, s := range all {
		row := panelRow{Title: Champion(b.e, s.Champion), Narrow: true}
		for _, scene := range s.scenes {
			run, _, _ := strings.Cut(scene.Name, ":")
			row.Panels = append(row.Panels, b.panel("path "+scene.Group+" "+run, scene.Still(scene.Name, drawing.Narrow, scene.Ending)))
		}
		rows = append(rows, row)
	}
	from, original := "in the first epochs of their own trials", "Figure 6"
	if starts := len(shownStarts(all[0].trial)); starts > maxStarts {
		from, original = fmt.Sprintf("from the first %d of %d fixed starts", maxStarts, starts), "Figure 8"
	} else if starts > 0 {
		from, original = "from each fixed start", "Figure 8"
	}
	b.figureOfRows(fmt.Sprintf("The champions' paths in %s, %s. A path runs from the dot to the robot, whose line shows where it faces.%s",
		all[0].trial.TaskName(), from, b.credit(original)), rows)
	return nil
}

// epochCharts draws the longest epoch of each champion: its trials if its world has restarts, and its weights if they change.
func (b *builder) epochCharts(all []championReplay) {
	var lifetimes [][]figure.Figure
	var weights []*panel
	for _, s := range all {
		if title := name(b.e, s.Condition); replay.Restarts(s.trial.WorldOf(s.longest)) {
			lifetimes = append(lifetimes, LifetimeCharts(title, s.trial, s.longest))
		} else if s.trial.Controller == neural.Plastic {
			weights = append(weights, b.panel("weights "+title, weightChart(title, s.trial, s.longest)))
		}
	}
	if len(lifetimes) > 0 {
		b.section("Lifetimes")
		b.AddLifetimes(lifetimes)
	}
	if len(weights) > 0 {
		b.section("Plastic weights")
		b.figure("How the plastic champions' weights change over an epoch, the longest of those above. "+weightsCaption, weights...)
	}
}
