package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/experiment"
)

func newFigure() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "figure NAME",
		Short: "Draw the curves of your choice for a paper, as SVG, PDF or PNG",
		Long: `Draw up to 24 conditions of an experiment in one chart, at the size that it will have in print.

  front              the trade-off between objectives (the default if there are any)
  progress           under coevolution, fresh scores against other replications (the default there)
  tournament         the grid of each generation's champion against each other's
  best, mean, worst  the fitness of each generation (best is the default for evolution)
  best_ever          the best fitness recorded so far
  fitness            the best of all replications, the mean and the worst of all
  reached            the share of the replications that have reached the target
  ` + strings.Join(experiment.SeriesNames(), ", ") + `, metrics.NAME
                     what the optimiser reports, and the champions' metrics
  share, entropy     a soccer team's share of the points (the default), and its social entropy
  teams              a census: score against entropy
  test.KEY           fresh scores against a setting that brood test --set has swept`,
		Example: `  brood figure static-vs-plastic -o best.pdf
  brood figure static-vs-plastic --series best --series mean --x-axis evaluations --size 170x60 -o both.svg
  brood figure static-vs-plastic --condition task=light-switching --label Fixed --label Learning --size 85x60 -o fig2.pdf
  brood test static-vs-plastic --set 'wall_brightness=[1,0.7,0.4]'
  brood figure static-vs-plastic --series test.wall_brightness`,
		Args: arguments("NAME"),
	}
	var o report.FigureOptions
	var labels []string
	at, flags, rule := clusterFlags(cmd), cmd.Flags(), ruleFlag(cmd)
	output := flags.StringP("output", "o", "", "the `file` to write, or - for standard output (default: NAME.pdf)")
	format := choiceFlag(cmd, "format", "", "what to write (default: by the file's ending)", pictureFormats...)
	conditionFlag(cmd, &labels)
	flags.StringArrayVar(&o.Series, "series", nil, "the `name` of what to draw; repeat it for panels side by side")
	flags.StringArrayVar(&o.Labels, "label", nil, "a condition's `name` in the legend; give one for each, in their order")
	flags.StringVar(&o.Legend, "legend", "", "the legend's `title`, or '' for none (default: the keys in which the conditions differ)")
	flags.StringVar(&o.Title, "title", "", "a `title` above the chart")
	flags.StringVar(&o.Size, "size", "", "the whole figure's `WIDTHxHEIGHT` in millimetres, as in 85x60 (default: 113 mm wide a panel)")
	xAxis := xAxisFlag(cmd)
	scale := choiceFlag(cmd, "scale", "", "the y axis (default: linear, unless the values span many powers of ten)", figure.Scales...)
	average := choiceFlag(cmd, "average", "", "how replications are summed up (default: mean, unless the values span many powers of ten)", report.Averages...)
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out, err := newDestination(cmd, cmp.Or(*output, args[0]+"."+cmp.Or(*format, "pdf")), *format, pictureFormats)
		if err != nil {
			return err
		}
		e, client, err := at.open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer client.Close()
		if o.Conditions, err = matchInOrder(e, labels); err != nil {
			return usage.Wrap(err)
		}
		o.XAxis, o.Scale, o.Average, o.Rule = *xAxis, *scale, *average, champion.Rule(*rule)
		o.NoLegendTitle = flags.Changed("legend") && o.Legend == ""
		drawn, caption, err := report.Figure(cmd.Context(), e, o)
		if err = out.draw(drawn, err); err == nil && out.path != "-" {
			cmd.PrintErrf("Figure: %s\n%s\n", out.path, caption)
		}
		return err
	}
	return cmd
}

// matchInOrder returns the conditions that each label matches, in the order of the labels.
func matchInOrder(e *results.Experiment, labels []string) (conditions []int, _ error) {
	if labels == nil {
		return e.Match()
	}
	for _, label := range labels {
		matches, err := e.Match(label)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, slices.DeleteFunc(matches, func(i int) bool { return slices.Contains(conditions, i) })...)
	}
	return conditions, nil
}
