package command

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/comparison"
	"github.com/brood/brood/internal/analysis/fresh"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/base/usage"
	"github.com/brood/brood/internal/base/words"
	"github.com/brood/brood/internal/present/trials"
	"github.com/brood/brood/internal/work/evaluation"
)

func newTest() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test NAME",
		Short: "Score champions again on fresh trials, perhaps in a changed world",
		Long: `Score champions again on trials that evolution has not seen, since a generation's best is
inflated by luck. A trial is one evaluation, with all its epochs or repeats.

With --set, each champion meets the same trials in its own world and in the changed one.
The scores are kept as the table tests, which is no part of the digest.

An external evaluator runs here if --evaluator offers it, and else on the coordinator's workers.`,
		Example: `  brood test static-vs-plastic
  brood test static-vs-plastic --set wall_brightness=0.7 --condition task=light-switching
  brood test walker --evaluator walker='python3 walker.py' --set parameters.friction=0.5`,
		Args: arguments("NAME"),
	}
	at, selected, options, asJSON := clusterFlags(cmd), selectionFlags(cmd), trialFlags(cmd), jsonFlag(cmd)
	generation := indexOrLatest(&selected.generation)
	generation.words["all"] = champion.All
	cmd.Flags().Var(generation, "generation", `the champions of this generation, from 0, or of "all" (default: the latest)`)
	each := cmd.Flags().Bool("each", false, "print a row for each champion, and not for each condition")
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		tester, err := options.tester(cmd)
		if err != nil {
			return err
		}
		client := at.connect()
		defer client.Close()
		e, err := results.Open(cmd.Context(), client, args[0])
		if err != nil {
			return err
		}
		champions, err := selected.champions(cmd.Context(), e)
		if err != nil {
			return err
		}
		tested, err := tester.Run(cmd.Context(), e, champions, *options.sets)
		if err != nil {
			return err
		}
		rows := trials.Summary(e, tested, *asJSON)
		if *each {
			rows = trials.List(e, tested)
		}
		if err := rows.Print(cmd.OutOrStdout(), *asJSON); err != nil {
			return err
		}
		cmd.PrintErr("\n", trials.Explain(tested, *each))
		cmd.PrintErrln("For every score:", at.command("export", e.Name, "--table", "tests"))
		return nil
	}
	return cmd
}

// trialOptions are the flags of a command that runs fresh trials.
type trialOptions struct {
	workerOptions
	trials *int
	sets   *[]string
}

// trialFlags adds --trials and --set to a worker's flags.
func trialFlags(cmd *cobra.Command) trialOptions {
	return trialOptions{
		workerOptions: workerFlags(cmd),
		trials:        cmd.Flags().Int("trials", fresh.DefaultTrials, "fresh trials of each champion"),
		sets:          cmd.Flags().StringArray("set", nil, "change the world for the trials: `key=value`, as in wall_brightness=0.7; may be repeated"),
	}
}

func (o trialOptions) tester(cmd *cobra.Command) (fresh.Tester, error) {
	if *o.trials < 1 || *o.trials > fresh.MaxTrials {
		return fresh.Tester{}, usage.Errorf("--trials must lie between 1 and %s, not %d", words.Digits(fresh.MaxTrials), *o.trials)
	}
	config, err := o.config()
	tester := fresh.Tester{Local: evaluation.Local{Threads: config.Threads, Kernel: config.Kernel, Commands: config.Commands}, Workers: true}
	if cmd.Flags().Changed("trials") {
		tester.Trials = *o.trials
	}
	return tester, err
}

// trialError marks the errors that another call would avoid.
func trialError(err error) error {
	if errors.As(err, &comparison.RequestError{}) {
		return usage.Wrap(err)
	}
	return err
}
