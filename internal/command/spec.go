package command

import (
	"github.com/spf13/cobra"

	"github.com/brood/brood/internal/base/usage"
	"github.com/brood/brood/pkg/experiment"
)

// setFlag adds --set.
func setFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("set", nil, "override a key, or narrow its sweep: `key=value`, as in evolution.hidden=2; may be repeated")
}

// readSpec reads and checks an experiment file or a preset.
func readSpec(spec string, sets []string) (experiment.Source, *experiment.Experiment, error) {
	source, e, err := experiment.Load(spec, sets)
	return source, e, usage.Wrap(err)
}

// completeSpec completes presets and, where none fits, leaves files to the shell.
func completeSpec(_ *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return experiment.Presets(), cobra.ShellCompDirectiveDefault
}
