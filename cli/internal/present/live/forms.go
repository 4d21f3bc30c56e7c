package live

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
)

// A replayForm chooses a champion, an elite or a team.
type replayForm struct {
	Query      url.Values
	Conditions []*results.Condition
	// Step is "Generation", "Game" or, in a census, "Team".
	Step     string
	HasCells bool
}

func fillReplay(q request, b *body) error {
	b.Replay = &replayForm{
		Query: q.query, Conditions: q.e.At(q.matches),
		Step: words.Capital(q.e.Records().RowName), HasCells: q.e.Any(results.HasCells),
	}
	q.query.Set("of", cmp.Or(q.query.Get("of"), q.e.Conditions[q.shown[0]].Label))
	pick := report.Pick{Team: q.query.Get("team")}
	var faults [4]error
	pick.Condition, faults[0] = q.e.Find(q.query.Get("of"))
	pick.Replication, faults[1] = q.number("replication", "Replication", champion.All)
	pick.Step, faults[2] = q.number("step", b.Replay.Step, champion.Latest)
	pick.Cell, faults[3] = q.number("cell", "The cell", -1)
	if err := cmp.Or(faults[:]...); err != nil {
		return err
	}
	b.final = true
	return b.draw(report.Replay(q.Context(), q.e, pick))
}

// A figureForm has the choices of `brood figure`. Each control that the reader has changed is one parameter
// of the page's address, so the address always holds the whole form.
type figureForm struct {
	Query      url.Values
	Series     []box
	Conditions []conditionRow
	Menus      []menu
	Untitled   box
}

// A box can be ticked. Its parameter is "yes" or "no".
type box struct {
	Parameter, Text string
	Ticked          bool
}

// A conditionRow chooses a condition, and gives its name in the legend.
type conditionRow struct {
	box
	NameParameter string
	index         int
}

type menu struct {
	Name, Title string
	Options     []string
}

func (q request) box(parameter, text string, atFirst bool) box {
	if q.query.Has(parameter) {
		return box{parameter, text, q.query.Get(parameter) == "yes"}
	}
	return box{parameter, text, atFirst}
}

func newFigureForm(q request) (*figureForm, error) {
	offered, err := report.SeriesNames(q.Context(), q.e, q.shown)
	if err != nil {
		return nil, err
	}
	f := &figureForm{Query: q.query, Menus: []menu{{"scale", "Scale", figure.Scales}, {"average", "Average", report.Averages}}}
	f.Untitled = q.box("untitled", "Legend without a title", false)
	if q.e.Any(results.HasChampions) {
		f.Menus = append(f.Menus, menu{"x-axis", "Against", report.XAxes})
	}
	for i, name := range offered {
		f.Series = append(f.Series, q.box("series."+name, name, i == 0))
	}
	for _, i := range q.shown {
		// An extension may change a condition's place and its label, but not its hash.
		id := q.e.Status.GetConditions()[i].GetHash()[:10] + q.e.Conditions[i].Group
		f.Conditions = append(f.Conditions, conditionRow{q.box("show."+id, q.e.Conditions[i].ShownLabel(), true), "name." + id, i})
	}
	return f, nil
}

// draw draws what the form asks for.
func (f *figureForm) draw(q request) (_ figure.Figure, caption string, _ error) {
	chosen := map[string]string{}
	for _, m := range f.Menus {
		if value := q.query.Get(m.Name); slices.Contains(m.Options, value) { // as the menu shows it
			chosen[m.Name] = value
		}
	}
	o := report.FigureOptions{
		XAxis: chosen["x-axis"], Scale: chosen["scale"], Average: chosen["average"],
		Title: q.query.Get("title"), Legend: q.query.Get("legend"), Size: q.query.Get("size"),
		NoLegendTitle: f.Untitled.Ticked,
	}
	for _, series := range f.Series {
		if series.Ticked {
			o.Series = append(o.Series, series.Text)
		}
	}
	for _, c := range f.Conditions {
		if c.Ticked {
			o.Conditions, o.Labels = append(o.Conditions, c.index), append(o.Labels, q.query.Get(c.NameParameter))
		}
	}
	switch {
	case o.Series == nil:
		return figure.Figure{}, "", usage.Errorf("Tick at least one series.")
	case o.Conditions == nil:
		return figure.Figure{}, "", usage.Errorf("Tick at least one condition.")
	}
	return report.Figure(q.Context(), q.e, o)
}

func fillFigure(q request, b *body) (err error) {
	if b.Figure, err = newFigureForm(q); err != nil {
		return err
	}
	drawn, caption, err := b.Figure.draw(q)
	return b.draw(report.Preview(drawn, caption), err)
}
