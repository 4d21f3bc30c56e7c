package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/present/live"
	"github.com/brood/brood/coordinator"
	"github.com/brood/brood/internal/usage"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func newUI() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Watch and steer experiments in a browser",
		Long: `Serve a page with all experiments and workers: curves and archives as they grow, replays,
comparisons, figures and downloads. It can pause, resume, cancel and extend an experiment.

It prints the page's address, which has a token in it. Whoever has that can read and steer.
It works with or without a running coordinator, and beside brood run.`,
		Example: `  brood ui
  brood ui --join admin.join --listen 127.0.0.1:7413   # then, on your laptop: ssh -L 7413:127.0.0.1:7413 HOST`,
		Args: arguments(),
	}
	at := clusterFlags(cmd)
	address := cmd.Flags().String("listen", "127.0.0.1:0", "the `address` of the page; port 0 takes any free one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if _, _, err := net.SplitHostPort(*address); err != nil {
			return usage.Errorf("--listen takes a host and a port, as in 127.0.0.1:7413: %w", err)
		}
		listener, err := net.Listen("tcp", *address)
		if err != nil {
			return err
		}
		conn := at.dial(coordinator.Connect)
		defer conn.Close()
		page := live.New(live.Cluster{
			// Only one request is held to an experiment's id, since the page outlives a name that is used again.
			Client: func() broodv1.ControlServiceClient {
				return broodv1.NewControlServiceClient(&pinningConn{connection: conn})
			},
			Command: at.anywhere().command,
			Message: message,
		})
		announcePage(cmd, *listener.Addr().(*net.TCPAddr), page.Token())
		server := &http.Server{Handler: page, ReadHeaderTimeout: 10 * time.Second}
		context.AfterFunc(cmd.Context(), func() { server.Close() })
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	}
	return cmd
}

func announcePage(cmd *cobra.Command, address net.TCPAddr, token string) {
	if !address.IP.IsLoopback() {
		cmd.PrintErrln("Warning: other machines can reach this page, and its token travels unencrypted. An SSH tunnel to 127.0.0.1 is safer.")
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	fmt.Fprintln(cmd.OutOrStdout(), &url.URL{Scheme: "http", Host: address.String(), Path: "/", Fragment: token})
	cmd.PrintErrf("Open this address in a browser. From another machine, first run: ssh -L %d:%s HOST\n", address.Port, &address)
	cmd.PrintErrln("Behind a proxy, add the part from # on to the proxy's address.\nCtrl-C stops the page, but no experiment.")
}

// mentionUI says how to watch in a browser.
func mentionUI(at *cluster) string { return "Watch it in a browser with: " + at.command("ui") }
