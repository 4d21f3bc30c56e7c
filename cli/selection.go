package cli

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/trials"
	"github.com/brood/brood/internal/usage"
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
	group                   string
	replication, generation int
	// cell is negative unless an archive's cell is wanted in place of a champion.
	cell int
	// orLast lets a replication that had ended before the generation give its last champion.
	orLast bool
	// rule is empty for the default.
	rule *string
}

func newSelection() *selection {
	return &selection{replication: champion.All, generation: champion.Latest, cell: -1, rule: new("")}
}

// selectionFlags adds --condition, --group and --replication.
func selectionFlags(cmd *cobra.Command) *selection {
	s := newSelection()
	conditionFlag(cmd, &s.labels)
	cmd.Flags().StringVar(&s.group, "group", "", "only the group with this `name`, as --condition group=NAME chooses it")
	cmd.Flags().Var(indexValue{value: &s.replication}, "replication", "only this replication, from 0")
	return s
}

func conditionFlag(cmd *cobra.Command, labels *[]string) {
	cmd.Flags().StringArrayVar(labels, "condition", nil, "only the conditions whose `label` has these parts, as in controller=plastic,hidden=2; repeat it for more")
}

// ruleFlag adds --champion.
func ruleFlag(cmd *cobra.Command) *string {
	return choiceFlag(cmd, "champion", "", "a replication's champion: the best of its last generation, the best of its whole run on "+
		"validation trials, or its best recorded "+
		"(default: last, unless an optimizer's last generation is not its result)", champion.Rules...)
}

// championFlags adds --condition, --replication, --generation, --champion and --cell.
func championFlags(cmd *cobra.Command) *selection {
	s := selectionFlags(cmd)
	s.rule = ruleFlag(cmd)
	cmd.Flags().Var(indexOrLatest(&s.generation), "generation", "the champion of this generation, from 0 (default: the latest)")
	cmd.Flags().Var(indexValue{value: &s.cell}, "cell", "the individual in this cell of the archive or the front, in place of a champion")
	cmd.MarkFlagsMutuallyExclusive("cell", "generation")
	cmd.MarkFlagsMutuallyExclusive("cell", "champion")
	return s
}

// choice checks the selection against an experiment.
func (s *selection) choice(e *results.Experiment) (champion.Choice, error) {
	conditions, err := e.Match(s.labels...)
	if err == nil && s.group != "" {
		conditions, err = e.InGroup(conditions, s.group)
	}
	if err != nil {
		return champion.Choice{}, usage.Wrap(err)
	}
	if s.replication >= e.Replications {
		return champion.Choice{}, usage.Errorf("%s has no replication %d: it has %d, counted from 0", e.Name, s.replication, e.Replications)
	}
	if *s.rule != "" && !e.Any(results.HasChampions) {
		return champion.Choice{}, errNoChampions(e)
	}
	rule := cmp.Or(champion.Rule(*s.rule), champion.DefaultRule(e, conditions))
	return champion.Choice{Conditions: conditions, Replication: s.replication, Generation: s.generation, Rule: rule}, nil
}

// subjects returns the selected champions or teams, of which there is at least one.
func (s *selection) subjects(cmd *cobra.Command, e *results.Experiment, tester fresh.Tester) (fresh.Selection, error) {
	choice, err := s.choice(e)
	if err != nil {
		return fresh.Selection{}, err
	}
	if s.cell >= 0 {
		return fresh.SelectCell(cmd.Context(), e, choice, s.cell)
	}
	// Whoever names a generation wants its own champion, unless they name a rule too.
	if *s.rule == "" && cmd.Flags().Changed("generation") {
		choice.Rule = champion.Last
	}
	if choice.Rule != champion.Last && choice.Generation == champion.All {
		return fresh.Selection{}, usage.Errorf("--generation all takes every generation's champion, and --champion %s only one: give one of the two", choice.Rule)
	}
	history, err := e.HistoryOf(cmd.Context(), choice.Conditions)
	if err != nil {
		return fresh.Selection{}, err
	}
	if s.orLast {
		choice, history = choice.OrLast(history)
	}
	selected, err := tester.Select(cmd.Context(), e, history, choice)
	if err == nil && len(selected.Subjects) == 0 {
		err = choice.Missing(e, history)
	}
	return selected, err
}

// best returns the selected champion that tests best, and says on standard error which it is and why.
func (s *selection) best(cmd *cobra.Command, e *results.Experiment, tester fresh.Tester) (champion.Champion, error) {
	if !e.Any(results.HasChampions) {
		return champion.Champion{}, errNoChampions(e)
	}
	s.keepOneGroup(cmd, e)
	selected, err := s.subjects(cmd, e, tester)
	if err != nil {
		return champion.Champion{}, err
	}
	best, score, err := tester.Fittest(cmd.Context(), e, selected.Subjects)
	if err != nil {
		return champion.Champion{}, err
	}
	cmd.PrintErr(trials.DescribePick(e, selected, best, score))
	return selected.Champions[best], nil
}

// keepOneGroup narrows a selection that has several groups to the first, since their scores cannot be ranked together.
func (s *selection) keepOneGroup(cmd *cobra.Command, e *results.Experiment) {
	choice, _ := s.choice(e) // subjects reports a bad one
	conditions := e.At(choice.Conditions)
	otherGroup := func(c *results.Condition) bool { return c.Group != conditions[0].Group }
	if slices.ContainsFunc(conditions, otherGroup) && results.HasGroups(conditions[0]) {
		s.group = conditions[0].Group
		cmd.PrintErrf("Taking the group %s. Choose another with --group.\n", s.group)
	}
}

func errNoChampions(e *results.Experiment) error {
	return usage.Errorf("%s is a %s experiment, and only evolution has champions; its teams are in table %s", e.Name, e.Kind(), e.Tables()[0])
}
