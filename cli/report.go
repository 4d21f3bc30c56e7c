package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
)

func newReport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report NAME",
		Short: "Write an experiment's figures, statistics and replays as one HTML file",
		Long: `Write one HTML file, which needs no network, about a finished or a running experiment: the papers'
figures redrawn from it, the comparison of its conditions, players, and how to repeat it.

The page saves each figure as SVG, or prints it alone to PDF. --figures saves them all, as both.`,
		Example: `  brood report quick -o quick.html
  brood report static-vs-plastic --condition task=gradient-grey --figures paper/figures`,
		Args: arguments("NAME"),
	}
	var labels []string
	at, folder := clusterFlags(cmd), ""
	output := cmd.Flags().StringP("output", "o", "", "the `file` to write, or - for standard output (default: NAME.html)")
	conditionFlag(cmd, &labels)
	rule := ruleFlag(cmd)
	xAxis := xAxisFlag(cmd)
	measures := cmd.Flags().StringArray("measure", nil, "also compare and draw this `measure` of brood compare; may be repeated")
	completeMeasure(cmd)
	cmd.Flags().Var((*folderValue)(&folder), "figures", "also save every figure in this `folder`, as SVG and as PDF")
	completeFlag(cmd, "figures", completeFolders)
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(*output), ".")); {
		case slices.Contains([]string{"db", "yaml", "yml", "json", "csv", "join"}, ending):
			return usage.Errorf("a report is an HTML file, and %s is named like data that it would replace: end the name in .html", *output)
		case slices.Contains(pictureFormats, ending):
			return usage.Errorf("a report is an HTML file, which %s would not open as. For its figures as SVG and PDF, use --figures FOLDER", *output)
		}
		out := destination{path: cmp.Or(*output, args[0]+".html"), stdout: cmd.OutOrStdout()}
		if err := out.spare(); err != nil {
			return err
		}
		e, client, err := at.open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer client.Close()
		if *rule != "" && !e.Any(results.HasChampions) {
			return errNoChampions(e)
		}
		steps := progress.NewSteps(cmd.ErrOrStderr(), "Writing the report")
		defer steps.Stop()
		page, err := newPage(cmd.Context(), e, report.Options{
			XAxis: *xAxis, Measures: *measures, Rule: champion.Rule(*rule), Command: at.anywhere().command, Progress: steps.Begin,
		}, labels...)
		if err != nil {
			return err
		}
		if err := out.save(page.HTML()); err != nil {
			return err
		}
		if out.path != "-" {
			cmd.PrintErrln("Report:", out.path)
		}
		if folder == "" {
			return nil
		}
		saved, err := page.SaveFigures(folder)
		if err == nil {
			cmd.PrintErrf("Saved %s in %s.\n", words.Count(saved, "figure"), folder)
			if warning := page.FontWarning(); warning != "" {
				cmd.PrintErrln(warning)
			}
		}
		return err
	}
	return cmd
}

func xAxisFlag(cmd *cobra.Command) *string {
	return choiceFlag(cmd, "x-axis", "", "what curves are drawn against (default: evaluations, unless all generations cost the same)", report.XAxes...)
}

// newPage reports on the conditions that match any of the labels, or on all.
func newPage(ctx context.Context, e *results.Experiment, o report.Options, labels ...string) (_ *report.Page, err error) {
	if o.Conditions, err = e.Match(labels...); err != nil {
		return nil, usage.Wrap(err)
	}
	return interruptible(ctx, func() (*report.Page, error) { return report.New(ctx, e, o) })
}
