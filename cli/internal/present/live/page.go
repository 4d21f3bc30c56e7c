package live

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/cli/internal/present/table"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const (
	// A page waits this long between updates. Without a coordinator each one opens the store, and little can change.
	liveWait, offlineWait = 700 * time.Millisecond, 1500 * time.Millisecond
	statusTimeout         = 10 * time.Second
	// versionHeader has the version of the body that the page holds.
	versionHeader = "Brood-Version"
)

// A page has the parts that an update sends.
type page struct {
	Title string
	Wait  time.Duration
	// Alarm says why the page stands still.
	Alarm string
	// Stale leaves all else as the reader has it.
	Stale      bool
	Overview   *overview
	Experiment *heading
	// Body is nil if the reader has its latest version.
	Body *body
}

// sendParts answers with the list of experiments, or with a view of one.
func (s *Server) sendParts(w http.ResponseWriter, r *http.Request) error {
	p, fill := &page{Title: experimentName(r), Wait: offlineWait}, s.experiment
	if p.Title == "" {
		p.Title, fill = "Experiments", s.overview
	}
	switch err := fill(p, r); {
	case status.Code(err) == codes.NotFound || status.Code(err) == codes.Aborted:
		p.Body = &body{Trouble: s.message(err), Gone: experimentName(r) != ""}
	case err != nil:
		p.Alarm, p.Stale = "This page is out of date: "+s.message(err), true
	}
	return sendHTML(w, "parts", p)
}

// follow sets the page's pace, and raises the alarm if experiments wait for a coordinator.
func (s *Server) follow(p *page, status *broodv1.GetStatusResponse) {
	running := func(e *broodv1.ExperimentStatus) bool { return e.GetState() == broodv1.State_STATE_RUNNING }
	if status.GetLive() {
		p.Wait = liveWait
	} else if slices.ContainsFunc(status.GetExperiments(), running) {
		p.Alarm = fmt.Sprintf("No coordinator is running. Nothing advances until you start `%s` and a worker, "+
			"or `brood run` with the experiment's file.", s.cluster.Command("coordinator"))
	}
}

// An overview has all the experiments and workers.
type overview struct {
	Live        bool
	Experiments []standing
	Warnings    []string
	Workers     *table.Cells
}

// A standing is an experiment's progress, and what holds it up.
type standing struct {
	*broodv1.ExperimentStatus
	Activity string
	Holdups  []string
}

func newStanding(e *broodv1.ExperimentStatus, live bool) standing {
	holdups := slices.Concat(e.GetWarnings(), progress.WhyIdle(e))
	if e.GetFailure() != "" {
		holdups = slices.Insert(holdups, 0, e.GetFailure())
	}
	return standing{e, progress.Activity(e, live), reworded(holdups)}
}

func (s *Server) overview(p *page, r *http.Request) error {
	status, err := askStatus(r.Context(), s.cluster.Client(), "")
	if err != nil {
		return err
	}
	s.follow(p, status)
	p.Overview, p.Body = &overview{Live: status.GetLive(), Warnings: reworded(status.GetWarnings())}, new(body)
	for _, e := range slices.Backward(status.GetExperiments()) { // the latest first
		p.Overview.Experiments = append(p.Overview.Experiments, newStanding(e, status.GetLive()))
	}
	if workers := progress.Workers(status, time.Now()); len(workers.Rows) > 0 {
		workers.Columns = append(workers.Columns, "resting_from")
		for i, w := range status.GetWorkers() {
			workers.Rows[i] = append(workers.Rows[i], strings.Join(w.GetResting(), " "))
		}
		p.Overview.Workers = report.Table(workers)
	}
	return nil
}
