package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func newSubmit() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "submit SPEC",
		Short: "Hand an experiment to the coordinator",
		Long: `Hand an experiment to the coordinator. SPEC is a file or the name of a preset.

The same file twice is one experiment. More generations, games, replications or conditions extend it.`,
		Example: `  brood submit static-vs-plastic --wait
  brood submit static-vs-plastic --set replications=30 --join admin.join`,
		Args:              arguments("SPEC"),
		ValidArgsFunction: completeSpec,
	}
	at, sets, asJSON := clusterFlags(cmd), setFlag(cmd), jsonFlag(cmd)
	wait := cmd.Flags().Bool("wait", false, "show progress, through any restart of the coordinator, and then the result")
	options, offered := submitFlags(cmd), optimizerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, e, err := at.readSpec(cmd.Context(), args[0], *sets, true)
		if err != nil {
			return err
		}
		own, err := offered.read(results.New(e), false)
		switch {
		case err != nil:
			return err
		case *wait:
			return submitAndWait(cmd, at, source, e.Name, options, own, *asJSON)
		case offered.given():
			return usage.Errorf("an optimizer runs only while a command waits for its experiment: add --wait")
		}
		at.awaitStart(cmd.Context())
		client := at.connect()
		defer client.Close()
		answer, err := options.submit(cmd.Context(), client, at, source, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		name := answer.GetExperiment().GetName()
		fmt.Fprintln(cmd.ErrOrStderr(), describeSubmission(at, answer))
		status, err := client.GetStatus(cmd.Context(), &broodv1.GetStatusRequest{Name: name})
		if err != nil {
			return err
		}
		status.Warnings = append(status.Warnings, answer.GetUnchecked()...)
		for _, warning := range answer.GetUnchecked() {
			cmd.PrintErrln("Warning:", warning)
		}
		if *asJSON {
			return printStatusJSON(cmd, client, status, name)
		}
		if answer.GetExperiment().GetState() == broodv1.State_STATE_RUNNING {
			fmt.Fprintln(cmd.ErrOrStderr(), strings.TrimSpace(describeBlockers(at, status)+"\nFollow it with: "+at.command("watch", name)))
			cmd.PrintErrln(mentionUI(at))
		}
		return nil
	}
	return cmd
}

func submitAndWait(cmd *cobra.Command, at *cluster, source experiment.Source, name string, options submitOptions, own optimizers, asJSON bool) error {
	display := progress.New(cmd.ErrOrStderr())
	client := at.await(display)
	defer client.Close()
	unfollowed, err := own.check(cmd.Context(), client, name, display)
	if err != nil {
		return err
	}
	answer, err := options.submit(cmd.Context(), client, at, source, display)
	if err != nil {
		return err
	}
	fmt.Fprintln(display, describeSubmission(at, answer))
	fmt.Fprintln(display, mentionUI(at))
	return watch(cmd, client, at, name, own, display, asJSON, append(unfollowed, answer.GetUnchecked()...))
}

// submitOptions are the flags that say how a file meets the stored experiment of its name.
type submitOptions struct{ accept, shorten *bool }

func submitFlags(cmd *cobra.Command) submitOptions {
	const help = "lower a stored experiment's limits to the file's, unless it has passed them"
	return submitOptions{accept: acceptFlag(cmd), shorten: cmd.Flags().Bool("shorten", false, help)}
}

// submit hands the source to the coordinator, and says so if the stored experiment is not what the source describes.
func (o submitOptions) submit(ctx context.Context, client client, at *cluster, source experiment.Source, notices io.Writer) (*broodv1.SubmitResponse, error) {
	answer, err := client.Submit(ctx, &broodv1.SubmitRequest{
		Text: string(source.Text), FileName: source.Name, Sets: source.Sets, Files: source.Files,
		AcceptEvaluator: *o.accept, Shorten: *o.shorten,
	})
	if err != nil || answer.GetOutcome() == broodv1.SubmitResponse_OUTCOME_CREATED {
		return answer, err
	}
	name := answer.GetExperiment().GetName()
	if _, keptSimple, _ := source.ResolveIn(storedExperiments(ctx, client)); keptSimple {
		fmt.Fprintf(notices, "%s keeps the soccer model that it was stored with, model: simple. "+
			"For the default model, teambots, start a new experiment with --set name=NEW.\n", name)
	}
	if differences := strings.Join(answer.GetDifferences(), "; "); differences != "" {
		fmt.Fprintf(notices, "Warning: the result of %s is not that of this file: %s.\n"+
			"--shorten lowers its limits to the file's, and --set name=NEW starts a new experiment.\n"+
			"To print the file that it is the result of: %s\n", name, differences, at.command("export", name, "--resolved"))
	}
	return answer, nil
}

// describeSubmission says what a submission did.
func describeSubmission(at *cluster, answer *broodv1.SubmitResponse) string {
	e := answer.GetExperiment()
	text := fmt.Sprintf("%s was already there, with %s done.", e.GetName(), progress.Done(e))
	switch answer.GetOutcome() {
	case broodv1.SubmitResponse_OUTCOME_CREATED:
		text = fmt.Sprintf("Submitted %s: %s.", e.GetName(), describeSize(e))
	case broodv1.SubmitResponse_OUTCOME_EXTENDED:
		text = fmt.Sprintf("Extended %s to %s, with %s done.", e.GetName(), describeSize(e), progress.Done(e))
	case broodv1.SubmitResponse_OUTCOME_SHORTENED:
		text = fmt.Sprintf("Shortened %s, with %s done.", e.GetName(), progress.Done(e))
	}
	if state := e.GetState(); state != broodv1.State_STATE_RUNNING && state != broodv1.State_STATE_FINISHED {
		text += fmt.Sprintf("\nIts state is %s. Continue it with: %s", progress.State(e), at.command("resume", e.GetName()))
	}
	return text
}

func describeSize(e *broodv1.ExperimentStatus) string {
	hashes := map[string]bool{} // Two groups share one.
	for _, c := range e.GetConditions() {
		hashes[c.GetHash()] = true
	}
	return words.Count(len(hashes), "condition") + " × " + words.Count(e.GetReplications(), "replication")
}
