package command

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/base/usage"
	"github.com/brood/brood/internal/base/words"
	"github.com/brood/brood/pkg/experiment"
)

// An indexValue is the value of a flag that takes a number from 0, or a word for a negative one.
type indexValue struct {
	value *int
	words map[string]int
}

// indexOrLatest is the value of a flag that names a generation or a game.
func indexOrLatest(value *int) indexValue {
	return indexValue{value, map[string]int{"last": champion.Latest, "latest": champion.Latest, "final": champion.Latest}}
}

func (p indexValue) Type() string { return "number" }

func (p indexValue) String() string {
	if p.value == nil || *p.value < 0 {
		return ""
	}
	return strconv.Itoa(*p.value)
}

func (p indexValue) Set(text string) error {
	if value, ok := p.words[text]; ok {
		*p.value = value
		return nil
	}
	value, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return errors.New("give a whole number, counting from 0")
	}
	*p.value = int(value)
	return nil
}

// A selection is the part of an experiment that a command's flags name.
type selection struct {
	labels                  []string
	replication, generation int
}

// selectionFlags adds --condition and --replication.
func selectionFlags(cmd *cobra.Command) *selection {
	s := &selection{replication: champion.All, generation: champion.Latest}
	conditionFlag(cmd, &s.labels)
	cmd.Flags().Var(indexValue{value: &s.replication}, "replication", "only this replication, from 0")
	return s
}

func conditionFlag(cmd *cobra.Command, labels *[]string) {
	cmd.Flags().StringArrayVar(labels, "condition", nil, "only the conditions whose `label` has these parts, as in controller=plastic,hidden=2; repeat it for more")
}

// championFlags adds --condition, --replication and --generation.
func championFlags(cmd *cobra.Command) *selection {
	s := selectionFlags(cmd)
	cmd.Flags().Var(indexOrLatest(&s.generation), "generation", "the champion of this generation, from 0 (default: the latest)")
	return s
}

// choice checks the selection against an experiment.
func (s *selection) choice(e *results.Experiment) (champion.Choice, error) {
	conditions, err := e.Match(s.labels...)
	if err != nil {
		return champion.Choice{}, usage.Wrap(err)
	}
	if s.replication >= e.Replications {
		return champion.Choice{}, usage.Errorf("%s has no replication %d: it has %d, counted from 0", e.Name, s.replication, e.Replications)
	}
	return champion.Choice{Conditions: conditions, Replication: s.replication, Generation: s.generation}, nil
}

// champions returns the selected champions, of which there is at least one.
func (s *selection) champions(ctx context.Context, e *results.Experiment) ([]champion.Champion, error) {
	if e.Kind() != experiment.KindEvolution {
		return nil, usage.Errorf("%s is a %s experiment, and only evolution has champions; its teams are in table %s", e.Name, e.Kind(), e.Tables()[0])
	}
	choice, err := s.choice(e)
	if err != nil {
		return nil, err
	}
	history, err := e.History(ctx)
	if err != nil {
		return nil, err
	}
	if champions := choice.From(history); len(champions) > 0 {
		return champions, nil
	}
	choice.Generation = champion.Latest
	latest := -1
	for _, c := range choice.From(history) {
		latest = max(latest, int(c.GetGeneration()))
	}
	if latest >= 0 && s.generation > latest {
		return nil, usage.Errorf("%s has no generation %d: its latest is %d", e.Name, s.generation, latest)
	}
	return nil, fmt.Errorf("%s has no champion there: that generation has not finished, or all its individuals failed", e.Name)
}

// best returns the selected champion with the best recorded fitness, and names it on standard error.
func (s *selection) best(cmd *cobra.Command, e *results.Experiment) (champion.Champion, error) {
	champions, err := s.champions(cmd.Context(), e)
	if err != nil {
		return champion.Champion{}, err
	}
	c := champion.Best(e.Experiment, champions)
	cmd.PrintErrf("The champion of %s, replication %d, generation %d, with fitness %s.\n",
		e.Conditions[c.Condition].Label, c.Replication, c.GetGeneration(), words.Round(c.GetBest()))
	if len(champions) > 1 {
		cmd.PrintErrf("It is the best of %d. Choose another with --condition, --replication and --generation.\n", len(champions))
	}
	return c, nil
}
