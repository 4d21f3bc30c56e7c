package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	grpcstatus "google.golang.org/grpc/status"

	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/coordinator"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
	"github.com/brood/brood/worker"
)

// A localRun is a coordinator and a worker in this process, for one experiment.
type localRun struct {
	at      *cluster
	worker  worker.Config
	display *progress.Display
	asJSON  bool
	options submitOptions
	replace bool
	own     optimizers
}

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run SPEC",
		Short: "Run an experiment on this machine, or resume it",
		Long: `Run an experiment on this machine, or resume it. SPEC is a file or the name of a preset.

Stop it at any time: the same command goes on from where it was, to the same result.
Ask for more generations, games, replications or conditions, and only those are computed.
Runs in one folder take turns.`,
		Example: `  brood run quick
  brood run static-vs-plastic --set name=low-mutation --set evolution.mutation=0.01
  brood run walker.yaml --evaluator walker='python3 walker.py'`,
		Args:              arguments("SPEC"),
		ValidArgsFunction: completeSpec,
	}
	at, sets, machine, asJSON := dataFlag(cmd), setFlag(cmd), workerFlags(cmd), jsonFlag(cmd)
	options, offered := submitFlags(cmd), optimizerFlags(cmd)
	replace := cmd.Flags().Bool("replace", false, "first delete any stored experiment of this name, for good")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		r := localRun{at: at, display: progress.New(cmd.ErrOrStderr()), asJSON: *asJSON, options: options, replace: *replace}
		// Only warnings are logged by default, because the progress display covers the routine messages.
		level := cmd.Flag("log-level")
		if !level.Changed {
			_ = level.Value.Set("warn")
		}
		if logTo(cmd, r.display); !level.Changed {
			slog.SetDefault(slog.New(newQuietHandler(slog.Default().Handler())))
		}
		if r.worker, err = machine.config(); err != nil {
			return err
		}
		// Under --replace, the file must be valid without the experiment that is about to be deleted.
		source, e, err := at.readSpec(cmd.Context(), args[0], *sets, !r.replace)
		if err != nil {
			return err
		}
		if err := checkEvaluators(e, r.worker.Commands); err != nil {
			return err
		}
		if r.own, err = offered.read(results.New(e), true); err != nil {
			return err
		}
		turn, err := takeTurn(cmd.Context(), at.data, r.display)
		if err != nil {
			return err
		}
		defer turn.Close()
		if at.hasCoordinator(cmd.Context()) {
			// Joining it would offer this run's evaluators to all its experiments, which may mean others by those names.
			return advisef(fmt.Errorf("a coordinator is using %s: submit the experiment to it, or run in another data folder", at.data),
				". To submit it:\n  %s", at.command(withSets([]string{"submit", args[0], "--wait"}, *sets)...))
		}
		err = r.run(cmd, source, e)
		if err != nil && cmd.Context().Err() != nil {
			return r.interrupted(e.Name)
		}
		return err
	}
	return cmd
}

func withSets(args, sets []string) []string {
	for _, set := range sets {
		args = append(args, "--set", set)
	}
	return args
}

// checkEvaluators refuses an experiment that would wait for ever for a worker.
func checkEvaluators(e *experiment.Experiment, commands map[string]string) error {
	for _, name := range results.New(e).Evaluators() {
		if commands[name] == "" {
			return usage.Errorf("%s needs the evaluator %s: add --evaluator %[2]s='COMMAND'", e.Name, name)
		}
	}
	return nil
}

func (r localRun) run(cmd *cobra.Command, source experiment.Source, planned *experiment.Experiment) (err error) {
	name := planned.Name
	server, err := coordinator.Start(coordinator.Config{Data: r.at.data, Only: name, Audit: coordinator.DefaultAudit})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, server.Close()) }()

	ctx, stopWorker := startWorker(cmd.Context(), r.worker, server, planned)
	defer func() { err = cmp.Or(stopWorker(), err) }()

	client := r.at.connect()
	defer client.Close()
	if r.replace {
		if _, err := client.Delete(ctx, &broodv1.DeleteRequest{Name: name}); err != nil && grpcstatus.Code(err) != codes.NotFound {
			return err
		}
	}
	unfollowed, err := r.own.check(ctx, client, name, r.display)
	if err != nil {
		return err
	}
	unchecked, err := r.begin(ctx, client, source)
	if err != nil {
		return err
	}
	if err := r.own.follow(ctx, client, name, resumeCommand(os.Args[1:]), r.display); err != nil {
		return err
	}
	e, err := results.Open(ctx, client, name)
	if err != nil {
		return err
	}
	written, comparisons := r.report(ctx, e)
	closing, err := summary.Closing(ctx, e, comparisons)
	if err != nil {
		return err
	}
	closing.Report, closing.Warnings = written, slices.Concat(closing.Warnings, unchecked, unfollowed)
	return printSummary(cmd, r.at, closing, r.worker.Commands, r.asJSON)
}

// report writes the report into the folder and returns its path, and its comparisons.
// A run has succeeded even if that fails.
func (r localRun) report(ctx context.Context, e *results.Experiment) (string, []comparison.Comparison) {
	out := destination{path: filepath.Join(r.at.data, e.Name+".html")}
	steps := progress.NewSteps(r.display, "Writing the report")
	defer steps.Stop()
	page, err := newPage(ctx, e, report.Options{Command: r.at.anywhere().command, Progress: steps.Begin})
	if err == nil {
		err = out.save(page.HTML())
	}
	if err != nil {
		fmt.Fprintln(r.display, "The report was not written:", message(err))
		return "", nil
	}
	return out.path, page.Comparisons
}

// startWorker runs a worker until stop is called. Should it fail sooner, the context ends.
func startWorker(parent context.Context, config worker.Config, server *coordinator.Server, e *experiment.Experiment) (_ context.Context, stop func() error) {
	ctx, cancel := context.WithCancel(parent)
	ended := make(chan error)
	go func() {
		err := worker.RunBeside(ctx, config, server.WorkClient(), e.UsesModel)
		cancel()
		ended <- err
	}()
	return ctx, func() error {
		cancel()
		return <-ended
	}
}

// begin submits the experiment, and takes it up again if it had been stopped.
// It returns a warning for each evaluator of a finished experiment that was not probed.
func (r localRun) begin(ctx context.Context, client client, source experiment.Source) (unchecked []string, _ error) {
	worker, err := awaitWorker(ctx, client)
	if err != nil {
		return nil, err
	}
	answer, err := r.options.submit(ctx, client, r.at, source, r.display)
	if err != nil {
		return nil, err
	}
	e := answer.GetExperiment()
	// A small experiment that is new or extended can finish before the answer is read.
	finished := e.GetState() == broodv1.State_STATE_FINISHED
	if finished && answer.GetOutcome() == broodv1.SubmitResponse_OUTCOME_UNCHANGED {
		fmt.Fprintf(r.display, "%s had already finished in %s.\n", e.GetName(), r.at.data)
		return answer.GetUnchecked(), nil
	}
	if !finished && e.GetState() != broodv1.State_STATE_RUNNING {
		if _, err := client.Resume(ctx, &broodv1.ResumeRequest{Name: e.GetName()}); err != nil {
			return nil, err
		}
	}
	verb := map[broodv1.SubmitResponse_Outcome]string{
		broodv1.SubmitResponse_OUTCOME_CREATED:   "Running",
		broodv1.SubmitResponse_OUTCOME_EXTENDED:  "Extending",
		broodv1.SubmitResponse_OUTCOME_SHORTENED: "Shortening",
		broodv1.SubmitResponse_OUTCOME_UNCHANGED: "Resuming",
	}[answer.GetOutcome()]
	text := fmt.Sprintf("%s %s: %s, on %s (%s), in %s.",
		verb, e.GetName(), describeSize(e), words.Count(worker.GetThreads(), "thread"), worker.GetKernel(), r.at.data)
	r.display.Say(text, "created", answer.GetOutcome() == broodv1.SubmitResponse_OUTCOME_CREATED)
	fmt.Fprintln(r.display, mentionUI(r.at))
	return answer.GetUnchecked(), nil
}

// awaitWorker returns the first worker to join.
func awaitWorker(ctx context.Context, client client) (*broodv1.WorkerStatus, error) {
	for {
		status, err := client.GetStatus(ctx, &broodv1.GetStatusRequest{})
		if err != nil {
			return nil, err
		}
		if workers := status.GetWorkers(); len(workers) > 0 {
			return workers[0], nil
		}
		if err := sleep(ctx, 2*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// interrupted says how to resume. It reads the progress after the store has closed, so that the last commit counts.
func (r localRun) interrupted(name string) error {
	client := r.at.connect()
	defer client.Close()
	saved := ""
	if status, err := client.GetStatus(context.Background(), &broodv1.GetStatusRequest{Name: name}); err == nil {
		saved = " with " + progress.Done(status.GetExperiments()[0]) + " saved"
	}
	return advisef(fmt.Errorf("stopped%s", saved), ". To resume:\n  %s", resumeCommand(os.Args[1:]))
}

// resumeCommand is the command that was typed, without --replace, which would delete what has been saved.
func resumeCommand(args []string) string {
	return commandLine(slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return arg == "--replace" || strings.HasPrefix(arg, "--replace=")
	})...)
}
