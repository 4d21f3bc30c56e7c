// Package report presents an experiment as one HTML file: the figures of the two papers redrawn from
// its results, their statistics, players, and what it takes to repeat the run.
package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/version"
	"github.com/brood/brood/internal/words"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// These bound a report's size, and the time that it takes.
const (
	MaxConditions   = 24
	maxReplications = 200
)

// littleWork is what a section may spend on simulations of its own.
const littleWork = comparison.LittleWork

// A builder adds an experiment's sections to a page.
type builder struct {
	*Page
	view View
	// e is cut to at most maxReplications.
	e       *results.Experiment
	history [][]results.Replication
	// shown are the conditions in the report. Each has some results.
	shown  []int
	groups []group
	// xAxis and measures are as in the Options.
	xAxis    string
	measures []string
	// selected has the final champions, by the rule, or the final teams. tester runs no trials if they would take long.
	rule     champion.Rule
	selected fresh.Selection
	tester   fresh.Tester
}

// Options say what a report shows.
type Options struct {
	// Conditions are indices into the experiment's own.
	Conditions []int
	// Rule chooses the champions. If it is empty, the default for the conditions applies.
	Rule champion.Rule
	// XAxis is one of [XAxes]. If it is empty, the report chooses.
	XAxis string
	// Measures are compared and drawn beside those that every report has.
	Measures []string
	// Command is as in a [Page].
	Command func(args ...string) string
	// Progress, unless it is nil, is told of each step in making and writing the page.
	Progress func(step string)
}

// New reads an experiment, finished or not, and reports on it.
func New(ctx context.Context, e *results.Experiment, o Options) (*Page, error) {
	if o.XAxis != "" && !e.Any(results.HasChampions) {
		return nil, errXAxis
	}
	status, err := e.Client.GetStatus(ctx, &broodv1.GetStatusRequest{Name: e.Name})
	if err != nil {
		return nil, err
	}
	state := progress.Activity(e.Status, status.GetLive())
	b := &builder{Page: &Page{Title: e.Name, Lead: e.Description, Facts: overview(e, state), Warnings: warnings(e, state), progress: o.Progress}}
	b.xAxis, b.measures, b.Command = o.XAxis, o.Measures, o.Command
	b.begin("reading the results")
	if err := b.read(ctx, e, o.Conditions); err != nil {
		return nil, err
	}
	b.rule = cmp.Or(o.Rule, champion.DefaultRule(e, o.Conditions))
	if len(b.shown) == 0 {
		b.section("Results")
		b.note("There are no results yet. Run `brood report %s` again when there are.", e.Name)
	}
	if err := b.addContents(ctx); err != nil {
		return nil, err
	}
	if e.Replications > maxReplications {
		b.Comparisons = nil
	}
	return b.Page, b.method(ctx, e)
}

// read fetches the history of the conditions that have begun, with as many replications as a report shows.
func (b *builder) read(ctx context.Context, e *results.Experiment, conditions []int) error {
	b.e = new(*e)
	b.e.Experiment = new(*e.Experiment)
	if e.Replications > maxReplications {
		b.e.Replications = maxReplications
		b.Warnings = append(b.Warnings, fmt.Sprintf("This report draws on the first %d of %s. `brood compare` and `brood export` take them all.",
			maxReplications, words.Count(e.Replications, "replication")))
	}
	b.shown = slices.DeleteFunc(slices.Clone(conditions), func(i int) bool { return e.Status.GetConditions()[i].GetDone() == 0 })
	if len(b.shown) > 0 && len(b.shown) < len(e.Conditions) {
		b.Warnings = append(b.Warnings, fmt.Sprintf("This report shows %d of %d conditions; the Method lists them all.", len(b.shown), len(e.Conditions)))
	}
	var err error
	if b.history, err = b.e.HistoryOf(ctx, b.shown); err != nil {
		return err
	}
	// The replications that have begun may all be past those that are read.
	b.show(slices.DeleteFunc(b.shown, func(i int) bool {
		return !slices.ContainsFunc(b.history[i], func(r results.Replication) bool { return r.Len() > 0 })
	}))
	b.xAxis = cmp.Or(b.xAxis, b.defaultXAxis())
	return nil
}

func (b *builder) show(conditions []int) { b.shown, b.groups = conditions, groupsOf(b.e, conditions) }

func overview(e *results.Experiment, state string) []fact {
	work := "Games"
	if e.Any(results.HasChampions) {
		work = "Evaluations"
	}
	return []fact{
		{"Kind", string(e.Kind())},
		{"State", state},
		{"Conditions", words.Digits(len(e.Experiment.Conditions))},
		{"Replications", words.Digits(e.Replications)},
		{work, words.Digits(e.Status.GetEvaluations())},
	}
}

func warnings(e *results.Experiment, state string) (all []string) {
	if !e.Finished() {
		all = append(all, fmt.Sprintf("This experiment is unfinished: it is %s, with %s done. A curve ends where its slowest replication has come to.",
			strings.Replace(state, "failed", "stopped by a failure", 1), progress.Done(e.Status)))
	}
	if failure := e.Status.GetFailure(); failure != "" {
		all = append(all, failure)
	}
	if e.Any(playsSimpleSoccer) {
		all = append(all, "This experiment uses the soccer model simple, under which teams that have learned nothing beat the control team "+
			"by pinning the ball. The default model, teambots, follows Balch's own schemas.")
	}
	return append(all, e.Status.GetWarnings()...)
}

func (b *builder) method(ctx context.Context, e *results.Experiment) error {
	b.section("Method")
	digest := "none until the experiment has finished"
	if e.Finished() {
		var err error
		if digest, err = e.Digest(ctx); err != nil {
			return err
		}
	}
	facts := []fact{{"Digest", digest}}
	if model := e.Status.GetModelVersion(); model > 0 && e.Simulated() != nil {
		facts = append(facts, fact{"Model version", fmt.Sprint(e.Simulated().Model, " ", model)})
	}
	file, evaluators := e.Name+".yaml", e.Evaluators()
	command := "brood run " + file
	for _, evaluator := range evaluators {
		command += " --evaluator " + evaluator + "='COMMAND'"
		pinned := "gave no version"
		if v := e.EvaluatorVersions[evaluator]; v != "" {
			pinned = "version " + v
		}
		facts = append(facts, fact{"Evaluator " + evaluator, pinned})
	}
	b.add(block{Facts: append(facts,
		fact{"Seed", fmt.Sprint(e.Seed)},
		fact{"Work", progress.Duration(e.Status.GetWorkSeconds()) + " of threads' time"},
		fact{"Reported by", "brood " + version.String()})})

	proviso := ""
	if len(evaluators) > 0 {
		proviso = ", if the evaluator's answers depend only on what it is sent"
	}
	b.text("To repeat the run, save the experiment file below and type this. Any machine or cluster gives the same digest%s.", proviso)
	b.add(block{Listing: &listing{Text: command}})
	b.add(block{Listing: &listing{Text: string(e.ShortFile()), File: file}})
	b.fold("All conditions, and their progress", tabulate(progressTable(e)))
	return nil
}

func progressTable(e *results.Experiment) *table.Table {
	t := table.New("Condition", capital(e.Records().RowName)+"s", "Of", "Finished replications")
	for _, c := range e.Status.GetConditions() {
		t.Add(c.GetLabel(), c.GetDone(), c.GetTotal(), c.GetFinishedReplications())
	}
	return t
}
