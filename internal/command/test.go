package command

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/comparison"
	"github.com/brood/brood/internal/analysis/fresh"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/analysis/stats"
	"github.com/brood/brood/internal/base/usage"
	"github.com/brood/brood/internal/base/words"
	"github.com/brood/brood/internal/present/summary"
	"github.com/brood/brood/internal/present/table"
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
	at, selected, trials, asJSON := clusterFlags(cmd), selectionFlags(cmd), trialFlags(cmd), jsonFlag(cmd)
	generation := indexOrLatest(&selected.generation)
	generation.words["all"] = champion.All
	cmd.Flags().Var(generation, "generation", `the champions of this generation, from 0, or of "all" (default: the latest)`)
	each := cmd.Flags().Bool("each", false, "print a row for each champion, and not for each condition")
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		tester, err := trials.tester(cmd)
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
		plain, changed, err := runTests(cmd, e, tester, champions, *trials.sets)
		if err != nil {
			return trialError(err)
		}
		rows := summariseTests(e, latestScores(plain), latestScores(changed), *asJSON)
		if *each {
			rows = listTests(e, plain, changed)
		}
		if err := rows.Print(cmd.OutOrStdout(), *asJSON); err != nil {
			return err
		}
		explainTests(cmd, slices.Concat(plain, changed), changed != nil, *each)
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
	tester := fresh.Tester{Threads: config.Threads, Kernel: config.Kernel, Commands: config.Commands, Workers: true}
	if cmd.Flags().Changed("trials") {
		tester.Trials = *o.trials
	}
	return tester, err
}

// trialError marks the errors that another call would avoid.
func trialError(err error) error {
	if errors.As(err, &fresh.SetError{}) || errors.As(err, &fresh.UnavailableError{}) || errors.As(err, &comparison.RequestError{}) {
		return usage.Wrap(err)
	}
	return err
}

// runTests scores and stores the champions as they are and, if there are overrides, under those too.
func runTests(cmd *cobra.Command, e *results.Experiment, tester fresh.Tester, champions []champion.Champion, sets []string) (plain, changed []fresh.Score, err error) {
	test := func(sets []string, store func(context.Context, *results.Experiment, []fresh.Score) error) ([]fresh.Score, error) {
		scores, err := tester.Test(cmd.Context(), e, champions, sets)
		if err != nil {
			return nil, err
		}
		return scores, store(cmd.Context(), e, scores)
	}
	if len(sets) == 0 {
		plain, err = test(nil, fresh.Store)
		return plain, nil, err
	}
	if changed, err = test(sets, fresh.Store); err != nil {
		return nil, nil, err
	}
	// A stored score will do only if it is of the very same trials.
	tester.Reuse, tester.Trials = true, int(changed[0].GetTrials())+changed[0].Failed
	if plain, err = test(nil, fresh.Supplement); err != nil {
		return nil, nil, fmt.Errorf("the scores under --set are stored, but not those to set beside them: %w", err)
	}
	return plain, changed, nil
}

// latestScores keeps the score of each replication's latest champion.
func latestScores(scores []fresh.Score) (latest []fresh.Score) {
	for i, s := range scores {
		if i+1 == len(scores) || scores[i+1].Champion.Condition != s.Champion.Condition || scores[i+1].Champion.Replication != s.Champion.Replication {
			latest = append(latest, s)
		}
	}
	return latest
}

func summariseTests(e *results.Experiment, plain, changed []fresh.Score, asJSON bool) *table.Table {
	rows := table.New()
	for _, s := range fresh.Summarise(plain, changed) {
		columns, cells := []string{"condition", "champions", "recorded"}, []any{e.Conditions[s.Condition].Label, s.Champions, s.Recorded}
		add := func(name string, estimate stats.Estimate, interval bool) {
			columns, cells = append(columns, name), append(cells, estimate.Value)
			if asJSON {
				columns, cells = append(columns, name+"_low", name+"_high"), append(cells, estimate.Low, estimate.High)
			} else if interval {
				columns, cells = append(columns, "95%_interval"), append(cells, summary.Interval(estimate))
			}
		}
		add("fresh", s.Fresh, changed == nil)
		if changed != nil {
			if !asJSON {
				s.Effect = s.ShownEffect()
			}
			add("changed", s.Changed, false)
			add("effect", s.Effect, true)
		}
		rows.Columns = columns
		rows.Add(cells...)
	}
	return rows
}

func listTests(e *results.Experiment, plain, changed []fresh.Score) *table.Table {
	rows := table.New("condition", "replication", "generation", "trials", "recorded", "fresh", "deviation")
	if changed != nil {
		rows.Columns = append(rows.Columns, "changed")
	}
	for i, s := range plain {
		cells := []any{e.Conditions[s.Champion.Condition].Label, s.Champion.Replication, s.Generation, s.Trials, s.Recorded, s.Fitness, s.Deviation}
		if changed != nil {
			cells = append(cells, changed[i].Fitness)
		}
		rows.Add(cells...)
	}
	return rows
}

func explainTests(cmd *cobra.Command, scores []fresh.Score, transfer, each bool) {
	trials, failed, changes := int(scores[0].GetTrials())+scores[0].Failed, 0, ""
	for _, s := range scores {
		if failed += s.Failed; s.GetChanges() != "" {
			changes = s.GetChanges()
		}
	}
	subject := "The mean fitness of the replications' champions"
	if each {
		subject = "Each champion's fitness"
	}
	cmd.PrintErrf("\n%s: as recorded in evolution, and on %s.\n", subject, words.Count(trials, "fresh trial"))
	switch {
	case changes != "":
		cmd.PrintErrf("Changed is on the same trials with %s.\n", words.Printable(changes))
	case transfer:
		cmd.PrintErrln("--set changed nothing: the conditions have those values already.")
	}
	if failed > 0 {
		cmd.PrintErrf("The means leave out %s that gave no fitness.\n", words.Count(failed, "trial"))
	}
}
