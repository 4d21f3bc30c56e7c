//go:build integration

package cli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
)

// A proxy serves the live page under a prefix, as JupyterHub and Open OnDemand do.
type proxy struct {
	// address has the prefix, without a slash at its end.
	address, token string
	// log has a line for each request, with its address and all its headers.
	log transcript
	// loggedOut makes it answer with a page of its own.
	loggedOut atomic.Bool
}

// newProxy starts one that gives the page another Host than the browser's Origin, and holds back each answer until it is whole.
func (s site) newProxy(prefix string, strips bool) *proxy {
	page, err := url.Parse(s.address)
	if err != nil {
		s.Fatal(err)
	}
	x := &proxy{token: page.Fragment}
	forward := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			if strips {
				r.Out.URL.Path = strings.TrimPrefix(r.In.URL.Path, prefix)
			}
			r.SetURL(&url.URL{Scheme: page.Scheme, Host: page.Host})
			r.Out.Header.Del("Sec-Fetch-Site") // A browser sends it only to loopback and over HTTPS.
		},
		ModifyResponse: func(answer *http.Response) error {
			defer answer.Body.Close()
			whole, err := io.ReadAll(answer.Body)
			answer.Body = io.NopCloser(bytes.NewReader(whole))
			return err
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		inside := strings.HasPrefix(r.URL.Path+"/", prefix+"/")
		fmt.Fprintf(&x.log, "inside=%t %s %s %q\n", inside, r.Method, r.RequestURI, r.Header)
		switch {
		case !inside:
			http.NotFound(w, r)
		case x.loggedOut.Load():
			fmt.Fprint(w, "<h1 id=name>Log in</h1>")
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	x.address = server.URL + prefix
	s.Cleanup(func() {
		server.Close()
		if log := x.log.String(); strings.Contains(log, x.token) || strings.Contains(log, "inside=false") || !strings.Contains(log, "experiment=") {
			s.Errorf("the proxy's log has the token %s, a request outside %s, or none for an experiment:\n%.3000s", x.token, prefix, log)
		}
	})
	return x
}

func (s site) checkProxies() {
	for prefix, strips := range map[string]bool{"/user/ada/proxy/7413": true, "/node/n01/7413": false} {
		x := s.newProxy(prefix, strips)
		for _, slash := range []string{"", "/"} {
			behind := s
			behind.address = x.address + slash + "#" + x.token
			s.Run(prefix+slash, func(t *testing.T) { behind.in(t).checkBehindProxy() })
		}
	}
	s.checkProxysOwnPages()
}

func (s site) checkBehindProxy() {
	p := s.open("small", "Replay")
	p.expect(`[$(".scenes").length > 0, getComputedStyle($("nav")).position]`, "true,sticky")
	p.click("#extend summary")
	p.click("[value=review]")
	p.until(`$("#proposal").textContent.includes("raise one of these numbers")`)

	// A link also works in a tab of its own, and Back returns from it.
	p.do(chromedp.Navigate(p.text(`$("nav a:last-child").href`)))
	p.save("generations.csv", "condition,replication,generation")
	p.text(`setTimeout(() => history.back())`)
	p.until(`$(".player")`)
}

// checkProxysOwnPages sees that a login page is taken neither for the live page nor for a file.
func (s site) checkProxysOwnPages() {
	x := s.newProxy("/rnode/n01/7413", true)
	s.address = x.address + "/#" + x.token
	p := s.open("small", "Comparison")
	p.look("comparison")
	p.follow("Downloads")
	x.loggedOut.Store(true)
	p.click(`[data-file="generations.csv"]`)
	p.until(`$("#refusal").textContent.includes("does not answer") && $("#alarm").textContent && $("h1").textContent === "small"`)
	x.loggedOut.Store(false)
	p.until(`!$("#refusal").textContent && !$("#alarm").textContent`)

	// Without its token the page shows nothing, until that is added.
	p.mayFail.Store(true)
	p.text(`(location.hash = "", setTimeout(() => location.reload()))`)
	p.until(`$("#alarm").textContent.includes("Open the whole address") && !$("h1").textContent`)
	p.text(`location.hash = "` + x.token + `"`)
	p.until(`$("#extend")`)
	p.click("#extend summary")
	p.click("[value=review]")
	p.until(`$("#proposal").textContent`)
}
