package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/trials"
	"github.com/brood/brood/internal/usage"
)

const (
	gridCaption = "The tournament within each replication, after Cliff and Miller. A cell is the fitness of one " +
		"generation's champion against another generation's, and bright is good. Steady progress is bright below the " +
		"diagonal and dark above it. Stripes are strategies that come and go, which a mean over replications blurs."
)

// tournament shows whether coevolution made progress.
func (b *builder) tournament(ctx context.Context, conditions []int) error {
	if conditions = b.simulable(conditions); conditions == nil {
		return nil
	}
	b.section("Progress")
	b.text("Do the last champions beat the first, against the champions of other replications?")
	draw, err := fresh.NewDraw(ctx, b.e, champion.Final(conditions, champion.Last))
	if err != nil {
		return err
	}
	affordable, err := comparison.Affordable(ctx, b.e, fresh.Tester{}, draw.Fresh, "")
	if err == nil && affordable {
		affordable, err = comparison.Affordable(ctx, b.e, fresh.Tester{}.ForGrid(), draw.Grid, "")
	}
	if err != nil || !affordable {
		b.note("The tournament would take long, and is left to `brood test %s`. A later report then draws it.", b.e.Name)
		return err
	}
	played, err := fresh.Tester{}.Play(ctx, b.e, draw, false)
	if err != nil {
		return err
	}
	b.add(block{Table: Table(trials.Progress(b.e, played))})
	b.add(block{Aside: trials.ProgressMeaning})
	b.figure(b.progressCaption(), b.charts("progress", b.progressChart(), func(condition int) figure.Series {
		return progressOf(played, condition)
	})...)
	var rows []panelRow
	for _, t := range played {
		row := panelRow{Title: name(b.e, t.Condition)}
		for _, grid := range b.grids(t, played, true) {
			row.Panels = append(row.Panels, b.panel("tournament "+row.Title+" "+grid.Title, grid.Figure()))
		}
		rows = append(rows, row)
	}
	b.figureOfRows(gridCaption, rows)
	return nil
}

func (b *builder) progressCaption() string {
	const what = "The champions of sampled generations against those of other replications. "
	if b.e.Replications < stats.MinForInterval {
		return what + b.spread("Lines are means over replications, which are too few for an interval.")
	}
	return what + "Lines are means over replications, and bars are their 95% bootstrap intervals."
}

func (b *builder) progressChart() figure.Lines {
	return figure.Lines{X: "Generation", Y: "Fresh " + b.scoreName()}
}

// progressOf returns the mean fresh fitness of a condition's champions, with its interval.
func progressOf(played []fresh.Tournament, condition int) (s figure.Series) {
	at := slices.IndexFunc(played, func(t fresh.Tournament) bool { return t.Condition == condition })
	if at < 0 {
		return s
	}
	s.Lines = make([][]float64, 1)
	for g, generation := range played[at].Generations {
		mean, _ := stats.Bootstrap(played[at].Fresh[g])
		s.At, s.Lines[0] = append(s.At, float64(generation)), append(s.Lines[0], mean.Value)
		s.Low, s.High = append(s.Low, mean.Low), append(s.High, mean.High)
	}
	return s
}

// grids returns the mean grid of a tournament's replications and, if asked, that of the first by itself.
// Each side's grids share their colours with those of the others that were played.
func (b *builder) grids(t fresh.Tournament, played []fresh.Tournament, withFirst bool) []figure.Cells {
	c := b.e.Conditions[t.Condition]
	first := func(scores []float64) float64 { return scores[0] }
	var shared []float64
	for _, other := range played {
		if b.e.Conditions[other.Condition].Group == c.Group {
			if shared = append(shared, cellsOf(other, stats.Mean)...); withFirst {
				shared = append(shared, cellsOf(other, first)...)
			}
		}
	}
	last, n := float64(t.Generations[len(t.Generations)-1]), len(t.Generations)
	margin := max(1, last/float64(max(1, n-1))) / 2
	axis := func(label string) figure.CellAxis {
		return figure.CellAxis{Label: label, Cells: n, Range: [2]float64{-margin, last + margin}, Counts: true}
	}
	chart := figure.Cells{
		Title: "Mean over replications", Scale: capital(b.scoreName()), Values: cellsOf(t, stats.Mean), Shared: shared,
		X: axis("Generation"), Y: axis("Opponent's generation"), LowIsGood: c.Minimises(),
	}
	if !withFirst || len(t.Replications) == 1 {
		return []figure.Cells{chart}
	}
	alone := chart
	alone.Title, alone.Values = fmt.Sprint("Replication ", t.Replications[0]), cellsOf(t, first)
	return []figure.Cells{chart, alone}
}

// cellsOf returns a tournament's grid column by column, with one number for the replications' scores in each cell.
func cellsOf(t fresh.Tournament, summary func([]float64) float64) []float64 {
	return each(slices.Concat(t.Grid...), summary)
}

// tournamentSeries returns what a figure for a paper can show of the tournament. Each plays it, unless it is stored.
func tournamentSeries(ctx context.Context) []series {
	with := func(key string, draw func(*paperFigure, []fresh.Tournament) ([]figure.Figure, string, error)) series {
		return series{key, capital(key), func(f *paperFigure) ([]figure.Figure, string, error) {
			d, err := fresh.NewDraw(ctx, f.e, champion.Final(f.Conditions, champion.Last))
			if err != nil {
				return nil, "", err
			}
			played, err := fresh.Tester{}.Play(ctx, f.e, d, false)
			if err != nil {
				return nil, "", err
			}
			return draw(f, played)
		}}
	}
	return []series{with("progress", (*paperFigure).progressLines), with("tournament", (*paperFigure).meanGrids)}
}

func (f *paperFigure) progressLines(played []fresh.Tournament) ([]figure.Figure, string, error) {
	chart := f.progressChart()
	for i, t := range played {
		s := progressOf(played, t.Condition)
		s.Key = figure.Key{Label: f.names.entries[t.Condition], Style: figure.ManyStyles[i]}
		chart.Series = append(chart.Series, s)
	}
	return f.finish(chart, f.progressCaption())
}

func (f *paperFigure) meanGrids(played []fresh.Tournament) (panels []figure.Figure, _ string, _ error) {
	const maxGrids = 6
	if len(played) > maxGrids {
		return nil, "", usage.Errorf("a figure has up to %d grids, and %d conditions are chosen: choose fewer", maxGrids, len(played))
	}
	for _, t := range played {
		grid := f.grids(t, played, false)[0]
		grid.Title = nameInTask(f.e, t.Condition)
		if at := slices.Index(f.Conditions, t.Condition); at < len(f.Labels) && f.Labels[at] != "" {
			grid.Title = f.Labels[at]
		}
		if f.Title != "" && panels == nil {
			grid.Title = f.Title + ", " + grid.Title
		}
		panels = append(panels, grid.Figure())
	}
	if panels == nil {
		return f.finish(figure.Lines{}, "")
	}
	return panels, gridCaption, nil
}
