package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/experiment"
)

func newCompare() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare NAME...",
		Short: "Set conditions side by side, and test what differs",
		Long: `Rank the conditions of one or more experiments on each task, and say which wins. Then come the means
and medians with intervals, where each curve levels off, and a rank test of each pair.

  fresh      the champions' or teams' scores on fresh trials (the default for evolution)
  best       the best recorded fitness of the last generation
  best_ever  the best recorded fitness of the whole run
  mean       the mean fitness of the last generation
  share      a soccer team's share of the points in its last games
  entropy    the social entropy of its final policies (soccer gets both by default)

  evaluations_to_target  what it took to reach the target, allowing for replications that never did
  hypervolume            the volume that a front dominates (the default with objectives)
  hierarchic_entropy     the diversity of each champion team's robots; brood diversity gives its baselines
  ` + strings.Join(experiment.SeriesNames(), ", ") + `
                         the last value of a series that the optimiser reports
  metrics.NAME           a metric of the champions, on fresh trials if those can be run

Evolved soccer teams, learned ones and the best of a census can be set side by side, by their share of
the points in fresh games.

Fresh scores come from brood test where it has stored them. Others are computed, and not stored.

FOLDER/NAME is an experiment in another data folder, and FILE/NAME one behind another admin.join file.
--evaluator 2:walker=COMMAND offers a program for the second experiment alone.`,
		Example: `  brood compare static-vs-plastic
  brood compare static-vs-plastic low-mutation --condition task=gradient-grey,hidden=2
  brood compare optimizers --target 1e-3
  brood compare social-entropy --measure entropy --json`,
		Args: arguments("NAME..."),
	}
	at, trials, asJSON := clusterFlags(cmd), trialFlags(cmd), jsonFlag(cmd)
	measure := cmd.Flags().String("measure", "", "the `measure` to compare")
	completeMeasure(cmd)
	target := cmd.Flags().Float64("target", 0, "measure the evaluations to this `fitness`, in place of the experiment's target")
	evaluations := cmd.Flags().Uint64("evaluations", 0, "compare as if each replication had been given this `budget`")
	reference := cmd.Flags().StringArray("reference", nil, "measure hypervolume from this `corner`, as in speed=0,energy=50 (default: the experiment's, or one beyond all fronts)")
	allPairs := cmd.Flags().Bool("all-pairs", false, "also test pairs of conditions on different tasks")
	rule := ruleFlag(cmd)
	var labels []string
	last := champion.Latest
	conditionFlag(cmd, &labels)
	cmd.Flags().Var(indexOrLatest(&last), "generation", "compare as if the run had ended with this generation, from 0")
	cmd.Flags().Var(indexOrLatest(&last), "game", "the same for soccer")
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if math.IsNaN(*target) || math.IsInf(*target, 0) {
			return usage.Errorf("--target must be a finite number, not %v", *target)
		}
		tester, err := trials.tester(cmd)
		if err != nil {
			return err
		}
		var named []comparedSource
		for i, arg := range args {
			if slices.Index(args, arg) < i {
				return usage.Errorf("%s is named twice. To compare it with itself, run it again with --set name=again --set seed=2", arg)
			}
			named = append(named, findSource(at, arg, i+1, tester.Local.Commands))
			defer named[i].client.Close()
		}
		sources, err := comparedSources(cmd.Context(), named, labels)
		if err != nil {
			return err
		}
		options := comparison.Options{
			Measure: *measure, Length: last + 1, Evaluations: *evaluations, Target: ifGiven(cmd, "target", *target),
			AllPairs: *allPairs, Rule: champion.Rule(*rule), Tester: tester, Sets: *trials.sets,
		}
		if len(*reference) > 0 {
			if options.Reference, err = comparison.ParseReference(strings.Join(*reference, ",")); err != nil {
				return err
			}
		}
		comparisons, err := comparison.Experiments(cmd.Context(), sources, options)
		if err != nil {
			return err
		}
		if *asJSON {
			for _, c := range comparisons {
				if err := json.NewEncoder(cmd.OutOrStdout()).Encode(summary.ComparisonJSON(c)); err != nil {
					return err
				}
			}
			return nil
		}
		return printComparisons(cmd, sources, options, comparisons)
	}
	return cmd
}

// printComparisons writes them for people. Unless the user chose what to measure, the answer also covers what else
// the conditions strive for.
func printComparisons(cmd *cobra.Command, sources []comparison.Source, o comparison.Options, comparisons []comparison.Comparison) (err error) {
	all := comparisons
	chosen := []string{"measure", "target", "reference", "set", "trials", "champion", "generation", "game", "evaluations"}
	if !slices.ContainsFunc(chosen, cmd.Flags().Changed) && len(results.GroupBy(sources, comparison.Source.Kind)) == 1 {
		if all, err = comparison.Further(cmd.Context(), sources, o, comparisons, comparison.Aims(sources)); err != nil {
			return err
		}
	}
	out, aims := cmd.OutOrStdout(), all[len(comparisons):]
	if _, err := fmt.Fprint(out, summary.Comparisons(comparisons, aims, table.Width(out))); err != nil {
		return err
	}
	keys := slices.DeleteFunc(comparison.Aims(sources), func(key string) bool { return key == comparisons[0].Key })
	if len(keys) > 0 && o.Measure == "" && o.Target == nil {
		cmd.PrintErrf("\nAlso try --measure %s.\n", strings.Join(keys, " or "))
	}
	return nil
}

func completeMeasure(cmd *cobra.Command) {
	completeFlag(cmd, "measure", cobra.FixedCompletions(append(comparison.Keys(), experiment.SeriesNames()...), cobra.ShellCompDirectiveNoFileComp))
}

// A comparedSource is an argument of brood compare.
type comparedSource struct {
	arg, name string
	client    client
	commands  map[string]string
}

// findSource reads NAME, or PLACE/NAME, where PLACE is a data folder or an admin.join file. Of the evaluators, the
// argument gets those that have its position in front, as in 2:walker, in place of those without.
func findSource(at *cluster, arg string, position int, commands map[string]string) comparedSource {
	place, name := filepath.Split(arg)
	if place != "" {
		at = &cluster{data: filepath.Clean(place)}
		if info, err := os.Stat(at.data); err == nil && !info.IsDir() {
			at.join = at.data
		}
	}
	own := maps.Clone(commands)
	for offered, command := range commands {
		if evaluator, ok := strings.CutPrefix(offered, fmt.Sprint(position, ":")); ok {
			own[evaluator] = command
		}
	}
	return comparedSource{arg, name, at.connect(), own}
}

// label tells a source from the others, with as little of its path as that takes.
func (c comparedSource) label(all []comparedSource) string {
	withFolder := func(c comparedSource) string { return filepath.Join(filepath.Base(filepath.Dir(c.arg)), c.name) }
	for _, form := range []func(comparedSource) string{func(c comparedSource) string { return c.name }, withFolder} {
		if !slices.ContainsFunc(all, func(other comparedSource) bool { return other.arg != c.arg && form(other) == form(c) }) {
			return form(c)
		}
	}
	return c.arg
}

func comparedSources(ctx context.Context, named []comparedSource, labels []string) (sources []comparison.Source, err error) {
	conditions := 0
	for _, c := range named {
		s := comparison.Source{Label: c.label(named), Commands: c.commands}
		if s.Experiment, err = results.Open(ctx, c.client, c.name); err != nil {
			return nil, err
		}
		// An experiment without a sweep has no labels to match, so --condition never leaves it out.
		if len(named) > 1 && len(s.Conditions) == 1 {
			s.Chosen = []int{0}
		} else if s.Chosen, err = s.Match(labels...); err != nil {
			return nil, usage.Wrap(err)
		}
		if conditions += len(s.Chosen); conditions > comparison.MaxTested {
			return nil, usage.Errorf("these are more than the limit of %s: narrow them with --condition", words.Count(comparison.MaxTested, "condition"))
		}
		if s.History, err = s.HistoryOf(ctx, s.Chosen); err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	return sources, nil
}
