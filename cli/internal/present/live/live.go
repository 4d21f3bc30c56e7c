// Package live serves the page of `brood ui`, which follows experiments as they run and steers them.
//
// The browser first gets a shell, which holds the styles and scripts and nothing of any experiment. Its script asks
// for the page's parts again and again, and changes only what differs. The server draws them with the report's code.
//
// Only the query says what is asked for. The path is ignored and no link has one, so a proxy may serve the page under
// any prefix, and may strip that or keep it.
package live

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net/http"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/usage"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Cluster is where the experiments are.
type Cluster struct {
	// Client returns a client for one request.
	Client func() broodv1.ControlServiceClient
	// Command returns a command line for this cluster, and Message says what went wrong, both as the commands do.
	Command func(args ...string) string
	Message func(error) string
}

// A Server answers the requests that carry its token.
//
// The page's address has the token in its fragment, which no browser sends, and the script posts it with each request.
// So it is in no proxy's log, as a path or a header would be: JupyterHub logs the headers of a request that fails.
// A cookie would go to every port of a host, and so to other users' servers on a shared machine. Nor does a browser
// add the token by itself, whatever a site's name resolves to, so any Host and Origin that a proxy gives will do.
type Server struct {
	cluster Cluster
	token   string
	cache   results.Cache
}

const (
	// tokenField is not called "token", which Jupyter would take for its own.
	tokenField = "brood-token"
	// answerHeader tells the server's answers from a proxy's error and login pages.
	answerHeader = "Brood-Answer"
)

// New returns a server with a new token.
func New(cluster Cluster) *Server { return &Server{cluster: cluster, token: rand.Text()} }

// Token returns the fragment of the page's address.
func (s *Server) Token() string { return s.token }

// Figures have style attributes, and hold their heat maps as data.
const contentPolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; " +
	"connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy": contentPolicy, "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff",
		"Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store", answerHeader: "yes",
	} {
		w.Header().Set(name, value)
	}
	if err := s.serve(w, r); err != nil {
		http.Error(w, s.message(err), httpStatus(err))
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) error {
	site := r.Header.Get("Sec-Fetch-Site")
	switch {
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		return sendShell(w)
	case subtle.ConstantTimeCompare([]byte(r.PostFormValue(tokenField)), []byte(s.token)) != 1:
		return status.Error(codes.PermissionDenied,
			"Open the whole address that brood ui printed, with the token after its #. That is new at each start.")
	case site != "" && site != "same-origin":
		return status.Error(codes.PermissionDenied, "only the page itself may ask")
	case r.PostForm.Has("action"):
		return s.steer(w, r)
	case r.URL.Query().Has("file"):
		return s.download(w, r)
	}
	return s.sendParts(w, r)
}

func httpStatus(err error) int {
	switch code := status.Code(err); {
	case code == codes.PermissionDenied:
		return http.StatusForbidden
	case code == codes.NotFound:
		return http.StatusNotFound
	case code == codes.Unavailable:
		return http.StatusServiceUnavailable
	case usage.Is(err), code == codes.InvalidArgument:
		return http.StatusBadRequest
	case code == codes.FailedPrecondition, code == codes.Aborted:
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}

// experimentName returns the name that a request asks about, or "" for the list of experiments.
func experimentName(r *http.Request) string { return r.URL.Query().Get("experiment") }

// open returns the experiment that a request names, and the status that came with it.
func (s *Server) open(r *http.Request) (*results.Experiment, *broodv1.GetStatusResponse, error) {
	client := s.cluster.Client()
	all, err := askStatus(r.Context(), client, experimentName(r))
	if err != nil {
		return nil, nil, err
	}
	e, err := s.cache.Open(r.Context(), client, all.GetExperiments()[0])
	return e, all, err
}

// askStatus gives up on a frozen coordinator, so that the page can say that it is out of date.
func askStatus(ctx context.Context, client broodv1.ControlServiceClient, name string) (*broodv1.GetStatusResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	answer, err := client.GetStatus(ctx, &broodv1.GetStatusRequest{Name: name})
	if status.Code(err) == codes.DeadlineExceeded {
		return nil, status.Error(codes.Unavailable, "the coordinator does not answer")
	}
	return answer, err
}
