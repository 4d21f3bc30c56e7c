package experiment

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/problem"
	arenaproblem "github.com/brood/brood/pkg/problem/arena"
	"github.com/brood/brood/pkg/problem/external"
	soccerproblem "github.com/brood/brood/pkg/problem/soccer"
	"github.com/brood/brood/pkg/search"
	"github.com/brood/brood/pkg/search/evolution"
	"github.com/brood/brood/pkg/soccer"
)

// This file holds what only the evolution block needs, whose keys a search and one of three problems share.

func evolutionDefaults() []any {
	return append(evolution.Defaults(), arenaproblem.Defaults(), external.Defaults(), evolvedSoccerKeys())
}

func evolvedSoccerKeys() *soccer.EvolvedKeys {
	return new(soccer.TeamBots.DefaultEvolved().EvolvedKeys)
}

var evolutionKeys = sync.OnceValue(func() []string { return setting.Keys(evolutionDefaults()...) })

func readEvolution(block *setting.Node, files *setting.Files) (search.Search, problem.Problem, error) {
	if bounds := block.At("genome.bounds"); bounds != nil {
		return nil, nil, bounds.Errorf("belongs beside genome, not in it")
	}
	for i, key := range block.Keys {
		if playsSoccer(block) && isGameRule(key) || !slices.Contains(evolutionKeys(), key) {
			return nil, nil, unknownKey(KindEvolution, evolutionKeys(), block, key, block.Items[i])
		}
	}
	if groups := block.Get("groups"); groups != nil {
		for _, group := range groups.Items {
			// Both a search and a network have bounds.
			if err := group.Without("bounds").Refuse(setting.Keys(evolution.Defaults()...), arena.SharedByGroups); err != nil {
				return nil, nil, err
			}
		}
	}
	s, scorer, err := evolution.Read(block, files, func(block *setting.Node) (problem.Scorer, error) { return readScorer(block, files) })
	if p, ok := scorer.(*external.Problem); ok && err == nil {
		p.WholeAnswers = s.Optimizer.Own() != ""
	}
	return s, scorer, err
}

// readScorer chooses the problem of an evolution, and refuses the keys of the others.
func readScorer(block *setting.Node, files *setting.Files) (problem.Scorer, error) {
	own := block.Without("bounds") // Both have it.
	if !playsSoccer(block) {
		if err := own.Refuse(setting.Keys(soccer.EvolvedKeys{}), "applies only to `task: soccer`; choose that, or remove this key"); err != nil {
			return nil, err
		}
	}
	if block.Get("evaluator") != nil {
		p, err := external.Read(block)
		return p, cmp.Or(own.Refuse(setting.Keys(arenaproblem.Problem{}),
			"applies only to the built-in robot, not to an evaluator; remove it, or move it under parameters"), err)
	}
	err := own.Refuse(setting.Keys(external.Problem{}), "applies only to an external evaluator; remove it, or add `evaluator: NAME`")
	if err != nil {
		return nil, err
	}
	if playsSoccer(block) {
		p, err := soccerproblem.ReadSelectors(block)
		others := own.Without(append(setting.Keys(soccer.NetworkKeys{}), "task")...)
		return p, cmp.Or(others.Refuse(setting.Keys(arenaproblem.Problem{}), "applies only to the arena, not to soccer; remove it"), err)
	}
	p, err := arenaproblem.Read(block, files)
	if task := block.Get("task"); err != nil && task != nil {
		if root, unreadable := setting.Parse(task.Text, files.Texts[task.Text]); unreadable == nil && root.Get(string(KindEvolution)) != nil {
			err = task.Errorf("%s is an experiment, not a world; `brood presets NAME --world` prints a built-in world", setting.Quote(task.Text))
		}
	}
	return p, err
}

func playsSoccer(block *setting.Node) bool {
	task := block.Get("task")
	return task != nil && strings.EqualFold(strings.TrimSpace(task.Text), soccerproblem.Task)
}

func isGameRule(key string) bool { return slices.Contains(setting.Keys(soccer.GameRules{}), key) }

// unknownKey returns the error for a key that block cannot have, at the place of at.
func unknownKey(kind Kind, known []string, block *setting.Node, key string, at *setting.Node) error {
	_, misspelt := setting.Nearest(key, known)
	switch {
	case playsSoccer(block) && isGameRule(key):
		return at.Errorf("is a rule of the game: move it under soccer, or set it as soccer.%s", key)
	case block.Get("parameters").Get(key) != nil:
		return at.Errorf("unknown key; did you mean %q?", "parameters."+key)
	case kind == KindEvolution && key == "world":
		return at.Errorf(`unknown key; did you mean "task"?`)
	case block.Get("evaluator") != nil && !misspelt && at.Kind != setting.Null && external.ValidName.MatchString(key):
		return at.Errorf("unknown key; values of your own go under parameters, and are swept as parameters.NAME")
	}
	return at.UnknownKey(key, known)
}

func (c Condition) evolution() *evolution.Search {
	s, _ := c.Search.(*evolution.Search)
	return s
}

func (c Condition) robot() *arenaproblem.Problem {
	p, _ := c.Problem.(*arenaproblem.Problem)
	return p
}

func (c Condition) selectors() *soccerproblem.Selectors {
	p, _ := c.Problem.(*soccerproblem.Selectors)
	return p
}

func (c Condition) external() *external.Problem {
	p, _ := c.Problem.(*external.Problem)
	return p
}

// WithoutInitial returns c without its initial genomes, which may be large, for those who only evaluate its trials.
func (c Condition) WithoutInitial() Condition {
	if s := c.evolution(); s != nil {
		s = new(*s)
		s.Initial, s.InitialReplications = nil, nil
		c.Search = s
	}
	return c
}

// oneMutationRate returns the rate as a number if all the conditions have the same, and otherwise nil.
func (e *Experiment) oneMutationRate() *setting.Node {
	of := func(c Condition) *setting.Node {
		return c.evolution().Optimizer.Block(c.evolution().Space()).Get("mutation")
	}
	rate := of(e.Conditions[0])
	if slices.ContainsFunc(e.Conditions, func(c Condition) bool { return !of(c).Equal(rate) || c.evolution().SecondOptimizer != nil }) {
		return nil
	}
	return rate
}

// networkFromFlag reports whether an override has chosen another kind of network than the file was written for.
// The file's keys and swept values that have no effect on it are then dropped without complaint.
func (s *sweep) networkFromFlag() bool {
	return s.base.Get("genes").FromFlag() || s.base.Get("network").FromFlag() ||
		s.base.Get("controller").FromFlag() && s.base.Get("modulated") != nil
}

// checkUnusedKeys refuses a key that has an effect on no condition.
func (s *sweep) checkUnusedKeys(conditions []Condition) error {
	// A file that was written for one optimiser can try another.
	triesOptimizers := s.base.Get("optimizer").FromFlag() || s.keys["optimizer"]
	err := refuseUnused(s, conditions, Condition.evolution, func(key string, value *setting.Node) bool {
		if key == "opponents" { // A flag may have taken away the opponents that the file has.
			return s.overridden && !value.FromFlag()
		}
		return triesOptimizers
	})
	excused := func(key string, value *setting.Node) bool {
		group, own := cutGroup(key)
		replaced := key == "task" && s.base.Get("tasks").FromFlag() || s.base.At(group+"vary."+own).FromFlag()
		return (s.networkFromFlag() || s.overridden || replaced) && !value.FromFlag() ||
			key != "bounds" && looseSpelling(key, value) == setting.Encode(arenaproblem.Defaults()).Get(key).String()
	}
	return cmp.Or(err, refuseUnused(s, conditions, Condition.robot, excused), refuseUnused(s, conditions, Condition.selectors, excused))
}

// refuseUnused reports the first key that the owner in no condition uses, unless it is excused.
func refuseUnused[Owner interface {
	comparable
	Unused() map[string]string
}](s *sweep, conditions []Condition, ownerOf func(Condition) Owner, excused func(key string, value *setting.Node) bool) error {
	var none Owner
	if ownerOf(conditions[0]) == none {
		return nil
	}
	block, unused := s.points[0].on(s.base), ownerOf(conditions[0]).Unused()
	for _, key := range slices.Concat(block.Keys, slices.Sorted(maps.Keys(unused))) { // the latter for those in groups
		uses := func(c Condition) bool { return ownerOf(c) != none && ownerOf(c).Unused()[key] == "" }
		if value := block.At(key); value != nil && unused[key] != "" && !excused(key, value) && !slices.ContainsFunc(conditions, uses) {
			return value.Errorf("%s", unused[key])
		}
	}
	return nil
}
