// Package replayfile turns the replay of a champion or a game into tables, pictures, animations and players.
package replayfile

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
)

// An Outcome is the score of a champion's replay.
type Outcome struct {
	Condition   string  `json:"condition"`
	Replication int     `json:"replication"`
	Generation  uint32  `json:"generation"`
	Cell        *uint32 `json:"cell,omitempty"`
	// OwnTrial says that the whole trial was the one on which it earned its recorded fitness.
	OwnTrial bool         `json:"own_trial"`
	Recorded float64      `json:"recorded"`
	Fitness  float64      `json:"fitness"`
	Epochs   *table.Table `json:"epochs"`
	*Meeting

	ofTeam bool
}

// A Meeting names the one opponent in the replay of a coevolved champion.
type Meeting struct {
	Condition   string `json:"opponent_condition"`
	Replication int    `json:"opponent_replication"`
	Generation  uint32 `json:"opponent_generation"`
	// AgainstAll is the fitness against all the opponents of the champion's own trial, if that was played too.
	AgainstAll *float64 `json:"against_all"`
}

// Play plays the epochs, hands each to visit, and fills in their scores.
func (o *Outcome) Play(p replay.Playback, visit func(epoch int, trace arena.Trace) error) (err error) {
	o.OwnTrial, o.Epochs, o.ofTeam = p.Unchanged(), table.New(), p.RobotCount() > 1
	o.Fitness, err = p.Play(func(epoch int, trace arena.Trace) error {
		start, lifetime := trace.Start, replay.NewLifetime(p.WorldOf(trace), trace)
		row := table.Row{
			Columns: []string{"epoch", "start_x", "start_y", "start_heading"},
			Cells:   []any{epoch, table.Fixed(start.X, 0), table.Fixed(start.Y, 0), table.Fixed(start.Heading, 0)},
		}
		row.Add("cycles", len(replay.Longest(trace).Cycles))
		row.Add("fitness", trace.Fitness)
		if slices.ContainsFunc(p.Worlds(), replay.Restarts) {
			row.Add("trials", len(lifetime.Choices))
		}
		if slices.ContainsFunc(p.Worlds(), replay.Reverses) {
			row.Add("choices", lifetime.String())
		}
		if len(p.Tasks) > 1 {
			row.Add("task", p.WorldOf(trace).Name)
		}
		for _, key := range slices.Sorted(maps.Keys(trace.Varied)) {
			row.Add(key, table.Fixed(trace.Varied[key], 3))
		}
		o.Epochs.Append(row)
		return visit(epoch, trace)
	})
	return err
}

// Print writes the score of each epoch, and of the whole trial.
func (o *Outcome) Print(w io.Writer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(o)
	}
	verdict := fmt.Sprintf("Fitness %v. On its own trial it scored %v.", o.Fitness, o.Recorded)
	if o.OwnTrial && o.Fitness == o.Recorded {
		verdict = fmt.Sprintf("Fitness %v, exactly as recorded.", o.Fitness)
	}
	if o.Meeting != nil {
		verdict = fmt.Sprintf("Fitness %v against this opponent.", o.Fitness)
	}
	if o.ofTeam {
		verdict += "\nThe fitness is the team's, and the cycles are those of the robot that stayed longest. The other columns are robot 0's."
	}
	if slices.Contains(o.Epochs.Columns, "choices") {
		verdict += "\nAmong the choices, H is a trial that took the high reward, a dot is any other, and | is a reversal."
	}
	_, err := fmt.Fprintf(w, "%s\n%s\n", o.Epochs, verdict)
	return err
}

// MaxEpochs returns how many epochs a file of this format shows.
func MaxEpochs(format string) int {
	if format == "gif" {
		return 1
	}
	return 12
}

// DrawEpochs returns a picture, an animation or a player of the first epochs of a playback.
func DrawEpochs(format, title string, p replay.Playback, traces []arena.Trace) ([]byte, error) {
	title += fmt.Sprint(", seed ", p.Seed)
	if len(p.Changes.Sets) > 0 {
		title += ", with " + strings.Join(p.Changes.Sets, " and ")
	}
	var scenes []report.Scene
	var lifetimes [][]figure.Figure
	for i, trace := range traces {
		name := fmt.Sprint("Epoch ", p.First+i)
		if p.Changes.Start != "" {
			name = "Start " + p.Changes.Start
		}
		film, err := drawing.Trial(p.Trial, trace)
		if err != nil {
			return nil, err
		}
		if p.Controller == neural.Plastic {
			film = film.WithLearning(p.Learning(trace))
		}
		if slices.ContainsFunc(p.Worlds(), replay.Restarts) {
			lifetimes = append(lifetimes, report.LifetimeCharts(name, p.Trial, trace))
		}
		scenes = append(scenes, report.Scene{Name: name + ": fitness " + words.Round(trace.Fitness), Film: film})
	}
	switch only := scenes[0]; {
	case format == "gif":
		return only.GIF(title)
	case format == "html":
		page := report.Player(title, scenes)
		for i := range p.Worlds() {
			if err := page.AddPlan(p.InEpoch(i)); err != nil {
				return nil, err
			}
		}
		if lifetimes != nil {
			page.AddLifetimes(lifetimes)
		}
		return page.HTML()
	case lifetimes != nil: // a row for each epoch: its paths, and then its charts
		var cells []figure.Figure
		for i, s := range scenes {
			cells = append(append(cells, s.Still(s.Name, figure.Column, s.Ending)), lifetimes[i]...)
		}
		return figure.Grid(title, 1+len(lifetimes[0]), cells).Encode(figure.Format(format))
	case len(scenes) == 1:
		return only.Still(title+". "+only.Name, figure.Column, only.Ending).Encode(figure.Format(format))
	}
	var stills []figure.Figure
	for _, s := range scenes {
		stills = append(stills, s.Still(s.Name, drawing.Narrow, s.Ending))
	}
	columns := 3
	if len(stills) == 4 || len(stills) > 9 {
		columns = 4
	}
	return figure.Grid(title, columns, stills).Encode(figure.Format(format))
}

// RobotColumns names what TabulateEpoch writes.
func RobotColumns(t replay.Trial) []string {
	neurons := t.Neurons()
	columns := slices.Concat([]string{"epoch", "cycle", "x", "y", "heading", "fitness", "touched"},
		t.Inputs(), []string{"motor_left", "motor_right"})
	if t.RobotCount() > 1 {
		columns = slices.Insert(columns, 1, "robot")
	}
	if t.World.Sensors.Signals > 0 {
		columns = append(columns, "signal")
	}
	for _, name := range variablesOf(t) {
		columns = append(columns, "variable_"+name)
	}
	for i := range most(t, arena.World.Discs) {
		columns = append(columns, fmt.Sprintf("object_%d_x", i), fmt.Sprintf("object_%d_y", i))
	}
	for i := range mostLamps(t) {
		columns = append(columns, "lamp_"+strconv.Itoa(i))
	}
	if slices.ContainsFunc(t.Worlds(), earnsOnce) {
		columns = append(columns, "earned_once", "restarted")
	}
	for from, to := range t.Network().Connections() {
		columns = append(columns, "w_"+neurons[from]+"_to_"+neurons[to])
	}
	return columns
}

// variablesOf names the variables of all the trial's worlds.
func variablesOf(t replay.Trial) (names []string) {
	for _, w := range t.Worlds() {
		for _, v := range w.Variables {
			if !slices.Contains(names, v.Name) {
				names = append(names, v.Name)
			}
		}
	}
	return names
}

// most returns the greatest length that a list has in the trial's worlds.
func most[T any](t replay.Trial, list func(arena.World) []T) (length int) {
	for _, w := range t.Worlds() {
		length = max(length, len(list(w)))
	}
	return length
}

func mostLamps(t replay.Trial) int {
	return most(t, func(w arena.World) []arena.Lamp { return w.Lamps })
}

func earnsOnce(w arena.World) bool {
	return slices.ContainsFunc(w.Zones, func(z arena.Zone) bool { return z.AtEnd || z.Finish || z.Restart || z.End })
}

// TabulateEpoch writes a row for each cycle of each robot's epoch: what it sensed and did, and where that left it.
func TabulateEpoch(out table.Writer, t replay.Trial, epoch int, trace arena.Trace) error {
	if trace.Team == nil {
		return tabulateRobot(out, t, trace, epoch)
	}
	genomes, err := t.Split(t.Genome)
	for robot := 0; robot < len(genomes) && err == nil; robot++ {
		t.Genome = genomes[robot]
		err = tabulateRobot(out, t, trace.Team[robot], epoch, robot)
	}
	return err
}

// tabulateRobot begins each row with the given cells. The trial's genome must be that of the one robot.
func tabulateRobot(out table.Writer, t replay.Trial, trace arena.Trace, first ...any) error {
	// A long trace of a large network does not hold the weights of every cycle, so the network is run again.
	network, err := neural.Develop(t.Network(), t.Genome)
	if err != nil {
		return err
	}
	network.Resume(trace.Weights)
	var row []any
	world, variables, objects := t.WorldOf(trace), variablesOf(t), most(t, arena.World.Discs)
	for cycle, c := range trace.Cycles {
		row = append(append(row[:0], first...), cycle, float32(c.Pose.X), float32(c.Pose.Y), float32(c.Pose.Heading), c.Fitness, c.Touched)
		for _, input := range c.Inputs {
			row = append(row, input)
		}
		row = append(row, c.Left, c.Right)
		if world.Sensors.Signals > 0 {
			row = append(row, c.Signal)
		}
		row = append(row, make([]any, len(variables))...) // empty for another task's
		for i, v := range world.Variables {
			row[len(row)-len(variables)+slices.Index(variables, v.Name)] = c.Variables[i]
		}
		for i := range objects {
			if i < len(c.Objects) && !c.Objects[i].Gone {
				row = append(row, float32(c.Objects[i].At[0]), float32(c.Objects[i].At[1]))
			} else {
				row = append(row, nil, nil)
			}
		}
		for i := range mostLamps(t) {
			row = append(row, c.Lit.Has(i))
		}
		if slices.ContainsFunc(t.Worlds(), earnsOnce) {
			row = append(row, c.Once, c.Restarted)
		}
		network.Step(c.Inputs)
		for _, weight := range network.Weights() {
			row = append(row, weight)
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	return nil
}
