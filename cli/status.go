package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/pkg/probe"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func newStatus() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show experiments and workers, or one experiment's conditions",
		Args:  arguments("[NAME]"),
	}
	at, asJSON := clusterFlags(cmd), jsonFlag(cmd)
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client := at.connect()
		defer client.Close()
		name := strings.Join(args, "")
		status, err := client.GetStatus(cmd.Context(), &broodv1.GetStatusRequest{Name: name})
		if err != nil {
			return err
		}
		return printStatus(cmd, client, at, status, name, *asJSON)
	}
	return cmd
}

// printStatus prints the status of all experiments or, with its conditions, of the named one.
func printStatus(cmd *cobra.Command, client client, at *cluster, status *broodv1.GetStatusResponse, name string, asJSON bool) error {
	if asJSON {
		return printStatusJSON(cmd, client, status, name)
	}
	w := cmd.OutOrStdout()
	width := table.Width(w)
	paragraphs := []string{progress.Experiments(status).Dropping(width, "evaluations", "kind", "total", "done")}
	if len(status.GetExperiments()) == 0 {
		paragraphs[0] = "There are no experiments yet.\n"
	}
	if name != "" {
		paragraphs = append(paragraphs, progress.Conditions(status.GetExperiments()[0]).Within(width))
		for _, reason := range progress.WhyEmpty(status.GetExperiments()[0]) {
			paragraphs = append(paragraphs, reason+"\n")
		}
	}
	if len(status.GetWorkers()) > 0 {
		paragraphs = append(paragraphs, progress.Workers(status, time.Now()).Dropping(width, "machine", "connected", "batches", "evaluations", "kernel"))
	}
	for _, worker := range status.GetWorkers() {
		if worker.GetDraining() {
			paragraphs = append(paragraphs, "Worker "+worker.GetName()+" is draining: it finishes what it holds, and then leaves.\n")
		}
	}
	for _, e := range status.GetExperiments() {
		for _, note := range progress.WhyIdle(e) {
			paragraphs = append(paragraphs, e.GetName()+": "+note+"\n")
		}
		if e.GetState() == broodv1.State_STATE_FAILED {
			paragraphs = append(paragraphs, stoppedError(e, at.command("resume", e.GetName())).Error()+"\n")
		}
	}
	if text := describeBlockers(at, status); text != "" {
		paragraphs = append(paragraphs, text+"\n")
	}
	_, err := io.WriteString(w, strings.Join(paragraphs, "\n"))
	return err
}

// printStatusJSON adds the conditions and the evaluators' versions of the named experiment, if there is a name.
func printStatusJSON(cmd *cobra.Command, client client, status *broodv1.GetStatusResponse, name string) error {
	experiments := progress.Experiments(status)
	experiments.Columns = append(experiments.Columns, "replications", "queued", "leased", "work_seconds", "model_version", "failure", "reproducible", "id",
		"idle_share", "replications_to_fill")
	for i, e := range status.GetExperiments() {
		experiments.Rows[i] = append(experiments.Rows[i], e.GetReplications(), e.GetQueued(), e.GetLeased(), e.GetWorkSeconds(), e.GetModelVersion(),
			e.GetFailure(), probe.Reproducible(e.GetWarnings()), e.GetId(), e.IdleShare, e.GetReplicationsToFill())
	}
	var conditions *table.Table
	var versions map[string]string
	var evaluators, optimizers []string
	directions, coevolves := map[string]string{}, false
	if name != "" {
		single, err := results.Open(cmd.Context(), client, name)
		if err != nil {
			return err
		}
		conditions, versions = progress.Conditions(status.GetExperiments()[0]), single.EvaluatorVersions
		evaluators, optimizers = single.Evaluators(), single.Optimizers()
		coevolves = single.Any(results.Coevolves)
		for _, c := range single.Conditions {
			if c.Optimizer != nil && !coevolves { // No recorded fitness is then the best of all.
				directions[c.Label] = c.Optimizer.Direction
			}
		}
	}
	return json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
		Live        bool              `json:"live"`
		Experiments *table.Table      `json:"experiments"`
		Conditions  *table.Table      `json:"conditions,omitempty"`
		Directions  map[string]string `json:"directions,omitempty"`
		Coevolves   bool              `json:"coevolves,omitempty"`
		Evaluators  []string          `json:"evaluators,omitempty"`
		Optimizers  []string          `json:"optimizers,omitempty"`
		Versions    map[string]string `json:"evaluator_versions,omitempty"`
		Workers     *table.Table      `json:"workers"`
		Warnings    []string          `json:"warnings"`
	}{status.GetLive(), experiments, conditions, directions, coevolves, evaluators, optimizers, versions, progress.Workers(status, time.Now()), progress.Warnings(status)})
}

// describeBlockers returns a line for each warning, and for the lack of a coordinator if anything waits for one.
func describeBlockers(at *cluster, status *broodv1.GetStatusResponse) string {
	var lines []string
	for _, warning := range progress.Warnings(status) {
		lines = append(lines, "Warning: "+warning)
	}
	return strings.Join(append(lines, coordinatorNeeded(at, status)...), "\n")
}

// coordinatorNeeded returns a sentence if any experiment waits for a coordinator.
func coordinatorNeeded(at *cluster, status *broodv1.GetStatusResponse) []string {
	running := func(e *broodv1.ExperimentStatus) bool { return e.GetState() == broodv1.State_STATE_RUNNING }
	if status.GetLive() || !slices.ContainsFunc(status.GetExperiments(), running) {
		return nil
	}
	return []string{fmt.Sprintf("Nothing advances until you start `%s` and a worker, or `brood run` with the experiment's file.", at.command("coordinator"))}
}
