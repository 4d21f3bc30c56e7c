// Package cli holds the commands of the brood program.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// The headings under which `brood help` lists commands.
const (
	groupRun     = "run"
	groupSteer   = "steer"
	groupAnalyse = "analyse"
	groupKeep    = "keep"
)

// commands holds each group's constructors. A command's file adds its own with register.
var commands = map[string][]func() *cobra.Command{}

func register(group string, command func() *cobra.Command) {
	commands[group] = append(commands[group], command)
}

// usageError is a wrong call or a bad file, which ends with exit status 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the command that args name and returns the exit status:
// 0 done, 1 failed, 2 wrong call or bad file.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	root := &cobra.Command{Use: "brood", SilenceErrors: true, SilenceUsage: true}
	for _, group := range []cobra.Group{
		{ID: groupRun, Title: "Run:"},
		{ID: groupSteer, Title: "Steer:"},
		{ID: groupAnalyse, Title: "Analyse:"},
		{ID: groupKeep, Title: "Housekeeping:"},
	} {
		root.AddGroup(&group)
		for _, build := range commands[group.ID] {
			command := build()
			command.GroupID = group.ID
			root.AddCommand(command)
		}
	}
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "brood:", err)
	if errors.As(err, &usageError{}) {
		return 2
	}
	return 1
}
