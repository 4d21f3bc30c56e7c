package cli

import (
	"context"
	"fmt"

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
				fmt.Fprintf(cmd.ErrOrStderr(), "%s %s.\n", done, name)
			}
			if verb == "resume" {
				status, _ := client.GetStatus(cmd.Context(), &broodv1.GetStatusRequest{}) // only for advice
				if text := obstacle(at, status); text != "" {
					fmt.Fprintln(cmd.ErrOrStderr(), text)
				}
			}
			return nil
		}
		return cmd
	}
}
