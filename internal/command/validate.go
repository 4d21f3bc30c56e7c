package command

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/internal/present/drawing"
	"github.com/brood/brood/internal/present/figure"
	"github.com/brood/brood/internal/present/table"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/experiment"
)

func init() { register(groupKeep, newValidate) }

func newValidate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate SPEC",
		Short: "Check an experiment or a world, and say what would be run",
		Long: `Check an experiment or a world, and say what would be run. SPEC is a file or the name of a preset.

A bad file ends with exit status 2, and a message with the line, the key and the likely fix.`,
		Example: `  brood validate mine.yaml
  brood validate static-vs-plastic --set evolution.hidden=2 --resolved
  brood validate my-world.yaml --draw my-world.svg`,
		Args:              arguments("SPEC"),
		ValidArgsFunction: completeSpec,
	}
	sets, asJSON := setFlag(cmd), jsonFlag(cmd)
	resolved := cmd.Flags().Bool("resolved", false, "print the experiment as a file, with its defaults written out")
	picture := cmd.Flags().String("draw", "", "also draw the world, or an experiment's worlds, into this `file`: .svg, .png or .pdf")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out, err := newDestination(cmd, *picture, "", pictureFormats)
		if err != nil {
			return err
		}
		source, e, err := readSpec(args[0], *sets)
		if err == nil {
			if err := drawWorlds(out, e.Name, arenasOf(e)); err != nil {
				return err
			}
		}
		switch {
		case err == nil && *resolved:
			return printYAML(cmd.OutOrStdout(), e.File(), *asJSON)
		case err == nil:
			return printPlan(cmd.OutOrStdout(), e, *asJSON)
		case !experiment.IsWorld(source.Text):
			return err
		case len(*sets) > 0 || *resolved:
			return usagef("%s is a world, and --set and --resolved apply only to experiments", args[0])
		}
		world, err := arena.ParseWorld(args[0], source.Text)
		if err != nil {
			return usageError{err}
		}
		settings := arena.DefaultSettings()
		settings.World = world
		if err := drawWorlds(out, world.Name, []arena.Settings{settings}); err != nil {
			return err
		}
		return printWorld(cmd.OutOrStdout(), world, *asJSON)
	}
	return cmd
}

// mostWorldsDrawn bounds the picture of a sweep over worlds.
const mostWorldsDrawn = 12

// arenasOf returns the settings of the first condition in each of an experiment's worlds.
func arenasOf(e *experiment.Experiment) (arenas []arena.Settings) {
	for _, c := range e.Conditions {
		if c.Evolution == nil || c.Evolution.Arena == nil || len(arenas) > mostWorldsDrawn {
			continue
		}
		if s := *c.Evolution.Arena; !slices.ContainsFunc(arenas, func(a arena.Settings) bool { return reflect.DeepEqual(a.World, s.World) }) {
			arenas = append(arenas, s)
		}
	}
	return arenas
}

func drawWorlds(out destination, name string, arenas []arena.Settings) error {
	switch {
	case out.path == "":
		return nil
	case len(arenas) == 0:
		return usagef("%s has no world to draw: only evolution on a task has one", name)
	case len(arenas) > mostWorldsDrawn:
		return usagef("%s has more than %d worlds: choose one with --set evolution.task=", name, mostWorldsDrawn)
	}
	plans := make([]figure.Figure, len(arenas))
	for i, s := range arenas {
		var err error
		if plans[i], err = drawing.World(s, 1.25*figure.Column); err != nil {
			return err
		}
	}
	return out.draw(figure.Grid("", 2, plans))
}

// printPlan says what running an experiment would compute.
func printPlan(w io.Writer, e *experiment.Experiment, asJSON bool) error {
	conditions, total := conditionsTable(e)
	evaluators := map[string]bool{}
	for _, c := range e.Conditions {
		if c.Evolution != nil && c.Evolution.External != nil {
			evaluators[c.Evolution.External.Evaluator] = true
		}
	}
	needed := slices.AppendSeq([]string{}, maps.Keys(evaluators))
	slices.Sort(needed)
	unit := map[experiment.Kind]string{experiment.KindEvolution: "evaluation", experiment.KindSoccer: "game", experiment.KindCensus: "point"}[e.Kind()]
	if asJSON {
		return json.NewEncoder(w).Encode(map[string]any{
			"name": e.Name, "kind": e.Kind(), "seed": e.Seed, "replications": e.Replications,
			"conditions": conditions, unit + "s": total, "evaluators": needed,
		})
	}
	text := fmt.Sprintf("%s is a valid experiment: %s × %s, %s in all.\n\n%s", e.Name,
		table.Count(len(e.Conditions), "condition"), table.Count(e.Replications, "replication"), table.Count(total, unit), conditions)
	if len(needed) > 0 {
		text += "\nIts workers need --evaluator " + strings.Join(needed, "=COMMAND --evaluator ") + "=COMMAND\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

// conditionsTable also returns the evaluations, games or points of the whole experiment.
func conditionsTable(e *experiment.Experiment) (conditions *table.Table, total uint64) {
	conditions = table.New(map[experiment.Kind][]string{
		experiment.KindEvolution: {"condition", "optimizer", "genome", "population", "generations", "initial"},
		experiment.KindSoccer:    {"condition", "opponent", "games", "points"},
		experiment.KindCensus:    {"condition", "opponent", "teams", "points"},
	}[e.Kind()]...)
	for _, c := range e.Conditions {
		perRow := 1
		switch c.Kind() {
		case experiment.KindEvolution:
			genome := table.Count(c.Evolution.Space().Bits, "bit")
			if reals := c.Evolution.Space().Reals; reals > 0 {
				genome = table.Count(reals, "real")
			}
			perRow = c.Evolution.Optimizer.Population
			conditions.Add(c.Label, c.Evolution.Optimizer.Optimizer, genome, perRow, c.Length(), len(c.Evolution.Initial))
		case experiment.KindSoccer:
			conditions.Add(c.Label, c.Soccer.Opponent.String(), c.Length(), c.Soccer.Points)
		case experiment.KindCensus:
			perRow = c.Census.Points
			conditions.Add(c.Label, c.Census.Opponent.String(), c.Length(), perRow)
		}
		total += uint64(e.Replications) * uint64(c.Length()) * uint64(perRow)
	}
	return conditions, total
}

func printWorld(w io.Writer, world arena.World, asJSON bool) error {
	inputs := world.Sensors.Names()
	if asJSON {
		return json.NewEncoder(w).Encode(map[string]any{
			"name": world.Name, "kind": "world", "cycles": world.Cycles, "collision": world.Collision, "inputs": inputs,
			"obstacles": len(world.Obstacles), "lamps": len(world.Lamps), "zones": len(world.Zones), "starts": len(world.Starts),
		})
	}
	_, err := fmt.Fprintf(w, "%s is a valid world: %s, %s, %s and %s.\nAn epoch has %s, with collision: %s.\nThe network has %s: %s.\n",
		table.Printable(world.Name), table.Count(len(world.Obstacles), "obstacle"), table.Count(len(world.Lamps), "lamp"),
		table.Count(len(world.Zones), "zone"), table.Count(len(world.Starts), "start"),
		table.Count(world.Cycles, "cycle"), world.Collision, table.Count(len(inputs), "input"), strings.Join(inputs, ", "))
	return err
}
