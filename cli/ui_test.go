package cli

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// ui starts the live page, and returns its address.
func (l lab) ui(flags ...string) (*process, string) {
	l.Helper()
	p := l.start(append([]string{"ui"}, flags...)...).says("Open this address")
	p.until(func() bool { return strings.HasSuffix(p.stdout.String(), "\n") })
	return p, strings.TrimSpace(p.stdout.String())
}

// ask sends "QUERY" or "QUERY FORM" to the page at an address, as its script does.
// It checks the status and that the answer matches a pattern, and returns the answer.
func (l lab) ask(address, request string, want int, pattern string) string {
	l.Helper()
	parts := append(strings.Fields(request), "")
	root, token, _ := strings.Cut(address, "#")
	form := strings.NewReader(parts[1] + "&brood-token=" + token)
	r, err := http.NewRequestWithContext(l.Context(), http.MethodPost, root+parts[0], form)
	if err != nil {
		l.Fatal(err)
	}
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		l.Fatal(err)
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	if err != nil || answer.StatusCode != want || !regexp.MustCompile(pattern).Match(text) {
		l.Fatalf("%s: status %d and error %v, want %d and %q in:\n%.3000s", request, answer.StatusCode, err, want, pattern, text)
	}
	return string(text)
}

func TestTheLivePage(t *testing.T) {
	l := newLab(t)
	l.write("own.yaml", []byte(ownWorld))
	l.start("run", "own.yaml").exits(0, "in a browser with: brood ui")
	ui, root := l.ui()
	if !regexp.MustCompile(`^http://127\.0\.0\.1:\d+/#\w{26}$`).MatchString(root) {
		t.Errorf("the page is at %s", root)
	}
	const view, post = "?experiment=own&view=", "?experiment=own action=extend&"

	l.ask(root, "?", http.StatusOK, "(?s)>own<.*12 of 12 generations.*No coordinator is running")
	for query, pattern := range map[string]string{
		"progress": "Mean best fitness", "comparison": "fresh fitness", "figure&series.mean=yes&legend=Mine": "(?s)>Mine:<.*>Mean fitness<",
		"replay&of=plastic&replication=1&step=0": "(?s)champion of replication 1, from generation 0.*<brood-player",
		"replay&step=9":                          "has no generation 9",
	} {
		if page := l.ask(root, view+query, http.StatusOK, pattern); strings.Contains(page, "<img") {
			t.Errorf("%s takes a name for markup", query)
		}
	}
	l.ask(root, "?experiment=other", http.StatusOK, "no experiment is named")
	if l.ask(root, view+"&file=generations.csv", http.StatusOK, "") != l.brood("export", "own") {
		t.Error("the table differs from that of brood export")
	}

	// An extension gives what the longer experiment would have, and the rows that the page adds give the same figure.
	l.ask(root, post+"evolution.generations=5", http.StatusServiceUnavailable, "no coordinator runs")
	l.coordinator()
	l.ask(root, post+"evolution.generations=5&id=another", http.StatusConflict, "")
	l.ask(root, post+"evolution.generations=5&replications=2", http.StatusNoContent, "")
	l.ask(root, view+"figure", http.StatusOK, "12 of 20 generations")
	l.worker()
	l.brood("submit", "own.yaml", "--set=evolution.generations=5", "--wait")
	_, drawn, _ := strings.Cut(l.brood("figure", "own", "-o-", "--format=svg"), "<g ")
	l.ask(root, view+"figure", http.StatusOK, regexp.QuoteMeta(drawn))

	ui.signal(syscall.SIGTERM)
	ui.exits(0, "")
}
