package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/internal/usage"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func newWatch() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch [NAME]",
		Short: "Follow an experiment to its end, or all of them",
		Long: `Follow an experiment to its end and print its result, or follow all until none is running.

It waits through pauses and restarts of the coordinator. Stopping it leaves the work running,
but for that of the optimizers that it runs.
The exit status is 1 if an experiment fails or is cancelled, if the one named is deleted,
or if one is deleted and replaced by another of its name.`,
		Args: arguments("[NAME]"),
	}
	at, asJSON, offered := clusterFlags(cmd), jsonFlag(cmd), optimizerFlags(cmd)
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		display := progress.New(cmd.ErrOrStderr())
		client := at.await(display)
		defer client.Close()
		switch {
		case len(args) == 0 && offered.given():
			return usage.Errorf("--optimizer serves one experiment: give its name")
		case len(args) == 0:
			return watchAll(cmd, client, at, display, *asJSON)
		case !offered.given():
			return watch(cmd, client, at, args[0], optimizers{}, display, *asJSON, nil)
		}
		e, err := results.Open(cmd.Context(), client, args[0])
		if err != nil {
			return err
		}
		own, err := offered.read(e, false)
		if err != nil {
			return err
		}
		unfollowed, err := own.check(cmd.Context(), client, e.Name, display)
		if err != nil {
			return err
		}
		return watch(cmd, client, at, e.Name, own, display, *asJSON, unfollowed)
	}
	return cmd
}

// watch follows an experiment on a coordinator elsewhere, and prints its result with any further warnings.
func watch(cmd *cobra.Command, client client, at *cluster, name string, own optimizers, display *progress.Display, asJSON bool, warnings []string) error {
	ctx := cmd.Context()
	if err := own.follow(ctx, client, name, at.command("resume", name), display); err != nil {
		if ctx.Err() != nil && len(own.commands) > 0 {
			return advisef(fmt.Errorf("stopped; %s waits for its optimizer", name), ". To go on:\n  %s", resumeCommand(os.Args[1:]))
		} else if ctx.Err() != nil {
			return fmt.Errorf("stopped watching; %s itself goes on. To look again: %s", name, at.command("watch", name))
		}
		return err
	}
	e, err := results.Open(ctx, client, name)
	if err != nil {
		return err
	}
	closing, err := summary.Closing(ctx, e, nil)
	if err != nil {
		return err
	}
	closing.Warnings = append(closing.Warnings, warnings...)
	return printSummary(cmd, at, closing, nil, asJSON)
}

// watchAll follows all experiments. It fails only for one that it saw running, and not for one that had failed before.
func watchAll(cmd *cobra.Command, client client, at *cluster, display *progress.Display, asJSON bool) error {
	watched := map[string]string{} // the id of the unfinished experiment that ran first under each name
	status, err := poll(cmd.Context(), client, "", display, func(e *broodv1.ExperimentStatus) bool {
		running := e.GetState() == broodv1.State_STATE_RUNNING
		_, seen := watched[e.GetName()]
		if running && !seen {
			watched[e.GetName()] = e.GetId()
		}
		if e.GetState() == broodv1.State_STATE_FINISHED && watched[e.GetName()] == e.GetId() {
			delete(watched, e.GetName())
		}
		return running || seen && e.GetState() == broodv1.State_STATE_PAUSED
	})
	if err != nil {
		return err
	}
	err = printStatus(cmd, client, at, status, "", asJSON)
	for _, e := range status.GetExperiments() {
		if id, seen := watched[e.GetName()]; seen && id != e.GetId() {
			err = errors.Join(err, fmt.Errorf("%s was deleted before it finished, and another experiment was submitted under its name", e.GetName()))
		} else if seen {
			err = errors.Join(err, stoppedError(e, at.command("resume", e.GetName())))
		}
	}
	return err
}
