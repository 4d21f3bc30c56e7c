package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/brood/brood/internal/analysis/chamber"
	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/analysis/society"
	"github.com/brood/brood/internal/present/table"
	"github.com/brood/brood/pkg/diversity"
	"github.com/brood/brood/pkg/experiment"
)

// A survey measures the societies of a stored experiment: its populations, or its soccer teams.
type survey struct {
	at       *cluster
	selected *selection
	name     *string
	cycles   *int
}

// surveyFlags adds --experiment, and the flags that only it uses.
func surveyFlags(cmd *cobra.Command) survey {
	s := survey{
		at: clusterFlags(cmd), selected: selectionFlags(cmd),
		name:   cmd.Flags().String("experiment", "", "the `name` of an experiment, whose latest populations go through the evaluation chamber"),
		cycles: cmd.Flags().Int("cycles", chamber.DefaultCycles, "with --experiment: the total length of the sensor traces"),
	}
	completeFlag(cmd, "experiment", s.at.completeNames)
	return s
}

// A surveyed society is that of one replication.
type surveyed struct {
	Condition   string `json:"condition"`
	Replication int    `json:"replication"`
	society.Metrics
}

func (s survey) run(cmd *cobra.Command, epsilon float64, method diversity.Method, asJSON bool) error {
	if *s.cycles < 1 || *s.cycles > chamber.MaxCycles {
		return usagef("--cycles must lie between 1 and %s, not %d", table.Digits(chamber.MaxCycles), *s.cycles)
	}
	client := s.at.connect()
	defer client.Close()
	e, err := results.Open(cmd.Context(), client, *s.name)
	if err != nil {
		return err
	}
	choice, err := s.selected.choice(e)
	if err != nil {
		return err
	}
	var all []surveyed
	for _, condition := range choice.Conditions {
		societies, err := interruptible(cmd.Context(), func() ([]surveyed, error) {
			return s.measure(cmd.Context(), e, condition, epsilon, method)
		})
		if err != nil {
			return err
		}
		for _, measured := range societies {
			if measured.Robots == nil {
				continue
			}
			if asJSON {
				if err := json.NewEncoder(cmd.OutOrStdout()).Encode(measured); err != nil {
					return err
				}
			}
			if len(all) > 0 {
				measured.Difference = nil // large, and shown only for a lone society
			}
			all = append(all, measured)
		}
	}
	if len(all) == 0 {
		return fmt.Errorf("%s has no society to measure: %w", e.Name, chamber.ErrNoSociety)
	}
	if !asJSON {
		_, err = io.WriteString(cmd.OutOrStdout(), describeSurvey(all))
	}
	return err
}

// measure returns an item for each replication, which is empty for one that is not selected or has not begun.
func (s survey) measure(ctx context.Context, e *results.Experiment, condition int, epsilon float64, method diversity.Method) ([]surveyed, error) {
	c := e.Conditions[condition]
	switch {
	case c.Kind() == experiment.KindCensus:
		return nil, usagef("%s is a census, whose teams are fixed. For their entropies: %s", e.Name, s.at.command("export", e.Name, "--table", "teams"))
	case c.Evolution != nil && c.Evolution.External != nil:
		return nil, usagef("the chamber needs robots of a built-in task, and %s has the evaluator %s: measure what its individuals do with --vectors",
			e.Name, c.Evolution.External.Evaluator)
	}
	societies := make([]surveyed, e.Replications)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for replication := range e.Replications {
		if s.selected.replication != champion.All && s.selected.replication != replication {
			continue
		}
		group.Go(func() error {
			named, err := chamber.Society(ctx, e, condition, replication, *s.cycles)
			if errors.Is(err, chamber.ErrNoSociety) {
				return nil
			}
			if err != nil {
				return err
			}
			metrics, err := named.Measure(epsilon, method)
			if err != nil {
				return usagef("%s, replication %d: %w", c.Label, replication, err)
			}
			societies[replication] = surveyed{c.Label, replication, metrics}
			return nil
		})
	}
	return societies, group.Wait()
}

func describeSurvey(all []surveyed) string {
	if len(all) == 1 {
		return fmt.Sprintf("Condition %s, replication %d.\n\n%s", all[0].Condition, all[0].Replication, describeSociety(all[0].Metrics))
	}
	rows := table.New("condition", "replication", "robots", "mean_difference", "method", "castes", "entropy", "hierarchic_entropy")
	for _, s := range all {
		rows.Add(s.Condition, s.Replication, len(s.Robots), s.MeanDifference, string(s.Method), len(s.Castes), s.Entropy, s.HierarchicEntropy)
	}
	return fmt.Sprintf("%s\nCastes and entropy are at ε = %v. For one society's castes, add --condition and --replication.\n", rows, all[0].Epsilon)
}
