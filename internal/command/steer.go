package command

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func init() {
	register(groupSteer, steering("pause", "Paused", "Hold an experiment back, while those who watch it keep waiting",
		func(ctx context.Context, c client, name string) (any, error) {
			return c.Pause(ctx, &broodv1.PauseRequest{Name: name})
		}))
	register(groupSteer, steering("resume", "Resumed", "Continue a paused, cancelled or failed experiment",
		func(ctx context.Context, c client, name string) (any, error) {
			return c.Resume(ctx, &broodv1.ResumeRequest{Name: name})
		}))
	register(groupSteer, steering("cancel", "Cancelled", "Stop an experiment, and keep its rows",
		func(ctx context.Context, c client, name string) (any, error) {
			return c.Cancel(ctx, &broodv1.CancelRequest{Name: name})
		}))
	register(groupSteer, steering("delete", "Deleted", "Remove an experiment and all its rows, for good",
		func(ctx context.Context, c client, name string) (any, error) {
			return c.Delete(ctx, &broodv1.DeleteRequest{Name: name})
		}))
}

// steering makes a command that does one thing to each experiment that it is given.
func steering(verb, done, short string, call func(context.Context, client, string) (any, error)) func() *cobra.Command {
	return func() *cobra.Command {
		cmd := &cobra.Command{Use: verb + " NAME...", Short: short, Args: arguments("NAME...")}
		at := clusterFlags(cmd)
		cmd.ValidArgsFunction = at.completeNames
		cmd.RunE = func(cmd *cobra.Command, names []string) error {
			client := at.connect()
			defer client.Close()
			for _, name := range names {
				if _, err := call(cmd.Context(), client, name); err != nil {
					return err
				}
				text := done + " " + name + "."
				if verb == "resume" {
					text = afterResume(cmd.Context(), client, at, name, text)
				}
				fmt.Fprintln(cmd.ErrOrStderr(), text)
			}
			return nil
		}
		return cmd
	}
}

// afterResume amends the message if the experiment will not advance.
func afterResume(ctx context.Context, client client, at *cluster, name, text string) string {
	status, err := client.GetStatus(ctx, &broodv1.GetStatusRequest{Name: name})
	if err == nil && status.GetExperiments()[0].GetState() == broodv1.State_STATE_FINISHED {
		return name + " has already finished."
	}
	return strings.TrimSpace(text + "\n" + obstacles(at, status))
}
