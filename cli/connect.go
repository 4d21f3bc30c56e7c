package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/coordinator"
	"github.com/brood/brood/internal/join"
	"github.com/brood/brood/internal/words"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const defaultData = "./brood-data"

// A cluster says where a command finds the coordinator: in a folder, or through a join file.
type cluster struct{ data, join, address string }

// dataFlag adds --data alone, for a command that works on this machine's folder.
func dataFlag(cmd *cobra.Command) *cluster {
	at := &cluster{data: defaultData}
	cmd.Flags().Var((*folderValue)(&at.data), "data", "the coordinator's `folder`")
	completeFlag(cmd, "data", completeFolders)
	return at
}

var completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// clusterFlags adds --data, and --join with --coordinator to take its place.
func clusterFlags(cmd *cobra.Command) *cluster {
	at := dataFlag(cmd)
	cmd.Flags().StringVar(&at.join, "join", "", "reach the coordinator through this admin.join `file`, in place of --data")
	cmd.Flags().StringVar(&at.address, "coordinator", "", "the `address` to dial, in place of the join file's")
	cmd.MarkFlagsMutuallyExclusive("data", "join")
	return at
}

type connection interface {
	grpc.ClientConnInterface
	io.Closer
}

// A client makes control calls until it is closed. A name means the same experiment in all of them.
type client struct {
	broodv1.ControlServiceClient
	broodv1.OptimizerServiceClient
	io.Closer
}

// connect returns a client of the running coordinator or, if the folder has none, of its store.
func (at *cluster) connect() client {
	conn := &pinningConn{connection: at.dial(coordinator.Connect)}
	return client{broodv1.NewControlServiceClient(conn), broodv1.NewOptimizerServiceClient(conn), conn}
}

// open connects and opens an experiment. Unless it fails, the caller closes the client when it is done with the experiment.
func (at *cluster) open(ctx context.Context, name string) (*results.Experiment, client, error) {
	client := at.connect()
	e, err := results.Open(ctx, client, name)
	if err != nil {
		client.Close()
	}
	return e, client, err
}

// await returns a client that never opens the store. Its calls wait for a coordinator, and print a notice if they must.
func (at *cluster) await(notices io.Writer) client {
	conn := &pinningConn{connection: retryingConn{at.dial(coordinator.ConnectLive), notices}}
	return client{broodv1.NewControlServiceClient(conn), broodv1.NewOptimizerServiceClient(conn), conn}
}

func (at *cluster) dial(local func(dir string) *coordinator.Conn) connection {
	if at.join != "" || at.address != "" {
		return join.Connect(cmp.Or(at.join, filepath.Join(at.data, join.AdminFile)), at.address)
	}
	return local(at.data)
}

// hasCoordinator reports whether a coordinator runs, even one that is frozen or refuses the call.
func (at *cluster) hasCoordinator(ctx context.Context) bool {
	conn := at.dial(coordinator.ConnectLive)
	defer conn.Close()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_, err := healthv1.NewHealthClient(conn).Check(ctx, &healthv1.HealthCheckRequest{})
	return status.Code(err) != codes.Unavailable
}

// awaitStart waits briefly for a coordinator, in case a script has only just started it.
func (at *cluster) awaitStart(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for !at.hasCoordinator(ctx) {
		if sleep(ctx, 20*time.Millisecond) != nil {
			return
		}
	}
}

// retryingConn repeats a call until a coordinator answers it. Every control call can safely be repeated.
type retryingConn struct {
	connection
	notices io.Writer
}

func (p retryingConn) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	for attempt := 0; ; attempt++ {
		err := p.connection.Invoke(ctx, method, request, reply, options...)
		if status.Code(err) != codes.Unavailable {
			if attempt > 0 && err == nil {
				fmt.Fprintln(p.notices, "The coordinator answers.")
			}
			return err
		}
		if attempt == 0 {
			fmt.Fprintln(p.notices, "Waiting for the coordinator:", message(err))
		}
		if err := sleep(ctx, min(time.Duration(attempt+1)*50*time.Millisecond, time.Second)); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// command returns a command line for this cluster, ready to paste into a shell.
func (at *cluster) command(args ...string) string {
	if at.join != "" {
		args = append(args, "--join", at.join)
	} else if at.data != defaultData {
		args = append(args, "--data", at.data)
	}
	if at.address != "" {
		args = append(args, "--coordinator", at.address)
	}
	return commandLine(args...)
}

// anywhere returns the cluster by paths that hold in any folder, for commands that a page shows.
func (at *cluster) anywhere() *cluster {
	moved := *at
	for _, path := range []*string{&moved.data, &moved.join} {
		if absolute, err := filepath.Abs(*path); err == nil && *path != "" {
			*path = absolute
		}
	}
	return &moved
}

func commandLine(args ...string) string {
	parts := []string{"brood"}
	for _, arg := range args {
		parts = append(parts, words.Shell(arg))
	}
	return strings.Join(parts, " ")
}

// completeNames completes the names of stored experiments.
func (at *cluster) completeNames(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if cmd.ValidateArgs(append(args, "NAME")) != nil || readEnvironment(cmd.Flags()) != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	client := at.connect()
	defer client.Close()
	ctx, cancel := context.WithTimeout(cmd.Context(), 2*time.Second)
	defer cancel()
	all, _ := client.GetStatus(ctx, &broodv1.GetStatusRequest{}) // without an answer there is nothing to offer
	var names []cobra.Completion
	for _, e := range all.GetExperiments() {
		names = append(names, cobra.CompletionWithDesc(e.GetName(), e.GetKind()))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
