package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	grpcstatus "google.golang.org/grpc/status"

	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/present/progress"
	"github.com/brood/brood/internal/present/summary"
	"github.com/brood/brood/internal/present/table"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func init() { register(groupSteer, newWatch) }

func newWatch() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch [NAME]",
		Short: "Follow an experiment to its end, or all of them",
		Long: `Follow an experiment to its end and print its result, or follow all until none is running.

It waits through pauses and restarts of the coordinator. Stopping it leaves the work running.
The exit status is 1 if an experiment fails or is cancelled, or if the one named is deleted.`,
		Args: arguments("[NAME]"),
	}
	at, asJSON := clusterFlags(cmd), jsonFlag(cmd)
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		display := progress.New(cmd.ErrOrStderr())
		client := at.await(display)
		defer client.Close()
		if len(args) == 1 {
			return watch(cmd, client, at, args[0], display, *asJSON)
		}
		return watchAll(cmd, client, at, display, *asJSON)
	}
	return cmd
}

// watch follows an experiment on a coordinator elsewhere, and prints its result.
func watch(cmd *cobra.Command, client client, at *cluster, name string, display *progress.Display, asJSON bool) error {
	ctx := cmd.Context()
	if err := follow(ctx, client, name, at.command("resume", name), display); err != nil {
		if ctx.Err() != nil {
			return fmt.Errorf("stopped watching; %s itself goes on. To look again: %s", name, at.command("watch", name))
		}
		return err
	}
	e, err := results.Open(ctx, client, name)
	if err != nil {
		return err
	}
	closing, err := summary.Closing(ctx, e)
	if err != nil {
		return err
	}
	return conclude(cmd, at, closing, nil, asJSON)
}

// watchAll answers only for the experiments that it saw running.
func watchAll(cmd *cobra.Command, client client, at *cluster, display *progress.Display, asJSON bool) error {
	watched := map[string]bool{}
	status, err := poll(cmd.Context(), client, "", display, func(e *broodv1.ExperimentStatus) bool {
		running := e.GetState() == broodv1.State_STATE_RUNNING
		watched[e.GetName()] = watched[e.GetName()] || running
		return running || watched[e.GetName()] && e.GetState() == broodv1.State_STATE_PAUSED
	})
	if err != nil {
		return err
	}
	err = printStatus(cmd.OutOrStdout(), at, status, false, asJSON)
	for _, e := range status.GetExperiments() {
		if watched[e.GetName()] {
			err = errors.Join(err, unfinished(e, at.command("resume", e.GetName())))
		}
	}
	return err
}

// follow shows an experiment's progress until it ends. It returns nil only if it finished, and
// otherwise an error that names the command to resume it with.
func follow(ctx context.Context, client client, name, resume string, display *progress.Display) error {
	status, err := poll(ctx, client, name, display, func(e *broodv1.ExperimentStatus) bool {
		return e.GetState() == broodv1.State_STATE_RUNNING || e.GetState() == broodv1.State_STATE_PAUSED
	})
	if err != nil {
		return err
	}
	return unfinished(status.GetExperiments()[0], resume)
}

// poll shows the status for as long as any experiment is pending, and returns the last one.
func poll(ctx context.Context, client client, name string, display *progress.Display, pending func(*broodv1.ExperimentStatus) bool) (*broodv1.GetStatusResponse, error) {
	defer display.Clear()
	for start, seen := time.Now(), false; ; seen = true {
		asked := time.Now()
		status, err := client.GetStatus(ctx, &broodv1.GetStatusRequest{Name: name})
		if seen && grpcstatus.Code(err) == codes.NotFound {
			return nil, fmt.Errorf("%s was deleted before it finished", name)
		} else if err != nil {
			return nil, err
		}
		display.Show(status)
		waiting := false
		for _, e := range status.GetExperiments() {
			waiting = pending(e) || waiting
		}
		if !waiting {
			return status, nil
		}
		// A short experiment should not be kept waiting, nor a long one's coordinator busy.
		// The status of very many replications is costly, and is asked for more rarely.
		pause := max(min(10*time.Millisecond+time.Since(start)/20, 500*time.Millisecond), min(4*time.Since(asked), 2*time.Second))
		if err := sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// unfinished explains why an experiment stopped short, if it did.
func unfinished(e *broodv1.ExperimentStatus, resume string) error {
	switch e.GetState() {
	case broodv1.State_STATE_FAILED:
		return fmt.Errorf("%s failed after %s: %s\nOnce the cause is mended, try again with: %s", e.GetName(), progress.Done(e), e.GetFailure(), resume)
	case broodv1.State_STATE_CANCELLED:
		return fmt.Errorf("%s was cancelled after %s. To take it up again: %s", e.GetName(), progress.Done(e), resume)
	}
	return nil
}

// conclude prints a finished experiment's result, and the commands to try next. evaluators are the commands,
// by name, that this process has offered itself: no worker will be left to offer them to compare.
func conclude(cmd *cobra.Command, at *cluster, closing *summary.Summary, evaluators map[string]string, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(closing)
	}
	out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "\n%s\nNext:\n", closing.Text(table.Width(cmd.OutOrStdout())))
	for _, step := range nextSteps[closing.Kind] {
		args := slices.Insert(slices.Clone(step.args), 1, closing.Name)
		if args[0] == "compare" {
			for _, name := range slices.Sorted(maps.Keys(evaluators)) {
				args = append(args, "--evaluator", name+"="+evaluators[name])
			}
		}
		if closing.Report == "" || args[0] != "report" {
			fmt.Fprintf(out, "  %s\t# %s\n", at.command(args...), step.purpose)
		}
	}
	return out.Flush()
}

// nextSteps holds, by kind of experiment, commands that take its name as their first argument.
var nextSteps = map[string][]struct {
	args    []string
	purpose string
}{
	"evolution": {
		{[]string{"compare"}, "which differences are real"},
		{[]string{"report", "-o", "report.html"}, "figures and replays"},
		{[]string{"export", "--table", "generations"}, "the data, as CSV"},
	},
	"soccer": {
		{[]string{"compare"}, "which differences are real"},
		{[]string{"report", "-o", "report.html"}, "figures and replays"},
		{[]string{"export", "--table", "games"}, "the data, as CSV"},
	},
	"census": {
		{[]string{"report", "-o", "report.html"}, "score against entropy"},
		{[]string{"export", "--table", "teams"}, "the data, as CSV"},
	},
}
