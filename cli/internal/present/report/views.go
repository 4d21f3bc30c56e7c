package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/search"
	"github.com/brood/brood/pkg/soccer"
)

// NewView returns one view of up to [MaxConditions] conditions. The view Comparison takes any number, and draws the best.
// Of the options it reads Conditions and Command.
func NewView(ctx context.Context, e *results.Experiment, view View, o Options) (*Page, error) {
	b := &builder{Page: &Page{Command: o.Command}, view: view, rule: champion.DefaultRule(e, o.Conditions)}
	if err := b.read(ctx, e, o.Conditions); err != nil {
		return nil, err
	}
	if len(b.shown) == 0 {
		b.section("")
		b.text("There are no results yet.")
		return b.Page, nil
	}
	if err := b.addContents(ctx); err != nil {
		return nil, err
	}
	if e.Replications > maxReplications {
		b.section("")
		b.note("This draws on the first %d of %s.", maxReplications, words.Count(e.Replications, "replication"))
	}
	return b.Page, nil
}

// A Pick names what to replay in one condition.
type Pick struct {
	Condition int
	// Replication may be [champion.All], for the best one. Step is a generation, a game or [champion.Latest].
	Replication, Step int
	// Cell, unless it is negative, takes an elite of the archive.
	Cell int
	// Team, unless it is empty, has four policies that play in place of the best team.
	Team string
}

func (p Pick) choice(rule champion.Rule) champion.Choice {
	if p.Step != champion.Latest {
		rule = champion.Last
	}
	return champion.Choice{Conditions: []int{p.Condition}, Replication: p.Replication, Generation: p.Step, Rule: rule}
}

// Replay returns a page that plays a champion, an elite or a team. It runs no trials to choose one.
func Replay(ctx context.Context, e *results.Experiment, pick Pick) (_ *Page, err error) {
	if pick.Replication >= e.Replications {
		return nil, usage.Errorf("%s has no replication %d: it has %d, counted from 0", e.Name, pick.Replication, e.Replications)
	}
	b := &builder{Page: new(Page), e: e, shown: []int{pick.Condition}}
	if b.history, err = e.HistoryOf(ctx, b.shown); err != nil {
		return nil, err
	}
	b.section("")
	if e.Any(results.HasChampions) {
		return b.Page, b.pickedRobot(ctx, pick)
	}
	return b.Page, b.pickedTeam(pick)
}

func (b *builder) pickedRobot(ctx context.Context, pick Pick) (err error) {
	tester, choice := fresh.Tester{StoredOnly: true}, pick.choice(champion.DefaultRule(b.e, b.shown))
	if pick.Cell >= 0 {
		b.selected, err = fresh.SelectCell(ctx, b.e, choice, pick.Cell)
	} else if b.selected, err = tester.Select(ctx, b.e, b.history, choice); err == nil && len(b.selected.Subjects) == 0 {
		err = choice.Missing(b.e, b.history)
	}
	if err != nil {
		return err
	}
	best, _, err := tester.Fittest(ctx, b.e, b.selected.Subjects)
	if err != nil {
		return err
	}
	c := b.selected.Champions[best]
	seed := b.e.Conditions[c.Condition].Search.(search.Breeder).ChampionSeed(b.e.Replication(c.Replication), c.Generation)
	b.text("The %s of replication %d, from generation %d, was recorded with %s, on seed %d.",
		c.Role(b.e), c.Replication, c.GetGeneration(), c.Merits(b.e), seed)
	if results.HasSelectors(b.e.Conditions[c.Condition]) {
		scene, err := b.evolvedOpening(ctx, c)
		if err != nil {
			return err
		}
		b.evolvedPlayer([]Scene{scene})
		return b.listCells(ctx, c)
	}
	played, err := b.replayChampion(c)
	if err != nil {
		return err
	}
	b.players([]championReplay{played})
	if err := b.listCells(ctx, c); err != nil {
		return err
	}
	err = b.paths([]championReplay{played})
	b.epochCharts([]championReplay{played})
	return err
}

// listCells adds the filled cells of a champion's archive or front, for the reader to choose from.
func (b *builder) listCells(ctx context.Context, c champion.Champion) error {
	const maxListed = 1000
	of := b.e.Conditions[c.Condition]
	if !results.HasCells(of) {
		return nil
	}
	t, kept := table.New(slices.Concat([]string{"Cell", "Fitness"}, of.Optimizer.Descriptors())...), "archive"
	if results.HasFront(of) {
		t, kept = table.New(slices.Concat([]string{"Cell"}, of.Optimizer.ObjectiveNames())...), "front"
	}
	for row, err := range b.e.WithoutGenomes().RowsOf(ctx, of.CellTable(), c.Condition, c.Replication) {
		if err != nil {
			return err
		}
		cells := []any{row.GetCell().GetCell()}
		if !results.HasFront(of) {
			cells = append(cells, row.GetCell().GetIndividual().GetScore().GetFitness())
		}
		cells = append(cells, each(row.GetCell().GetDescriptors(), func(x float64) any { return x })...)
		if t.Add(cells[:len(t.Columns)]...); len(t.Rows) == maxListed {
			break
		}
	}
	b.fold(fmt.Sprintf("The filled cells of this replication's %s, up to %s", kept, words.Digits(maxListed)), tabulate(t))
	return nil
}

func (b *builder) pickedTeam(pick Pick) error {
	if err := b.e.CheckModel(); err != nil {
		return err
	}
	choice := pick.choice(champion.Last)
	sides, err := replay.Sides(b.history, choice)
	if err == nil && pick.Team != "" {
		typed := replay.Side{Condition: pick.Condition, Origin: "as typed"}
		typed.Team, err = soccer.ParseTeam(pick.Team)
		sides = []replay.Side{typed}
	}
	if err != nil || len(sides) == 0 {
		return cmp.Or(err, choice.Missing(b.e, b.history))
	}
	scene, _, err := b.opening(sides[0])
	b.games([]Scene{scene})
	return err
}
