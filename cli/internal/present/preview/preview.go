// Package preview describes an experiment or a world before it is run.
package preview

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/experiment"
)

// outline lists the settings that size a condition, and returns the work of one replication with its unit.
func outline(c *results.Condition) (row table.Row, work uint64, unit string) {
	row.Add("condition", c.Label)
	work, unit = uint64(c.Length()), c.RowName
	if c.Optimizer != nil {
		row.Add("optimizer", c.Optimizer.Name())
		row.Add("genome", genome(c.Space))
		var population any = c.Optimizer.Population
		if results.HasOwnOptimizer(c) {
			population = nil
		}
		row.Add("population", population)
	}
	if results.PlaysSoccer(c) {
		row.Add("opponent", c.Opponent())
	}
	row.Add(c.RowName+"s", c.Length())
	if c.Optimizer != nil {
		row.Add("initial", c.Initial)
		work, unit = work*uint64(c.Optimizer.GenerationSize()), "evaluation"
	}
	if results.PlaysSoccer(c) {
		row.Add("points", c.Points)
	}
	if results.HasStandings(c) {
		work, unit = work*uint64(c.Points), "point"
	}
	return row, work, unit
}

func genome(space evolve.Space) string {
	switch {
	case space.Names() != nil:
		return words.Count(space.Reals, "named gene")
	case space.Reals > 0:
		return words.Count(space.Reals, "real")
	}
	return words.Count(space.Bits, "bit")
}

// uncertainty says why the work may differ from its count.
func uncertainty(e *results.Experiment) (text string) {
	if e.Any(results.HasTarget) {
		text += "A replication that reaches the target ends sooner.\n"
	}
	if e.Any(func(c *results.Condition) bool {
		return c.Optimizer != nil && !results.HasOwnOptimizer(c) && c.Budget == 0 && c.Optimizer.MaxGenerationSize(c.Space) > c.Optimizer.GenerationSize()
	}) {
		text += "Each restart doubles the population, so it may take many more. To limit them, set evaluations.\n"
	}
	if e.Any(func(c *results.Condition) bool { return results.HasOwnOptimizer(c) && c.Budget == 0 }) {
		text += "That counts one evaluation for a generation of your own optimizer, which may have many more.\n"
	}
	return text
}

// Experiment says what running an experiment would compute.
func Experiment(w io.Writer, definition *experiment.Experiment, asJSON bool) error {
	e := results.New(definition)
	conditions, total, unit, evaluators := table.New(), uint64(0), "", e.Evaluators()
	for _, c := range e.Conditions {
		row, work, itsUnit := outline(c)
		conditions.Append(row)
		total, unit = total+uint64(e.Replications)*work, itsUnit
	}
	if asJSON {
		return json.NewEncoder(w).Encode(map[string]any{
			"name": e.Name, "kind": e.Kind(), "seed": e.Seed, "seed_text": strconv.FormatUint(e.Seed, 10), "replications": e.Replications,
			"conditions": conditions, unit + "s": total, "evaluators": evaluators, "parameters": parameters(e),
			"optimizers": e.Optimizers(),
		})
	}
	text := fmt.Sprintf("%s is a valid experiment: %s × %s, %s in all.\n%s\n%s", e.Name,
		words.Count(len(definition.Conditions), "condition"), words.Count(e.Replications, "replication"), words.Count(total, unit), uncertainty(e), conditions)
	if len(evaluators) > 0 {
		text += "\nIts workers need --evaluator " + strings.Join(evaluators, "=COMMAND --evaluator ") + "=COMMAND\n"
	}
	if optimizers := e.Optimizers(); len(optimizers) > 0 {
		text += "\nThe command that waits for it needs --optimizer " + strings.Join(optimizers, "=COMMAND --optimizer ") + "=COMMAND\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

// parameters lists the names of those that each evaluator is sent.
func parameters(e *results.Experiment) map[string][]string {
	names := map[string][]string{}
	for _, c := range e.Conditions {
		if p := c.Evaluator; p != nil {
			all := slices.AppendSeq(append([]string{}, names[p.Evaluator]...), maps.Keys(p.Parameters))
			slices.Sort(all)
			names[p.Evaluator] = slices.Compact(all)
		}
	}
	return names
}

// World says what a world holds, and which inputs it gives the network.
func World(w io.Writer, world arena.World, asJSON bool) error {
	inputs, objects, signals := world.Inputs(), len(world.Discs()), world.Sensors.Signals > 0
	if asJSON {
		return json.NewEncoder(w).Encode(map[string]any{
			"name": world.Name, "kind": "world", "cycles": world.Cycles, "collision": world.Collision, "inputs": inputs,
			"obstacles": len(world.Obstacles), "lamps": len(world.Lamps), "zones": len(world.Zones), "starts": len(world.Starts),
			"objects": objects, "variables": len(world.Variables), "signals": signals,
			"groups": append([]string{}, world.GroupNames()...),
		})
	}
	parts := []string{words.Count(len(world.Obstacles), "obstacle"), words.Count(len(world.Lamps), "lamp")}
	if objects > 0 {
		parts = append(parts, words.Count(objects, "object"))
	}
	if len(world.Variables) > 0 {
		parts = append(parts, words.Count(len(world.Variables), "variable"))
	}
	_, err := fmt.Fprintf(w, "%s is a valid world: %s, %s and %s.\nAn epoch has %s, with collision: %s.\nThe network has %s: %s.\n",
		words.Printable(world.Name), strings.Join(parts, ", "),
		words.Count(len(world.Zones), "zone"), words.Count(len(world.Starts), "start"),
		words.Count(world.Cycles, "cycle"), world.Collision, words.Count(len(inputs), "input"), strings.Join(inputs, ", "))
	if groups := world.GroupNames(); groups != nil && err == nil {
		_, err = fmt.Fprintf(w, "It needs an experiment whose groups include %s.\n", strings.Join(groups, " and "))
	}
	if signals && err == nil {
		_, err = fmt.Fprintln(w, "Beside the motors it has a third output, its signal, which only other robots sense.")
	}
	return err
}

// DrawWorld draws a world with the default robot.
func DrawWorld(world arena.World) (figure.Figure, error) {
	settings := arena.DefaultSettings()
	settings.World, settings.Groups = world, map[string]arena.Group{}
	for _, name := range world.GroupNames() {
		settings.Groups[name] = nil
	}
	return draw([]arena.Settings{settings})
}

// DrawWorlds draws each of an experiment's worlds once, with the robot of the first condition that uses it.
func DrawWorlds(e *experiment.Experiment) (figure.Figure, error) {
	const maxWorlds = 12
	var arenas []arena.Settings
	for _, c := range results.New(e).Conditions {
		if !results.HasRobots(c) {
			continue
		}
		for i := range c.Arena.Worlds() {
			if s := c.Arena.InEpoch(i); !slices.ContainsFunc(arenas, func(a arena.Settings) bool { return reflect.DeepEqual(a.World, s.World) }) {
				arenas = append(arenas, s)
			}
		}
		if len(arenas) > maxWorlds {
			return figure.Figure{}, usage.Errorf("%s has more than %d worlds: choose one with --set evolution.task=", e.Name, maxWorlds)
		}
	}
	if len(arenas) == 0 {
		return figure.Figure{}, usage.Errorf("%s has no world to draw: only evolution on a task has one", e.Name)
	}
	return draw(arenas)
}

func draw(arenas []arena.Settings) (_ figure.Figure, err error) {
	plans := make([]figure.Figure, len(arenas))
	for i, s := range arenas {
		if plans[i], err = drawing.World(s, 1.25*figure.Column); err != nil {
			return figure.Figure{}, err
		}
	}
	return figure.Grid("", 2, plans), nil
}
