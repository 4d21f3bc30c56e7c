package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/pkg/experiment"
)

func newExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export NAME",
		Short: "Print a table of an experiment as tidy data",
		Long: `Print a table of an experiment as tidy data, with numbers that read back exactly.

  generations  best, mean and worst fitness of each generation (the default for evolution)
  champions    each generation's best genome
  population   the genomes of the latest generation
  evaluations  every genome ever scored, if the experiment has "record: all"
  archive      the entries of the archive, under map-elites, cma-mae or novelty
  front        with objectives, the feasible individuals that no other dominates
  tests        champions' or teams' scores on fresh trials, from brood test
  archive_tests, front_tests
               the same for the entries of the archive, or the members of the front
  tournament   under coevolution, each replication's champions against one another, from brood test
  games        score, entropy and policies of each game (the default for soccer)
  teams        each team's score and entropy (the default for a census)`,
		Example: `  brood export quick --table generations > generations.csv
  brood export social-entropy --table games --format jsonl
  brood export quick --resolved > quick.yaml`,
		Args: arguments("NAME"),
	}
	at, asJSON := clusterFlags(cmd), cmd.Flags().Bool("json", false, "the same as --format jsonl")
	chosen := choiceFlag(cmd, "table", "", "the `table` to print", experiment.TableNames()...)
	format := choiceFlag(cmd, "format", "csv", "the form of the rows", "csv", "jsonl")
	resolved := cmd.Flags().Bool("resolved", false, "print the experiment file that gives this result, in place of a table")
	cmd.MarkFlagsMutuallyExclusive("resolved", "table")
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		e, client, err := at.open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer client.Close()
		if *resolved {
			return printYAML(cmd.OutOrStdout(), e.File(), *asJSON || *format == "jsonl")
		}
		name := cmp.Or(*chosen, e.Tables()[0])
		columns, rows, err := e.Table(cmd.Context(), name)
		if err != nil {
			return err
		}
		written, err := table.WriteAll(table.NewWriter(cmd.OutOrStdout(), columns, *asJSON || *format == "jsonl"), rows)
		switch {
		case err != nil:
			return err
		case (name == "tests" || name == "tournament") && written == 0:
			fmt.Fprintln(cmd.ErrOrStderr(), "There are no tests yet. Run:", at.command("test", e.Name))
		case name == e.Tables()[0] && e.Finished() && progress.WhyEmpty(e.Status) != nil:
			fmt.Fprintln(cmd.ErrOrStderr(), strings.Join(progress.WhyEmpty(e.Status), "\n"))
		case !e.Finished():
			fmt.Fprintf(cmd.ErrOrStderr(), "%s is unfinished: it had %s when this export began.\n", e.Name, progress.Done(e.Status))
		}
		return nil
	}
	return cmd
}
