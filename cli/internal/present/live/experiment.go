package live

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A request is about some conditions of an experiment.
type request struct {
	*http.Request
	e     *results.Experiment
	query url.Values
	// matches are the conditions that the parameter "condition" names. As many of them as a report has are shown,
	// beginning with the one that the parameter "from" counts to.
	matches, shown []int
	from           int
	command        func(args ...string) string
}

func (s *Server) newRequest(r *http.Request, e *results.Experiment) (q request, err error) {
	q = request{Request: r, e: e, query: r.URL.Query(), command: s.cluster.Command}
	if q.matches, err = e.Match(q.query.Get("condition")); err != nil {
		return q, usage.Errorf("no condition matches %q. Give parts of a label, such as %s", q.query.Get("condition"), e.Conditions[0].ShownLabel())
	}
	if viewName(r) == "comparison" { // It ranks them all, and draws the best.
		q.shown = q.matches
		return q, nil
	}
	from, _ := strconv.Atoi(q.query.Get("from")) // only links set it
	q.from = max(0, min(from, len(q.matches)-1))
	q.shown = q.matches[q.from:min(q.from+report.MaxConditions, len(q.matches))]
	return q, nil
}

// number reads a field that counts from 0, and may be left blank.
func (q request) number(name, title string, blank int) (int, error) {
	if q.query.Get(name) == "" {
		return blank, nil
	}
	n, err := strconv.ParseUint(q.query.Get(name), 10, 31)
	if err != nil {
		return 0, usage.Errorf("%s must be a whole number, counting from 0", title)
	}
	return int(n), nil
}

// link returns the address of a view of the same conditions.
func (q request) link(view string, from int) string {
	query := url.Values{"experiment": {q.e.Name}, "view": {view}}
	if label := q.query.Get("condition"); label != "" {
		query.Set("condition", label)
	}
	if from > 0 {
		query.Set("from", strconv.Itoa(from))
	}
	return "?" + query.Encode()
}

func viewName(r *http.Request) string { return cmp.Or(r.URL.Query().Get("view"), views[0].Name) }

// A view is one tab of an experiment's page.
type view struct {
	Name, Title string
	fill        func(request, *body) error
	// version changes whenever the view should be drawn again.
	version func(*results.Experiment) string
	// part is the report's view that it shows. It is offered only to an experiment that has something for that.
	part report.View
}

var views = []view{
	{"progress", "Progress", fillProgress, byRows, report.Curves},
	{"archive", "Archive", sections(report.Archives), byRows, report.Archives},
	{"front", "Front", sections(report.Fronts), byRows, report.Fronts},
	{"replay", "Replay", fillReplay, byRows, report.Replays},
	{"comparison", "Comparison", sections(report.Comparison), seldom, report.Comparison},
	{"figure", "Figure", fillFigure, figureVersion, report.Whole},
	{"downloads", "Downloads", fillDownloads, byRows, report.Whole},
}

func byRows(e *results.Experiment) string {
	return fmt.Sprintf("%s/%d/%d/%d", e.Status.GetId(), e.Status.GetReplaced(), e.Status.GetDone(), e.Status.GetTotal())
}

// seldom is the version of a view that runs trials, which would keep a core busy if it followed every row.
func seldom(e *results.Experiment) string {
	const interval = 30 // seconds
	if e.Status.GetState() != broodv1.State_STATE_RUNNING || e.Status.GetDone() == 0 {
		return byRows(e)
	}
	return fmt.Sprintf("%s/%d", e.Status.GetId(), time.Now().Unix()/interval)
}

// figureVersion spares a coevolution, whose first series plays a tournament.
func figureVersion(e *results.Experiment) string {
	if e.Any(results.Coevolves) {
		return seldom(e)
	}
	return byRows(e)
}

// A heading is the part of an experiment's page that every update sends.
type heading struct {
	standing
	Description string
	Live        bool
	Actions     []string
	// Changed says that it has failed because its evaluator has changed.
	Changed bool
	Limits  []limit
	Tabs    []link
	// Chooser is nil if there is only one condition.
	Chooser *chooser
}

type link struct {
	Text, Address string
	Current       bool
}

// A chooser narrows down the conditions, and turns their pages.
type chooser struct {
	Label, Example, Previous, Next string
	First, Last, Matches           int
}

// A body is what a view shows. It is sent only when its version changes.
type body struct {
	Version string
	Replay  *replayForm
	Figure  *figureForm
	Trouble string
	// Gone says that there is no such experiment.
	Gone  bool
	Drawn template.HTML
	// Conditions is their table, and Downloads has a row of buttons for each thing that can be saved.
	Conditions *table.Cells
	Downloads  []download
	// final keeps later rows from replacing it, as they must not while a replay plays.
	final bool
}

func (s *Server) experiment(p *page, r *http.Request) error {
	e, all, err := s.open(r)
	if err != nil {
		return err
	}
	s.follow(p, all)
	q, err := s.newRequest(r, e)
	p.Experiment = newHeading(q, all.GetLive())
	if e.Status.GetState() == broodv1.State_STATE_RUNNING { // nothing else waits for the cluster
		p.Experiment.Holdups = slices.Concat(p.Experiment.Holdups, reworded(all.GetWarnings()))
	}
	at := slices.IndexFunc(views, func(v view) bool { return v.Name == viewName(r) && v.part.Suits(e) })
	if at < 0 {
		p.Body = &body{Trouble: "This experiment has no such tab."}
		return nil
	}

	b := &body{Version: views[at].version(e)}
	if held := r.Header.Get(versionHeader); held == b.Version || held == e.Status.GetId() {
		return nil
	}
	if err == nil {
		err = views[at].fill(q, b)
	}
	switch {
	case status.Code(err) == codes.Unavailable:
		return err
	case err != nil: // Without a version it is tried again, so the trouble goes with its cause.
		b.Trouble, b.Version = s.message(err), ""
	case b.final:
		b.Version = e.Status.GetId()
	}
	p.Body = b
	return nil
}

func newHeading(q request, live bool) *heading {
	e, current := q.e, viewName(q.Request)
	h := &heading{
		standing: newStanding(e.Status, live), Description: e.Description, Live: live, Limits: limits(e),
		Actions: actions[e.Status.GetState()], Changed: strings.Contains(e.Status.GetFailure(), acceptFlag),
	}
	for _, v := range views {
		if v.part.Suits(e) {
			h.Tabs = append(h.Tabs, link{v.Title, q.link(v.Name, q.from), v.Name == current})
		}
	}
	if len(e.Conditions) > 1 && current != "downloads" && current != "replay" {
		h.Chooser = &chooser{Label: q.query.Get("condition"), Example: e.Conditions[0].ShownLabel(), First: q.from + 1, Last: q.from + len(q.shown), Matches: len(q.matches)}
		if q.from > 0 {
			h.Chooser.Previous = q.link(current, q.from-report.MaxConditions)
		}
		if h.Chooser.Last < len(q.matches) {
			h.Chooser.Next = q.link(current, h.Chooser.Last)
		}
	}
	return h
}

// draw shows a page of the report, unless making it failed.
func (b *body) draw(p *report.Page, err error) error {
	if err == nil {
		b.Drawn, err = p.Body()
	}
	return err
}

func sections(view report.View) func(request, *body) error {
	return func(q request, b *body) error {
		return b.draw(report.NewView(q.Context(), q.e, view, report.Options{Conditions: q.shown, Command: q.command}))
	}
}

func fillProgress(q request, b *body) error {
	shown := &broodv1.ExperimentStatus{Columns: q.e.Status.GetColumns(), Replications: q.e.Status.GetReplications()}
	for _, i := range q.shown {
		shown.Conditions = append(shown.Conditions, q.e.Status.GetConditions()[i])
	}
	b.Conditions = report.Table(progress.Conditions(shown))
	return sections(report.Curves)(q, b)
}
