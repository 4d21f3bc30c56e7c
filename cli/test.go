package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/evaluation"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/cli/internal/present/trials"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/probe"
)

func newTest() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test NAME",
		Short: "Score champions or teams again on fresh trials, perhaps in a changed world",
		Long: `Score champions again on trials that evolution has not seen, since a generation's best is
inflated by luck. A trial is one evaluation, with all its epochs or repeats. For a soccer
experiment it is one game of a learned team, whose policies stay fixed.

With --set, each meets the same trials in its own world and in the changed one. A list of
values gives a row for each. The scores are kept as the table tests, which is no part of the digest.

The elites of a map-elites or cma-mae archive are scored too, which gives its corrected coverage and QD score.
So are the members of a front. With constraints, it gives the share of the trials that met them.

Under coevolution a champion meets the champions of other replications. The test also plays a
tournament among the champions of 10 generations, and says whether the last ones beat the first.

Trials run on the coordinator's workers if any can take them, and otherwise here. An external
evaluator runs here if --evaluator offers it.`,
		Example: `  brood test static-vs-plastic
  brood test static-vs-plastic --set 'wall_brightness=[1,0.7,0.4]' --condition task=light-switching
  brood test social-entropy --set 'sweep.opponent=[control, mm mm mm mm]'
  brood test walker --evaluator walker='python3 walker.py' --set parameters.friction=0.5`,
		Args: arguments("NAME"),
	}
	at, selected, options, asJSON := clusterFlags(cmd), selectionFlags(cmd), trialFlags(cmd), jsonFlag(cmd)
	selected.rule, selected.orLast = ruleFlag(cmd), true
	generation := indexOrLatest(&selected.generation)
	generation.words["all"] = champion.All
	cmd.Flags().Var(generation, "generation", `the champions of this generation, from 0, or of "all" (default: the latest)`)
	cmd.Flags().Var(generation, "game", "the same for the teams of a soccer experiment")
	cmd.MarkFlagsMutuallyExclusive("generation", "game")
	each := cmd.Flags().Bool("each", false, "print a row for each champion or team, and not for each condition")
	asRows := cmd.Flags().Bool("rows", false, "print this test's own rows of the table tests, as brood export would")
	archives := cmd.Flags().Bool("archive", true, "also score every elite of a grid, or member of a front, unless --generation is given")
	tournament := cmd.Flags().Bool("tournament", true, "under coevolution, also play the tournament, unless --generation or --set is given")
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		tester, err := options.tester(cmd)
		if err != nil {
			return err
		}
		e, client, err := at.open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer client.Close()
		tester.Probing.Warn(e.Name, probe.Marks(e.Status.GetWarnings())...)
		chosen, err := selected.subjects(cmd, e, tester)
		if err != nil {
			return err
		}
		tested, err := tester.Run(cmd.Context(), e, chosen, *options.sets)
		if err != nil {
			return err
		}
		choice, _ := selected.choice(e) // subjects has checked it
		if *tournament && selected.generation == champion.Latest && len(*options.sets) == 0 {
			draw, err := fresh.NewDraw(cmd.Context(), e, choice)
			if err != nil {
				return err
			}
			if tested.Tournaments, err = tester.Play(cmd.Context(), e, draw, true); err != nil {
				return err
			}
		}
		if *archives && selected.generation == champion.Latest {
			if tested.Archives, err = tester.RunArchives(cmd.Context(), e, choice, *options.sets); err != nil {
				return err
			}
		}
		if *asRows {
			return printTestRows(cmd.OutOrStdout(), e, tested, *asJSON)
		}
		tabulate := trials.Summary
		if *each {
			tabulate = trials.List
		}
		if err := tabulate(e, tested, *asJSON).Print(cmd.OutOrStdout(), *asJSON); err != nil {
			return err
		}
		if len(tested.Archives) > 0 && !*asJSON {
			fmt.Fprint(cmd.OutOrStdout(), "\n", trials.Archives(e, tested, *each))
		}
		if len(tested.Tournaments) > 0 && !*asJSON {
			fmt.Fprint(cmd.OutOrStdout(), "\n", trials.Progress(e, tested.Tournaments))
		}
		cmd.PrintErr("\n", trials.Explain(e, tested, *each))
		cmd.PrintErrln("For every score:", at.command("export", e.Name, "--table", "tests"))
		if len(tested.Tournaments) > 0 {
			cmd.PrintErrln("For the tournament's grid:", at.command("figure", e.Name, "--series", "tournament"))
		}
		for _, kept := range []string{"archive", "front"} {
			if len(tested.Archives) > 0 && e.Has(kept) == nil {
				cmd.PrintErrln("For those of the "+kept+"s:", at.command("export", e.Name, "--table", kept+"_tests"))
			}
		}
		return nil
	}
	return cmd
}

func printTestRows(w io.Writer, e *results.Experiment, tested fresh.Results, asJSON bool) error {
	columns, rows, err := e.TableOf("tests", tested.Rows())
	if err != nil {
		return err
	}
	_, err = table.WriteAll(table.NewWriter(w, columns, asJSON), rows)
	return err
}

// trialOptions are the flags of a command that runs fresh trials.
type trialOptions struct {
	workerOptions
	trials *int
	sets   *[]string
	accept *bool
}

// trialFlags adds --trials and --set to a worker's flags.
func trialFlags(cmd *cobra.Command) trialOptions {
	return trialOptions{
		workerOptions: workerFlags(cmd),
		accept:        acceptFlag(cmd),
		trials:        cmd.Flags().Int("trials", fresh.DefaultTrials, "fresh trials of each champion, or games of each team"),
		sets:          cmd.Flags().StringArray("set", nil, "change the world for the trials: `key=value`, as in wall_brightness=0.7; may be repeated"),
	}
}

func (o trialOptions) tester(cmd *cobra.Command) (fresh.Tester, error) {
	if *o.trials < 1 || *o.trials > fresh.MaxTrials {
		return fresh.Tester{}, usage.Errorf("--trials must lie between 1 and %s, not %d", words.Digits(fresh.MaxTrials), *o.trials)
	}
	tester, err := o.workerOptions.tester(cmd)
	tester.Probing.Accept = *o.accept
	if cmd.Flags().Changed("trials") {
		tester.Trials = *o.trials
	}
	return tester, err
}

// tester returns a tester that runs the default number of trials, here or on the cluster.
func (o workerOptions) tester(cmd *cobra.Command) (fresh.Tester, error) {
	config, err := o.config()
	return fresh.Tester{
		Local: evaluation.Local{Threads: config.Threads, Kernel: config.Kernel, Commands: config.Commands}, Workers: true,
		Probing: fresh.NewProbing(func(name, warning string) { cmd.PrintErrf("Warning: %s: %s\n", name, warning) }),
		BeforeExternal: func(condition string, trials int) {
			cmd.PrintErrf("Asking the evaluator for %s of %s.\n", words.Count(trials, "trial"), condition)
		},
	}, err
}
