package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/internal/atomicfile"
	"github.com/brood/brood/pkg/cli/internal/champion"
	"github.com/brood/brood/pkg/cli/internal/controller"
	"github.com/brood/brood/pkg/cli/internal/results"
)

func init() { register(groupAnalyse, newController) }

func newController() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "controller NAME",
		Short: "Export a champion as JSON, or as a C file for a real robot",
		Long: `Export a champion as JSON, or as one C99 file that needs no library and gives the same motor
outputs as the simulation, bit for bit.

Of the champions that the flags leave, it takes the one with the best recorded fitness.`,
		Example: `  brood controller quick --condition controller=plastic -o controller.c
  brood controller walker --replication 3 --generation 50 > champion.json`,
		Args: arguments("NAME"),
	}
	at, selected, asJSON := clusterFlags(cmd), championFlags(cmd), cmd.Flags().Bool("json", false, "the same as --format json")
	format := choiceFlag(cmd, "format", "", "what to write (default: c for a file that ends in .c or .h, else json)", "json", "c")
	output := cmd.Flags().StringP("output", "o", "-", "the `file` to write, or - for standard output")
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client := at.connect()
		defer client.Close()
		e, err := results.Open(cmd.Context(), client, args[0])
		if err != nil {
			return err
		}
		chosen, err := selected.best(cmd, e)
		if err != nil {
			return err
		}
		if err := champion.CheckModel(e); err != nil {
			return err
		}
		exported, err := controller.New(e.Experiment, chosen)
		if err != nil {
			return err
		}
		render, namedC := exported.JSON, slices.Contains([]string{".c", ".h"}, strings.ToLower(filepath.Ext(*output)))
		if *format == "c" || *format == "" && !*asJSON && namedC {
			render = exported.C
		}
		text, err := render()
		if err != nil {
			return usageError{err}
		}
		if *output == "-" {
			_, err = cmd.OutOrStdout().Write(text)
			return err
		}
		if err := atomicfile.WriteBytes(*output, 0o644, text); err != nil {
			return fmt.Errorf("writing %s: %w", *output, err)
		}
		return nil
	}
	return cmd
}
