package live

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/cli/internal/analysis/results/resultstest"
	"github.com/brood/brood/pkg/probe"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A visit is a reader at the page of the experiment a.
type visit struct {
	*testing.T
	*resultstest.Store
	server *Server
	// sets and accepted are those of the last submission, and down makes the coordinator unreachable.
	sets           []string
	accepted, down bool
}

func newVisit(t *testing.T, keys string) *visit {
	return visitFile(t, "{name: a, replications: 1, evolution: {evaluator: e, genome: {bits: 8}, generations: 3}, "+keys+"}")
}

func visitFile(t *testing.T, file string) *visit {
	v := &visit{T: t, Store: resultstest.New(t, file)}
	v.server = New(Cluster{
		Client:  func() broodv1.ControlServiceClient { return v },
		Command: func(args ...string) string { return "brood " + strings.Join(args, " ") },
		Message: error.Error,
	})
	return v
}

func (v *visit) Submit(_ context.Context, r *broodv1.SubmitRequest, _ ...grpc.CallOption) (*broodv1.SubmitResponse, error) {
	v.sets, v.accepted = r.GetSets(), r.GetAcceptEvaluator()
	return new(broodv1.SubmitResponse), nil
}

func (v *visit) Resume(_ context.Context, r *broodv1.ResumeRequest, _ ...grpc.CallOption) (*broodv1.ResumeResponse, error) {
	v.accepted = r.GetAcceptEvaluator()
	return new(broodv1.ResumeResponse), nil
}

func (v *visit) GetStatus(ctx context.Context, r *broodv1.GetStatusRequest, _ ...grpc.CallOption) (*broodv1.GetStatusResponse, error) {
	if v.down {
		return nil, status.Error(codes.Unavailable, "gone away")
	}
	answer, err := v.Store.GetStatus(ctx, r)
	answer.Live, answer.Warnings = true, []string{"No worker."}
	return answer, err
}

// ask posts some parameters, both as the query and as the form, with the token and with headers as names and values in turn.
// The answer must have the status and match the pattern.
func (v *visit) ask(request string, want int, pattern string, headers ...string) string {
	v.Helper()
	form := strings.NewReader(request + "&" + tokenField + "=" + v.server.Token())
	r := httptest.NewRequestWithContext(v.Context(), http.MethodPost, "/?experiment=a&"+request, form)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	w := httptest.NewRecorder()
	v.server.ServeHTTP(w, r)
	if w.Code != want || !regexp.MustCompile(pattern).Match(w.Body.Bytes()) {
		v.Errorf("%s: status %d, want %d and %q in:\n%.4000s", request, w.Code, want, pattern, w.Body)
	}
	return w.Body.String()
}

func TestOnlyThePageItselfGetsIn(t *testing.T) {
	const extend = "action=extend&replications=2"
	v := newVisit(t, "description: secret")
	for _, request := range []string{"view=progress", "file=generations.csv", extend} {
		v.ask(request+"&"+tokenField+"=", http.StatusForbidden, "Open the whole address")
		v.ask(request+"&"+tokenField+"=WRONG", http.StatusForbidden, "Open the whole address")
		v.ask(request, http.StatusForbidden, "only the page itself", "Sec-Fetch-Site", "cross-site")
		v.ask(request, http.StatusForbidden, "only the page itself", "Sec-Fetch-Site", "same-site")
	}
	// A token in the address does not count, so nobody comes to put it there.
	for method, want := range map[string]int{"GET": http.StatusOK, "POST": http.StatusForbidden, "OPTIONS": http.StatusForbidden} {
		w, token := httptest.NewRecorder(), v.server.Token()
		address := "/" + token + "/?experiment=a&file=experiment.yaml&" + tokenField + "=" + token
		v.server.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, address, nil))
		if w.Code != want || regexp.MustCompile("secret|"+token).Match(w.Body.Bytes()) || w.Header().Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s without the form: status %d, %v, and %.200s", method, w.Code, w.Header(), w.Body)
		}
		policy := w.Header().Get("Content-Security-Policy")
		if !regexp.MustCompile(`^default-src 'none';.* frame-ancestors 'none'(; script-src 'nonce-\w{26}')?$`).MatchString(policy) {
			t.Errorf("%s has the policy %s", method, policy)
		}
	}
	if v.sets != nil {
		t.Errorf("another site set %v", v.sets)
	}
}

func TestAnUpdateHasABodyOnlyAfterNewRows(t *testing.T) {
	v := newVisit(t, "")
	held := regexp.MustCompile(`data-version="(.+?)"`).FindStringSubmatch(v.ask("", http.StatusOK, "no results yet"))[1]
	v.ask("", http.StatusOK, `<div id="chooser"></div>\s*</body>`, versionHeader, held)
	v.Evolve(0, 0, 1)
	v.ask("", http.StatusOK, `(?s)<main id="view".*>Fitness<`, versionHeader, held)

	v.down = true
	v.ask("", http.StatusOK, `gone away</p>\s*</body>`, versionHeader, held)
}

func TestTabsButtonsAndHoldupsSuitTheExperiment(t *testing.T) {
	v := newVisit(t, "")
	for state, want := range map[broodv1.State]string{
		broodv1.State_STATE_RUNNING: "pause cancel No worker.", broodv1.State_STATE_PAUSED: "resume cancel", broodv1.State_STATE_FINISHED: "",
	} {
		v.Status.State = state
		page := v.ask("view=downloads", http.StatusOK, `>Progress</a><a[^>]*>Comparison</a><a[^>]*>Figure</a><a[^>]*"page">Downloads<`)
		if got := strings.Join(regexp.MustCompile(`No worker\.|pause\b|resume|cancel`).FindAllString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, " "), -1), " "); got != want {
			t.Errorf("%v: %q, want %q", state, got, want)
		}
	}
	v.Evolve(0, 0, 1)
	for _, tab := range []string{"other", "replay", "front"} {
		v.ask("view="+tab, http.StatusOK, "no such tab")
	}
}

func TestAChangedEvaluatorIsAcceptedWithATick(t *testing.T) {
	v := newVisit(t, "")
	v.ask("action=review&replications=2", http.StatusOK, `name="accept"`)
	if v.ask("action=extend&replications=2&accept=on", http.StatusNoContent, ""); !v.accepted {
		t.Error("the extension does not accept it")
	}
	v.Status.State = broodv1.State_STATE_FAILED
	v.Status.Failure = probe.Mismatch{}.Changed("e", "on every worker", "start a new experiment with --set name=NEW")
	v.Status.Warnings = []string{probe.AcceptedMark("e")}
	page := v.ask("", http.StatusOK, `(?s)name="accept"> Accept a changed evaluator.*under another name.*tick “Accept a changed evaluator”`)
	if strings.Contains(page, "--") {
		t.Errorf("a message names a flag:\n%s", page)
	}
	for form, want := range map[string]bool{"": false, "&accept=on": true} {
		if v.ask("action=resume"+form, http.StatusNoContent, ""); v.accepted != want {
			t.Errorf("resume%s accepts it: %v", form, v.accepted)
		}
	}
}

func TestConditionsComeInPages(t *testing.T) {
	v := newVisit(t, "sweep: {parameters.x: [1, 2, 3, 4, 5, 6], parameters.y: [1, 2, 3, 4, 5]}")
	v.ask("", http.StatusOK, `1 to 24 of 30 <a href="\?experiment=a&amp;from=24&amp;view=progress">Next</a></p>`)
	v.ask("from=24", http.StatusOK, `25 to 30 of 30 <a href="\?experiment=a&amp;view=progress">Previous</a></p>`)
	v.ask("from=99", http.StatusOK, `30 to 30 of 30`)
	v.ask("from=-1", http.StatusOK, "1 to 24 of 30")
	v.ask("condition=none", http.StatusOK, "no condition matches")
	if page := v.ask("condition=parameters.y=2", http.StatusOK, ""); strings.Count(page, "<tr><t") != 1+6 {
		t.Errorf("want six conditions in:\n%s", page)
	}
}

func TestExtendSubmitsOnlyWhatWasRaised(t *testing.T) {
	v := newVisit(t, "")
	v.ask("action=extend&evolution.generations=2", http.StatusBadRequest, "^Generations must .* at least 3")
	v.ask("action=extend&evolution.generations=many", http.StatusBadRequest, "a whole number")
	v.ask("action=extend&evolution.generations=3", http.StatusNoContent, "") // as the second of two clicks
	v.ask("action=review&evolution.generations=5", http.StatusOK, "Generations from 3 to 5")
	if v.sets != nil {
		t.Errorf("it set %v", v.sets)
	}
	v.ask("action=extend&evolution.generations=5&replications=1&seed=9", http.StatusNoContent, "")
	if !slices.Equal(v.sets, []string{"evolution.generations=5"}) {
		t.Errorf("it set %v", v.sets)
	}
}

func TestAReviewGivesTheNewTotalOrSaysWhyThereIsNone(t *testing.T) {
	// Each experiment has finished one replication of three generations, of ten evaluations each.
	for _, c := range []struct{ limits, form, want string }{
		{"generations: 3", "replications=1", "raise one of these numbers"},
		{"generations: 3", "replications=2&evolution.generations=5000",
			`(?s)Replications from 1 to 2, and Generations from 3 to 5,000.*from 3 to <b>10,000 generations<`},
		{"generations: 3", "replications=99999", ">Replications: must be from 1 to"},
		{"generations: 3", "evolution.generations=99999999", ">Generations: must be from 1 to"},
		{"generations: 3, evaluations: 40", "evolution.generations=4", "<b>4 generations<"},
		{"generations: 3, evaluations: 40", "evolution.generations=9", "only 4 generations. For 9, raise Evaluations to 90."},
		{"generations: 3, evaluations: 40", "evolution.generations=9&evolution.evaluations=90", "<b>9 generations<"},
		{"generations: 3, evaluations: 40", "evolution.evaluations=90", "would still end at its 3 Generations"},
		{"evaluations: 30", "evolution.evaluations=90", "<b>9 generations<"},
		{"generations: 3, target: 7", "evolution.generations=9", "would still end at the target"},
		{"generations: 3, target: 7", "evolution.generations=9&replications=2", "<b>at most 12 generations<"},
		{"generations: 3, target: 8", "evolution.generations=9", "<b>at most 9 generations<"},
	} {
		v := visitFile(t, "{name: a, replications: 1, evolution: {evaluator: e, genome: {bits: 8}, population: 10, "+c.limits+"}}")
		v.Evolve(0, 0, 5, 6, 7)
		v.Status.Total, v.Status.RowName, v.Status.MayEndEarly = 3, "generation", strings.Contains(c.limits, "target")
		v.ask("action=review&"+c.form, http.StatusOK, c.want)
	}
	v := newVisit(t, "sweep: [{parameters.x: [1], evaluations: [400]}, {parameters.x: [2], evaluations: [500]}]")
	v.ask("action=review&evolution.generations=99", http.StatusOK, "budgets differ, so raise them in the experiment")
}

func TestTheLegendsTitleCanBeChangedOrLeftOut(t *testing.T) {
	v := newVisit(t, "sweep: {parameters.x: [1, 2]}")
	v.Evolve(0, 0, 1, 2)
	v.Evolve(1, 0, 2, 3)
	v.ask("file=figure.svg&legend=Mine", http.StatusOK, ">Mine:<")
	if drawn := v.ask("file=figure.svg&untitled=yes", http.StatusOK, ">Best fitness<"); strings.Contains(drawn, ":<") {
		t.Errorf("the legend has a title:\n%s", drawn)
	}
}

func TestDownloads(t *testing.T) {
	v := newVisit(t, "")
	v.Evolve(0, 0, 1.5, 2)
	v.ask("file=generations.csv", http.StatusOK,
		`^condition,replication,generation,best,mean,worst,evaluations,failed\ndefault,0,0,1.5,0,0,10,0\ndefault,0,1,2,0,0,20,0\n$`)
	v.ask("file=archive.csv", http.StatusBadRequest, "needs an optimiser with an archive")
	// 85 mm are 240.9 points.
	v.ask("file=figure.pdf&size=85x60", http.StatusOK, `(?s)^%PDF.*MediaBox \[0 0 240.9`)
	v.ask("file=figure.pdf&size=85", http.StatusBadRequest, "as in 85x60")
	v.ask("file=figure.svg&series.best=no", http.StatusBadRequest, "Tick at least one series")
	v.ask("file=figure.svg&series.best=no&series.mean=yes&x-axis=evaluations", http.StatusOK, "(?s)>Evaluations<.*>Mean fitness<")
}
