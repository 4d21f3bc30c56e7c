package drawing

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg/draw"

	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/pkg/arena"
)

// Trial returns the film of one of a trial's epochs, with all the robots in its arena.
func Trial(t replay.Trial, trace arena.Trace) (Film, error) {
	castes, err := t.Castes(trace)
	if err != nil {
		return Film{}, err
	}
	all := t.Game().Settings
	stage, err := Arena(all.InEpoch(trace.Epoch))
	if err != nil {
		return Film{}, err
	}
	return Epoch(stage, all, trace).ByCaste(castes), nil
}

// Epoch returns the film of a trace on its world's stage. The meters are those of each group's first robot.
// A robot whose epoch ends before its team's stays in the picture, faint, where it left the arena.
func Epoch(stage *Stage, s arena.Settings, trace arena.Trace) Film {
	s = s.InEpoch(trace.Epoch)
	robots, longest, groups := trace.Robots(), replay.Longest(trace), groupsOf(s)
	f := Film{Stage: stage, step: s.CycleTime / 1000, Ending: len(longest.Cycles), legend: epochLegend(s.World, groups)}
	whole := frames(longest, f.Ending)
	for i, l := range s.World.Lamps {
		if !l.Hidden {
			f.lamps = append(f.lamps, lamp{l.At, series(whole, func(c arena.Cycle) bool { return c.Lit.Has(i) })})
		}
	}
	fitness := make([][]float64, len(groups))
	for i, robot := range robots {
		g, life := groups[robot.Group], frames(robot, f.Ending)
		if i == 0 || robots[i-1].Group != robot.Group {
			f.meters, fitness[robot.Group] = append(f.meters, meters(g, life)...), make([]float64, len(life))
		}
		b := g.robot(legsOf(s.World, robot))
		if b.trail = f.Ending; len(robot.Cycles) < f.Ending {
			b.gone = len(robot.Cycles) + 1
		}
		b.signal, b.variables = signalOf(g.World, life), variablesOf(life)
		var earned, once float32
		for frame, c := range life {
			b.track, b.headings = append(b.track, point{c.Pose.X, c.Pose.Y}), append(b.headings, c.Pose.Heading)
			earned, once = earned+c.Fitness, once+c.Once
			fitness[robot.Group][frame] += (float64(earned)/float64(s.Cycles) + float64(once)) / float64(g.RobotCount())
		}
		f.bodies = append(f.bodies, b)
	}
	f.bodies, f.grouped = append(f.bodies, objects(s.World, whole)...), len(groups) > 1
	f.status = func(frame int) string {
		var parts []string
		for i, g := range groups {
			parts = append(parts, fmt.Sprintf("%s %.3f", cmp.Or(g.name, "fitness"), fitness[i][frame]))
		}
		switch {
		case frame < len(longest.Cycles) || frame == s.Cycles:
		case s.World.Collision == arena.End && longest.Cycles[frame-1].Touched:
			parts = append(parts, "ended by a collision")
		default:
			parts = append(parts, "finished")
		}
		return strings.Join(parts, ", ")
	}
	if replay.Restarts(s.World) && len(robots) == 1 {
		return f.withTrials(replay.NewLifetime(s.World, trace))
	}
	return f
}

// frames returns a robot's cycles, with one at rest before them, and as many after them as an epoch of some length needs.
func frames(robot arena.Trace, length int) []arena.Cycle {
	atRest := arena.Cycle{Inputs: make([]float32, len(robot.Cycles[0].Inputs)), Left: 0.5, Right: 0.5, Pose: robot.Start}
	atRest.Lit, atRest.Variables, atRest.Objects = robot.Lit, robot.Variables, robot.Objects
	all := slices.Concat([]arena.Cycle{atRest}, robot.Cycles)
	atRest.Pose, atRest.Variables = all[len(all)-1].Pose, all[len(all)-1].Variables
	return append(all, slices.Repeat([]arena.Cycle{atRest}, length-len(robot.Cycles))...)
}

// series returns a value of each frame.
func series[T any](frames []arena.Cycle, of func(arena.Cycle) T) []T {
	values := make([]T, len(frames))
	for i, c := range frames {
		values[i] = of(c)
	}
	return values
}

func signalOf(w arena.World, frames []arena.Cycle) []float32 {
	if w.Sensors.Signals == 0 {
		return nil
	}
	return series(frames, func(c arena.Cycle) float32 { return c.Signal })
}

func variablesOf(frames []arena.Cycle) (all [][]float32) {
	for i := range frames[0].Variables {
		all = append(all, series(frames, func(c arena.Cycle) float32 { return c.Variables[i] }))
	}
	return all
}

func meters(s group, frames []arena.Cycle) (all []meter) {
	for i, name := range s.Inputs() {
		inputs := series(frames, func(c arena.Cycle) float32 { return c.Inputs[i] })
		all = append(all, meter{name: strings.ReplaceAll(name, "_", " "), values: inputs})
	}
	all = append(all,
		meter{"left motor", 0.5, series(frames, func(c arena.Cycle) float32 { return c.Left })},
		meter{"right motor", 0.5, series(frames, func(c arena.Cycle) float32 { return c.Right })})
	if signal := signalOf(s.World, frames); signal != nil {
		all = append(all, meter{name: "own signal", values: signal})
	}
	for i, values := range variablesOf(frames) {
		all = append(all, meter{name: s.World.Variables[i].Name, values: values})
	}
	for i := 0; i < len(all) && s.name != ""; i++ {
		all[i].name = s.name + ": " + all[i].name
	}
	return all
}

// epochLegend explains groups, objects, variables and signals. The first of the last two also sets a path's width.
func epochLegend(w arena.World, groups []group) (keys []figure.Key) {
	add := func(label string, colour color.NRGBA, marker draw.GlyphDrawer) {
		if len(keys) == 0 {
			label += ", and the path's width"
		}
		keys = append(keys, figure.Key{Label: label, Style: figure.Style{Colour: colour, Marker: marker}, Bare: true})
	}
	for i, v := range w.Variables {
		if len(w.Variables) == 1 {
			add(v.Name+": the bar", variableColour, draw.BoxGlyph{})
		} else {
			add(fmt.Sprintf("%s: bar %d", v.Name, i+1), variableColour, draw.BoxGlyph{})
		}
	}
	if slices.ContainsFunc(groups, func(g group) bool { return g.World.Sensors.Signals > 0 }) {
		add("signal: the halo", signalColour, draw.CircleGlyph{})
	}
	if len(w.Objects) > 0 {
		keys = append(keys, objectKey)
	}
	return append(groupKeys(groups), keys...)
}

var casteColours = []color.NRGBA{figure.Blue, figure.Vermilion, figure.Green, figure.Purple, figure.Orange, figure.Grey}

// ByCaste returns the film of a team with its robots numbered, and coloured by their castes. The castes past
// the last colour share it. The film of a lone robot, or of groups, stays as it is.
func (f Film) ByCaste(castes []int) Film {
	if len(castes) == 1 || f.grouped {
		return f
	}
	f.bodies, f.legend = slices.Clone(f.bodies), slices.Clone(f.legend)
	var seen []int
	for robot, caste := range castes {
		if !slices.Contains(seen, caste) {
			seen = append(seen, caste)
		}
		b, colour := &f.bodies[robot], casteColours[min(slices.Index(seen, caste), len(casteColours)-1)]
		b.fill, b.ink, b.trailColour, b.label, b.legs = colour, figure.White, colour, strconv.Itoa(robot), slices.Clone(b.legs)
		for i := range b.legs {
			b.legs[i].colour = colour
		}
	}
	for i, colour := range casteColours[:min(len(seen), len(casteColours))] {
		label := fmt.Sprintf("caste %c", 'A'+i)
		if i == len(casteColours)-1 && len(seen) > len(casteColours) {
			label = "other castes"
		}
		f.legend = append(f.legend, figure.Key{Label: label, Style: figure.Style{Colour: colour, Marker: draw.CircleGlyph{}}, Bare: true})
	}
	return f
}
