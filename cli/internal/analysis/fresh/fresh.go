// Package fresh scores champions and soccer teams again, on trials that evolution or learning has not seen.
// The fitness that made one a champion is the best of many noisy scores, and so is inflated by luck.
package fresh

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/evaluation"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A trial is one evaluation, with all its epochs or repeats, or one game.
const (
	DefaultTrials = 30
	MaxTrials     = 100_000
)

// A Tester runs fresh trials. Its zero value runs the built-in problems on all cores, and no evaluator.
type Tester struct {
	// Trials is the number for each subject. If it is 0, DefaultTrials are run, and a stored score with more is reused.
	Trials int
	// Reuse takes a stored score, where there is one, in place of computing it.
	Reuse bool
	// StoredOnly runs no trials at all.
	StoredOnly bool
	// Rivals, if there are any, are the experiments whose champions a coevolved one meets, in place of its own alone.
	Rivals []*results.Experiment

	Local evaluation.Local
	// Workers lets the running coordinator's workers run the trials that they can.
	Workers bool
	// Probing is shared by the calls of one command. If it is nil, each call probes for itself and warns nobody.
	Probing *Probing
	// BeforeExternal, if set, is called before trials go to an external evaluator, which may take hours.
	BeforeExternal func(condition string, trials int)
}

// A Subject is what is tested: a genome, or a soccer team.
type Subject struct {
	Condition, Replication int
	// Row is the generation or the game that it comes from, and Recorded is its fitness or share of the points there.
	Row      uint32
	Recorded float64
	Genome   []byte
	// Parameters are those that a user's own optimiser gave the genome's generation.
	Parameters string
	Team       string
	// BestOf is as in a [champion.Champion].
	BestOf int
	// Cell is set for an elite of an archive.
	Cell *uint32
	// Opponent is set for a coevolved champion that meets only this one, in place of its rivals.
	Opponent *champion.Champion
}

// A Score is a subject's result. Its trials count only those that gave a fitness, and with none its fitness is NaN.
type Score struct {
	Condition, Replication int
	*broodv1.Test
}

// A score's figures are the number of trials that gave no fitness, and the mean of each metric under its name with a prefix.
const failedSeries = "failed"

// Figure returns one of the score's named figures, or NaN.
func (s Score) Figure(name string) float64 { return search.Lookup(s.GetSeries(), name) }

// Attempts returns the number of trials that were run, with or without a fitness.
func (s Score) Attempts() int {
	if failed := s.Figure(failedSeries); failed > 0 {
		return int(s.GetTrials()) + int(failed)
	}
	return int(s.GetTrials())
}

// A Point holds the subjects' scores, in their order, at one point of a sweep of overrides.
type Point struct {
	// Swept has the value of each swept key. It is empty without a sweep.
	Swept  map[string]string
	Scores []Score
}

// subjectTrials is what differs between the trials of genomes and those of teams with fixed policies.
type subjectTrials interface {
	subjects(ctx context.Context, s *session, history [][]results.Replication, choice champion.Choice) (Selection, error)
	// vary checks that the subjects of a condition can be tested under a changed one.
	vary(original, changed *results.Condition) (variant, error)
	// settings returns the values of the keys that a test can change.
	settings(*results.Condition) *setting.Node
	// addTrial adds a subject's genome or fixture to a request.
	addTrial(request *broodv1.EvaluateRequest, v variant, subject Subject)
	// summarise returns the result of the trials from and up to these indices.
	summarise(answer *broodv1.EvaluateResponse, from, to int) *broodv1.Test
}

func trialsOf(c *results.Condition) subjectTrials {
	if results.HasChampions(c) {
		return genomeTrials{}
	}
	return teamTrials{}
}

// A session is a Tester at work on one experiment.
type session struct {
	Tester
	e *results.Experiment
	subjectTrials
	fields  fields
	stored  map[scoreKey]Score
	workers []*broodv1.WorkerStatus
	seed    func(r search.Replication, trial int) uint64
}

func (t Tester) open(ctx context.Context, e *results.Experiment) (s *session, err error) {
	t.Probing = cmp.Or(t.Probing, NewProbing(func(string, string) {}))
	s = &session{Tester: t, e: e, subjectTrials: trialsOf(e.Conditions[0]), fields: newFields(e, t.Rivals...), seed: search.Replication.TestSeed}
	if s.stored, err = s.fields.load(ctx); err != nil || !t.Workers {
		return s, err
	}
	status, err := e.Client.GetStatus(ctx, &broodv1.GetStatusRequest{Name: e.Name})
	s.workers = status.GetWorkers()
	return s, err
}

func (t Tester) trials() int { return cmp.Or(t.Trials, DefaultTrials) }

// A Selection holds the chosen champions or teams, in the order of their conditions.
type Selection struct {
	Subjects []Subject
	// Champions has the same individuals as Subjects, and is empty for teams. Rule is empty for teams and elites.
	Champions []champion.Champion
	Rule      champion.Rule
}

// Select returns the chosen champions or teams. It runs the validation trials that the choice's rule needs.
func (t Tester) Select(ctx context.Context, e *results.Experiment, history [][]results.Replication, choice champion.Choice) (Selection, error) {
	if !e.Any(results.HasSubjects) {
		return Selection{}, usage.Errorf("%s is a %s, whose teams learn nothing and need no test: their scores are in the table %s. "+
			"For more games, ask for more replications", e.Name, e.Kind(), e.Tables()[0])
	}
	s, err := t.open(ctx, e)
	if err != nil {
		return Selection{}, err
	}
	return s.subjects(ctx, s, history, choice)
}

// Test scores the subjects, which are in the order of their conditions, under overrides such as
// "wall_brightness=0.7". A trial's seed depends only on its number and the replication, so a
// subject meets the same starts and noise with and without the overrides.
func (t Tester) Test(ctx context.Context, e *results.Experiment, subjects []Subject, sets []string) ([]Score, error) {
	s, err := t.open(ctx, e)
	if err != nil {
		return nil, err
	}
	return s.test(ctx, subjects, sets)
}

func (s *session) test(ctx context.Context, subjects []Subject, sets []string) ([]Score, error) {
	points, batches, err := s.plan(subjects, sets)
	if err != nil || len(points) == 0 {
		return nil, err
	}
	if len(points) > 1 {
		return nil, errSweep
	}
	for _, b := range batches {
		if err := s.run(ctx, b); err != nil {
			return nil, err
		}
	}
	return points[0].Scores, nil
}

// A batch is some subjects of one condition, whose trials are held in memory together.
type batch struct {
	variant
	evaluate evaluator
	subjects []Subject
	scores   []*Score // to be filled in
}

// plan fills in the scores that can be reused, and returns batches for the others. It checks every
// condition before the first trial runs, so that a refusal comes at once.
func (s *session) plan(subjects []Subject, sets []string) (points []Point, batches []*batch, _ error) {
	for from, to := 0, 0; from < len(subjects); from = to {
		for to < len(subjects) && subjects[to].Condition == subjects[from].Condition {
			to++
		}
		variants, err := sweep(s.e.Conditions[subjects[from].Condition], sets)
		if err != nil {
			return nil, nil, err
		}
		for i, v := range variants {
			if i == len(points) {
				points = append(points, Point{v.swept, make([]Score, len(subjects))})
			}
			more, err := s.planVariant(v, subjects[from:to], points[i].Scores[from:to])
			if err != nil {
				return nil, nil, err
			}
			batches = append(batches, more...)
		}
	}
	return points, batches, nil
}

func (s *session) planVariant(v variant, subjects []Subject, scores []Score) (batches []*batch, _ error) {
	evaluate, unavailable := s.evaluator(v.posed)
	for i, subject := range subjects {
		// A quick test with few trials stands in for the default number only if that cannot be run.
		if old, found := s.stored[subject.key(v.changes)]; s.Reuse && (s.accepts(old) || found && s.Trials == 0 && unavailable != nil) {
			scores[i] = old
			continue
		}
		if unavailable != nil {
			return nil, unavailable
		}
		if len(batches) == 0 || (len(batches[len(batches)-1].subjects)+1)*s.trials() > mostTrials(v.Condition) {
			batches = append(batches, &batch{variant: v, evaluate: evaluate})
		}
		b := batches[len(batches)-1]
		b.subjects, b.scores = append(b.subjects, subject), append(b.scores, &scores[i])
	}
	return batches, nil
}

func (s *session) run(ctx context.Context, b *batch) error {
	request, trials := new(broodv1.EvaluateRequest), s.trials()
	var rivals []byte
	for _, subject := range b.subjects {
		for trial := range trials {
			request.Seeds = append(request.Seeds, s.seed(s.e.Replication(subject.Replication), trial))
		}
		if !results.Coevolves(b.Condition) {
			for range trials {
				s.addTrial(request, b.variant, subject)
			}
			continue
		}
		bouts, hash, err := s.bouts(ctx, subject)
		if err != nil {
			return err
		}
		request.Genomes, rivals = append(request.Genomes, bouts...), hash
	}
	if s.BeforeExternal != nil && !b.posed.Problem.Traits().BuiltIn() {
		s.BeforeExternal(b.ShownLabel(), len(request.Seeds))
	}
	answer, err := b.evaluate(ctx, request)
	if err == nil && b.posed.Problem.Traits().MayFail && !slices.ContainsFunc(answer.GetScores(), hasFitness) {
		err = s.blameEvaluator(ctx, b)
	}
	if err != nil {
		return fmt.Errorf("testing %s: %w", b.ShownLabel(), err)
	}
	for i, subject := range b.subjects {
		test := s.summarise(answer, i*trials, (i+1)*trials)
		if results.HasConstraints(b.Condition) {
			addFeasible(test, b.Condition, answer.GetScores()[i*trials:][:trials])
		}
		if results.HasSelectors(b.Condition) {
			poolShare(test)
		}
		test.Generation, test.Cell, test.Changes = subject.Row, subject.Cell, b.changes
		test.Recorded, test.BestOf = subject.Recorded, uint32(subject.BestOf)
		if test.Group, test.Rivals = b.Group, rivals; subject.Opponent != nil {
			test.OpponentGeneration = new(subject.Opponent.GetGeneration())
		}
		*b.scores[i] = Score{subject.Condition, subject.Replication, test}
	}
	return nil
}
