package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A limit is a key that can be raised to extend an experiment.
type limit struct {
	Title string
	search.Limit
}

// limits returns those that an experiment has, with one value in all its conditions.
func limits(e *results.Experiment) []limit {
	shared := []limit{{"Replications", search.Limit{Key: "replications", Value: e.Replications}}}
	for _, l := range e.Conditions[0].Limits {
		if l.Value > 0 && !e.Any(func(c *results.Condition) bool { return !slices.Contains(c.Limits, l) }) {
			_, name, _ := strings.Cut(l.Key, ".")
			shared = append(shared, limit{words.Capital(name), l})
		}
	}
	return shared
}

// A raise gives a limit a higher value.
type raise struct {
	limit
	To int
}

func (r raise) String() string {
	return fmt.Sprintf("%s from %s to %s", r.Title, words.Digits(r.Value), words.Digits(r.To))
}

// An extension is what the form Extend asks for.
type extension struct {
	e      *results.Experiment
	Raises []raise
}

// readExtension reads the form. Its numbers are the new limits and not increments, so to send it twice does no more.
func (s *Server) readExtension(r *http.Request) (extension, error) {
	client, name := s.cluster.Client(), experimentName(r)
	_, err := client.GetStatus(r.Context(), &broodv1.GetStatusRequest{Name: name, ExperimentId: r.PostFormValue("id")})
	if err != nil {
		return extension{}, err
	}
	var x extension
	if x.e, err = results.Open(r.Context(), client, name); err != nil {
		return x, err
	}
	for _, l := range limits(x.e) {
		if !r.PostForm.Has(l.Key) {
			continue
		}
		value, err := strconv.Atoi(r.PostFormValue(l.Key))
		if err != nil || value < l.Value {
			return x, usage.Errorf("%s must be a whole number of at least %s, in digits alone.", l.Title, words.Digits(l.Value))
		}
		if value > l.Value {
			x.Raises = append(x.Raises, raise{l, value})
		}
	}
	return x, nil
}

// source returns the stored experiment's file, with the new limits.
func (x extension) source() experiment.Source {
	source := experiment.Source{Name: x.e.Name + ".yaml", Text: x.e.File()}
	for _, r := range x.Raises {
		source.Sets = append(source.Sets, fmt.Sprintf("%s=%d", r.Key, r.To))
	}
	return source
}

// total returns the rows that the extended experiment would have, or says why a raise would be in vain.
func (x extension) total(ctx context.Context) (uint64, error) {
	if x.Raises == nil {
		return 0, usage.Errorf("To extend %s, raise one of these numbers.", x.e.Name)
	}
	asked, err := x.source().Resolve()
	if err == nil {
		asked, _, err = experiment.Merge(x.e.Experiment, asked, experiment.LongerLimits)
	}
	if err != nil {
		return 0, x.inFormsWords(err)
	}
	extended := results.New(asked)
	if err := x.checkBudget(extended); err != nil {
		return 0, err
	}
	total, err := x.e.RowsUnder(ctx, extended)
	if err == nil && total <= x.e.Status.GetTotal() {
		err = usage.Errorf("This would add nothing, because every replication would still end at %s.", x.otherEnds())
	}
	return total, err
}

// inFormsWords names the field where a fault is in a key that the form sets.
func (x extension) inFormsWords(err error) error {
	fault, ok := errors.AsType[*setting.Error](err)
	if !ok {
		return usage.Wrap(err)
	}
	for _, l := range limits(x.e) {
		if l.Key == fault.Key {
			return usage.Errorf("%s: %s.", l.Title, fault.Message)
		}
	}
	return usage.Errorf("%s.", words.Capital(fault.Message))
}

// checkBudget refuses more generations than the evaluations pay for in any condition.
func (x extension) checkBudget(extended *results.Experiment) error {
	at := slices.IndexFunc(x.Raises, func(r raise) bool { return r.Title == "Generations" })
	if at < 0 {
		return nil
	}
	asked := x.Raises[at].To
	longest := slices.MaxFunc(extended.Conditions, func(a, b *results.Condition) int { return a.Length() - b.Length() })
	if longest.Length() >= asked {
		return nil
	}
	remedy := "The conditions' budgets differ, so raise them in the experiment's file."
	if slices.ContainsFunc(limits(x.e), func(l limit) bool { return l.Title == "Evaluations" }) {
		needed := asked * longest.Search.Limits().Population
		remedy = fmt.Sprintf("For %s, raise Evaluations to %s.", words.Digits(asked), words.Digits(needed))
	}
	return usage.Errorf("The budget of %s pays for only %s. %s",
		words.Count(longest.Budget, "evaluation"), words.Count(longest.Length(), "generation"), remedy)
}

// otherEnds lists what may end a replication, other than the limits that are raised.
func (x extension) otherEnds() string {
	var ends []string
	for _, l := range limits(x.e)[1:] {
		if !slices.ContainsFunc(x.Raises, func(r raise) bool { return r.limit == l }) {
			ends = append(ends, "its "+words.Digits(l.Value)+" "+l.Title)
		}
	}
	if x.e.Any(results.HasTarget) {
		ends = append(ends, "the target")
	}
	if x.e.Any(results.HasOwnOptimizer) {
		ends = append(ends, "its optimiser's return")
	}
	if ends == nil {
		return "a limit that is swept"
	}
	return strings.Join(ends, " or at ")
}

// A proposal shows the new total of an extension, with the button that carries it out. Or it has only a Refusal.
type proposal struct {
	ID, Refusal string
	Raises      []raise
	// Total and Before are counts of rows, in words.
	Total, Before string
	// Probed says that the evaluator is probed first, and may turn out to have changed.
	Probed bool
}

// review answers with a proposal, and changes nothing.
func (s *Server) review(w http.ResponseWriter, r *http.Request) error {
	x, err := s.readExtension(r)
	var total uint64
	if err == nil {
		total, err = x.total(r.Context())
	}
	if usage.Is(err) {
		return sendHTML(w, "proposal", proposal{Refusal: s.message(err)})
	} else if err != nil {
		return err
	}
	now := x.e.Status
	p := proposal{
		ID: now.GetId(), Raises: x.Raises, Probed: x.e.Finished() && len(x.e.Evaluators()) > 0,
		Total: words.Count(total, now.GetRowName()), Before: words.Digits(now.GetTotal()),
	}
	if now.GetMayEndEarly() {
		p.Total = "at most " + p.Total
	}
	return sendHTML(w, "proposal", p)
}

// extend submits the stored experiment again, with the limits of a proposal.
func (s *Server) extend(r *http.Request) error {
	x, err := s.readExtension(r)
	if err != nil || x.Raises == nil { // It has been extended so already.
		return err
	}
	if _, err := x.total(r.Context()); err != nil {
		return err
	}
	source := x.source()
	_, err = x.e.Client.Submit(r.Context(), &broodv1.SubmitRequest{
		Text: string(source.Text), FileName: source.Name, Sets: source.Sets, AcceptEvaluator: r.PostForm.Has("accept"),
	})
	return err
}
