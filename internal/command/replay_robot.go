package command

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/fresh"
	"github.com/brood/brood/internal/analysis/replay"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/present/drawing"
	"github.com/brood/brood/internal/present/figure"
	"github.com/brood/brood/internal/present/report"
	"github.com/brood/brood/internal/present/table"
	"github.com/brood/brood/pkg/arena"
)

// mostEpochsShown bounds a picture and a player. An animation has one.
const mostEpochsShown = 12

// A robotReplay is the outcome of a champion's replay.
type robotReplay struct {
	Condition   string `json:"condition"`
	Replication int    `json:"replication"`
	Generation  uint32 `json:"generation"`
	// OwnTrial says that the whole trial was the one on which it earned its recorded fitness.
	OwnTrial bool         `json:"own_trial"`
	Recorded float64      `json:"recorded"`
	Fitness  float64      `json:"fitness"`
	Epochs   *table.Table `json:"epochs"`
}

// A played epoch is one that a picture or an animation can show.
type played struct {
	epoch int
	arena.Trace
}

func (r *replayer) robot(e *results.Experiment) error {
	c, err := r.selected.best(r.cmd, e)
	if err != nil {
		return err
	}
	trial, err := r.trial(e, c)
	if err != nil {
		return usageError{err}
	}
	first, last := 0, trial.Epochs-1
	if r.epoch != champion.All || r.start != "" {
		first, last = max(0, r.epoch), max(0, r.epoch)
	}
	outcome := robotReplay{
		Condition: e.Conditions[c.Condition].Label, Replication: c.Replication, Generation: c.GetGeneration(), Recorded: c.GetBest(),
		OwnTrial: r.epoch == champion.All && r.start == "" && len(*r.sets) == 0 && !r.cmd.Flags().Changed("seed"),
		Epochs:   table.New("epoch", "start_x", "start_y", "start_heading", "cycles", "fitness"),
	}
	var shown []played
	play := func(out table.Writer) error {
		var scores []arena.Trace
		for epoch := first; epoch <= last; epoch++ {
			trace, err := trial.Epoch(epoch)
			if err != nil {
				return usageError{err}
			}
			if out != nil {
				if err := trial.Tabulate(out, epoch, trace); err != nil {
					return err
				}
			} else if r.out.format != "" && len(shown) < mostEpochsShown {
				shown = append(shown, played{epoch, trace})
			}
			start := trace.Start
			outcome.Epochs.Add(epoch, table.Fixed(start.X, 0), table.Fixed(start.Y, 0), table.Fixed(start.Heading, 0), len(trace.Cycles), trace.Fitness)
			scores = append(scores, arena.Trace{Fitness: trace.Fitness})
		}
		outcome.Fitness = arena.MeanFitness(scores)
		return nil
	}
	if r.out.isOneOf(tableFormats) {
		err = r.out.tabulate(trial.Columns(), play)
	} else if err = play(nil); err == nil && len(shown) > 0 {
		err = r.showEpochs(report.Champion(e, c), trial, shown, last-first+1)
	}
	if err != nil {
		return err
	}
	if err := r.printRobot(outcome); err != nil || !outcome.OwnTrial || outcome.Fitness == outcome.Recorded {
		return err
	}
	return fmt.Errorf("the champion does not score its recorded fitness, so this brood's model is not the one that ran %s", e.Name)
}

// trial returns the champion's own trial, as the flags change it.
func (r *replayer) trial(e *results.Experiment, c champion.Champion) (replay.Trial, error) {
	trial, err := replay.Own(e, c)
	if err != nil {
		return trial, err
	}
	changed, err := fresh.Vary(e.Conditions[c.Condition], *r.sets)
	if err != nil {
		return trial, err
	}
	trial.Settings = changed.Evolution.Arena.Resolve()
	if r.cmd.Flags().Changed("seed") {
		trial.Seed = r.seed
	}
	if r.epoch >= trial.Epochs {
		return trial, fmt.Errorf("there is no epoch %d: a trial has %d, counted from 0. For other starts and noise, use --seed", r.epoch, trial.Epochs)
	}
	if number, notNumber := strconv.ParseUint(r.start, 10, 31); notNumber == nil {
		if trial, err = trial.From(int(number)); err != nil {
			err = fmt.Errorf("%w. For a pose of your own, use --start=x,y,heading", err)
		}
	} else if r.start != "" {
		trial.Start, err = parsePose(r.start)
	}
	return trial, err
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

func (r *replayer) showEpochs(title string, trial replay.Trial, shown []played, epochs int) error {
	stage, err := drawing.Arena(trial.Settings)
	if err != nil {
		return err
	}
	if len(*r.sets) > 0 {
		title += ", with " + strings.Join(*r.sets, " and ")
	}
	if r.out.format == "gif" {
		shown = shown[:1]
	}
	if len(shown) < epochs {
		r.cmd.PrintErrf("The file shows %d of %d epochs. Choose another with --epoch.\n", len(shown), epochs)
	}
	var scenes []report.Scene
	for _, p := range shown {
		name := fmt.Sprint("Epoch ", p.epoch)
		if r.start != "" {
			name = "Start " + r.start
		}
		scenes = append(scenes, report.Scene{Name: name + ": fitness " + table.Round(p.Fitness), Film: drawing.Epoch(stage, trial.Settings, p.Trace)})
	}
	switch only := scenes[0]; {
	case r.out.format == "gif":
		return r.out.save(only.GIF(title))
	case r.out.format == "html":
		return r.out.save(report.Player(title, scenes).HTML())
	case len(scenes) == 1:
		return r.out.draw(only.Still(title+". "+only.Name, figure.Column, only.Ending))
	}
	var stills []figure.Figure
	for _, s := range scenes {
		stills = append(stills, s.Still(s.Name, drawing.Narrow, s.Ending))
	}
	columns := 3
	if len(stills) == 4 || len(stills) > 9 {
		columns = 4
	}
	return r.out.draw(figure.Grid(title, columns, stills))
}

func (r *replayer) printRobot(outcome robotReplay) error {
	if *r.asJSON {
		return json.NewEncoder(r.scoreOutput()).Encode(outcome)
	}
	verdict := fmt.Sprintf("Fitness %v. On its own trial it scored %v.", outcome.Fitness, outcome.Recorded)
	if outcome.OwnTrial && outcome.Fitness == outcome.Recorded {
		verdict = fmt.Sprintf("Fitness %v, exactly as recorded.", outcome.Fitness)
	}
	_, err := fmt.Fprintf(r.scoreOutput(), "%s\n%s\n", outcome.Epochs, verdict)
	return err
}
