package live

import (
	"net/http"

	"github.com/brood/brood/internal/usage"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// actions lists the buttons that suit each state.
var actions = map[broodv1.State][]string{
	broodv1.State_STATE_RUNNING:   {"pause", "cancel"},
	broodv1.State_STATE_PAUSED:    {"resume", "cancel"},
	broodv1.State_STATE_CANCELLED: {"resume"},
	broodv1.State_STATE_FAILED:    {"resume"},
}

// steer acts on the experiment whose id the form has, and so not on a later one of the same name.
func (s *Server) steer(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, client, name, id := r.Context(), s.cluster.Client(), experimentName(r), r.PostFormValue("id")
	switch r.PostFormValue("action") {
	case "pause":
		_, err = client.Pause(ctx, &broodv1.PauseRequest{Name: name, ExperimentId: id})
	case "resume":
		_, err = client.Resume(ctx, &broodv1.ResumeRequest{Name: name, ExperimentId: id, AcceptEvaluator: r.PostForm.Has("accept")})
	case "cancel":
		_, err = client.Cancel(ctx, &broodv1.CancelRequest{Name: name, ExperimentId: id})
	case "review":
		return s.review(w, r)
	case "extend":
		err = s.extend(r)
	default:
		err = usage.Errorf("there is no such action")
	}
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}
