package experiment

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
	arenaproblem "github.com/brood/brood/pkg/problem/arena"
	"github.com/brood/brood/pkg/problem/external"
	soccerproblem "github.com/brood/brood/pkg/problem/soccer"
	"github.com/brood/brood/pkg/search"
	"github.com/brood/brood/pkg/search/census"
	"github.com/brood/brood/pkg/search/evolution"
	"github.com/brood/brood/pkg/search/qlearning"
	"github.com/brood/brood/pkg/soccer"
)

// This file reads what releases have stored, and holds all that keeps it readable: the form of a condition in JSON,
// its hash, and the old meanings that a stored experiment keeps.

// A storedCondition has exactly one of its blocks. A new key must be left out where it means the earlier behaviour.
type storedCondition struct {
	Label     string            `json:"label"`
	Swept     map[string]string `json:"swept,omitempty"`
	Evolution *storedEvolution  `json:"evolution,omitempty"`
	Soccer    *storedSoccer     `json:"soccer,omitempty"`
	Census    *storedCensus     `json:"census,omitempty"`
}

type storedEvolution struct {
	Generations int                      `json:"generations" min:"1"`
	Optimizer   storedOptimizer          `json:"optimizer"`
	Arena       *arenaproblem.Problem    `json:"arena,omitempty"`
	External    *external.Problem        `json:"external,omitempty"`
	Selectors   *soccerproblem.Selectors `json:"selectors,omitempty"`
	evolution.Options
	evolve.Goals
	SecondOptimizer storedOptimizer `json:"second_optimizer,omitzero"`
}

type storedSoccer struct {
	qlearning.Search
	soccerproblem.Training
}

type storedCensus struct {
	census.Search
	soccerproblem.Matches
}

// stored returns a copy of c's settings, which shares only what lies behind their pointers.
func (c Condition) stored() storedCondition {
	stored := storedCondition{Label: c.Label, Swept: c.Swept}
	switch s := c.Search.(type) {
	case *evolution.Search:
		stored.Evolution = &storedEvolution{s.Generations, storeOptimizer(s.Optimizer), c.robot(), c.external(), c.selectors(), s.Options, s.Optimizer.Goals, nil}
		if s.SecondOptimizer != nil {
			stored.Evolution.SecondOptimizer = storeOptimizer(*s.SecondOptimizer)
		}
	case *qlearning.Search:
		stored.Soccer = &storedSoccer{*s, *c.Problem.(*soccerproblem.Training)}
	case *census.Search:
		stored.Census = &storedCensus{*s, *c.Problem.(*soccerproblem.Matches)}
	}
	return stored
}

// condition tests shape and ranges. It leaves out the models' own Validate methods, which are slow,
// and which could otherwise come to refuse an experiment that is already stored.
func (s storedCondition) condition() (c Condition, err error) {
	c.Label, c.Swept = s.Label, s.Swept
	err = setting.Check(s)
	switch e := s.Evolution; {
	case e != nil && s.Soccer == nil && s.Census == nil:
		if err == nil {
			c.Search, c.Problem, err = e.parts()
		}
	case e == nil && s.Soccer != nil && s.Census == nil:
		c.Search, c.Problem = &s.Soccer.Search, &s.Soccer.Training
	case e == nil && s.Soccer == nil && s.Census != nil:
		c.Search, c.Problem = &s.Census.Search, &s.Census.Matches
	default:
		err = fmt.Errorf("it needs exactly one of %v", kinds)
	}
	return c, err
}

func (e *storedEvolution) parts() (search.Search, problem.Problem, error) {
	if (e.Arena == nil && e.Selectors == nil) == (e.External == nil) || e.Arena != nil && e.Selectors != nil {
		return nil, nil, errors.New("it needs exactly one of a task and an evaluator")
	}
	var p problem.Scorer = e.Arena
	if e.Selectors != nil {
		p = e.Selectors
	}
	if e.External != nil {
		if err := e.External.Genome.Check(); err != nil {
			return nil, nil, err
		}
		p = e.External
	}
	optimizer, err := e.Optimizer.settings()
	if err != nil {
		return nil, nil, fmt.Errorf(unreadable, err)
	}
	optimizer.Goals = e.Goals
	settings := evolution.Search{Generations: e.Generations, Optimizer: optimizer, Options: e.Options}
	if e.SecondOptimizer != nil {
		second, err := e.SecondOptimizer.settings()
		if err != nil {
			return nil, nil, fmt.Errorf(unreadable, err)
		}
		second.Goals, settings.SecondOptimizer = e.Goals, &second
	}
	s, err := settings.On(p)
	return s, p, err
}

// Hash identifies what c computes, in hex. It leaves out the label, the length, the target and the names of
// files and worlds, so it stays the same when an experiment is extended. The conditions of one
// experiment have different hashes.
func (c Condition) Hash() string {
	s := c.stored()
	s.Label, s.Swept = "", nil
	if s.Soccer != nil {
		s.Soccer.Games = 0
	}
	if e := s.Evolution; e != nil {
		e.Generations, e.InitialName, e.MutatedGenes, e.Evaluations, e.Target = 0, "", 0, 0, nil
		if e.Arena != nil {
			e.Arena = new(*e.Arena)
			e.Arena.Settings = e.Arena.Nameless()
		}
	}
	sum := sha256.Sum256(setting.Canonical(s))
	return hex.EncodeToString(sum[:])
}

// MarshalJSON implements json.Marshaler.
func (c Condition) MarshalJSON() ([]byte, error) { return c.Marshal() }

// Marshal returns e as it is stored and sent: JSON, with everything resolved.
func (e *Experiment) Marshal() ([]byte, error) { return json.Marshal(e) }

// Marshal returns c as it is sent to workers.
func (c Condition) Marshal() ([]byte, error) { return json.Marshal(c.stored()) }

// Unmarshal reads what Experiment.Marshal wrote, and checks it against the limits.
//
// A missing key gets its zero value, never today's default, so a new key's zero value must mean the
// behaviour from before it existed. An unknown key is refused, since ignoring it would change results.
func Unmarshal(data []byte) (*Experiment, error) {
	var e struct {
		Experiment
		Conditions []storedCondition `json:"conditions"`
	}
	err := unmarshal(data, &e)
	if err == nil {
		err = e.adopt(e.Conditions)
	}
	if err != nil {
		return nil, fmt.Errorf("reading a resolved experiment: %w", err)
	}
	return &e.Experiment, nil
}

// UnmarshalCondition reads what Condition.Marshal wrote, by the rules of Unmarshal.
func UnmarshalCondition(data []byte) (c Condition, err error) {
	var stored storedCondition
	if err = unmarshal(data, &stored); err == nil {
		c, err = stored.condition()
	}
	if err != nil {
		return Condition{}, fmt.Errorf("reading a resolved condition: %w", err)
	}
	return c, nil
}

const unreadable = "it is damaged, or comes from a later version of brood: %w"

func unmarshal(data []byte, into any) error {
	if err := new(volume).add(data); err != nil {
		return err
	}
	if err := decodeStrictly(data, into); err != nil {
		return fmt.Errorf(unreadable, err)
	}
	return nil
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// adopt gives e its stored conditions, and checks the whole.
func (e *Experiment) adopt(conditions []storedCondition) error {
	if len(conditions) == 0 || e.Replications < 1 {
		return errors.New("it has no conditions or no replications")
	}
	for _, stored := range conditions {
		c, err := stored.condition()
		if err != nil {
			return fmt.Errorf("condition %s: %w", setting.Quote(c.Label), err)
		}
		if e.Conditions = append(e.Conditions, c); c.Kind() != e.Kind() {
			return errors.New("its conditions are of different kinds")
		}
	}
	return cmp.Or(setting.CheckName("name", e.Name), e.checkCounts())
}

// A storedOptimizer holds an optimiser's name and those of its settings that are not zero.
//
// The optimisers of sharingOptimizers were released with one set of keys between them. So each is stored and hashed
// with all of sharedKeys, which have the values of the genetic algorithm where it has no use for them.
type storedOptimizer map[string]any

var (
	sharingOptimizers = []string{"ga", "cma-es", "sep-cma-es", "openai-es", "map-elites", "novelty", "random"}
	sharedKeys        = []string{"optimizer", "direction", "population", "parents", "elites", "crossover", "cuts", "mutation", "sigma"}
	// laterKeys follow sharedKeys in this order.
	laterKeys = []string{"start", "restarts", "learning_rate", "weight_decay", "descriptor", "archive", "line_sigma"}
)

func storeOptimizer(s evolve.Settings) storedOptimizer {
	if s.Method == nil {
		return nil
	}
	o := storedOptimizer{"optimizer": s.Name()}
	if o.sharesKeys() {
		maps.Copy(o, storedOptimizer{"parents": max(s.Population/5, 1), "crossover": 0.2, "cuts": 2, "mutation": 0.05, "sigma": 0.1})
		for _, key := range setting.Keys(s.Method) {
			delete(o, key)
		}
	}
	maps.Copy(o, setting.NonZero(s))
	maps.Copy(o, setting.NonZero(s.Method))
	return o
}

func (o storedOptimizer) name() string { return fmt.Sprint(o["optimizer"]) }

func (o storedOptimizer) sharesKeys() bool { return slices.Contains(sharingOptimizers, o.name()) }

func (o storedOptimizer) MarshalJSON() ([]byte, error) {
	if !o.sharesKeys() {
		return json.Marshal(map[string]any(o))
	}
	keys := slices.Clone(sharedKeys)
	for _, key := range slices.Concat(laterKeys, slices.Sorted(maps.Keys(o))) {
		if o[key] != nil && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	pairs := make([]string, len(keys))
	for i, key := range keys {
		value, err := json.Marshal(cmp.Or(o[key], 0))
		if err != nil {
			return nil, err
		}
		pairs[i] = fmt.Sprintf("%q:%s", key, value)
	}
	return []byte("{" + strings.Join(pairs, ",") + "}"), nil
}

// settings undoes storeOptimizer, for a value that was read from JSON.
func (o storedOptimizer) settings() (evolve.Settings, error) {
	s := evolve.Settings{Method: evolve.DefaultSettingsFor(o.name(), evolve.Space{}).Method}
	if s.Method == nil {
		return s, fmt.Errorf("there is no optimizer %s", setting.Quote(o.name()))
	}
	if s.Own() == "" {
		reflect.ValueOf(s.Method).Elem().SetZero() // a missing key never gets today's default
	}
	common, own := map[string]any{}, map[string]any{}
	for key, value := range o {
		switch {
		case slices.Contains(setting.Keys(s), key):
			common[key] = value
		case key == "optimizer":
		case o.sharesKeys() && slices.Contains(sharedKeys, key) && !slices.Contains(setting.Keys(s.Method), key):
		default:
			own[key] = value
		}
	}
	if err := convert(common, &s); err != nil {
		return s, err
	}
	return s, convert(own, s.Method)
}

func convert(values map[string]any, into any) error {
	data, _ := json.Marshal(values) // they came from JSON
	return decodeStrictly(data, into)
}

// ResolveIn is Resolve for a store, in which stored finds an experiment by name or returns nil.
// The file of an experiment that is stored beyond the limit on memory is not refused for that.
//
// A file that names no soccer model gets teambots. But if the experiment is stored with the simple
// model, as all were before the key existed, the file keeps that one, so that it still resumes and
// extends its experiment. keptSimple says whether that happened.
func (s Source) ResolveIn(stored func(name string) *Experiment) (e *Experiment, keptSimple bool, err error) {
	e, err = s.Resolve()
	if m, ok := errors.AsType[*memoryError](err); ok && stored(m.refused.Name).excuses(m.refused) {
		return m.refused, false, nil
	}
	if err == nil && (e.Kind() == KindEvolution || e.isSimpleSoccer()) {
		return e, false, nil
	}
	// This may succeed after an error, such as a swept value that equals a default of teambots.
	if simple, _ := s.resolve(&setting.Files{Texts: s.Files}, Kind.withSimpleSoccer); simple.isSimpleSoccer() && stored(simple.Name).isSimpleSoccer() {
		return simple, true, nil
	}
	return e, false, err
}

// isSimpleSoccer reports whether e is not nil, and all its conditions play the simple soccer model.
func (e *Experiment) isSimpleSoccer() bool {
	return e != nil && !slices.ContainsFunc(e.Conditions, func(c Condition) bool {
		return !c.Problem.Block(setting.ByName).Get(soccerproblem.ModelKey).Equal(setting.Encode(soccer.Simple))
	})
}

// withSimpleSoccer gives the simple model to a block that could name a soccer model, and does not.
func (k Kind) withSimpleSoccer(block *setting.Node) *setting.Node {
	if !slices.Contains(k.keys(), soccerproblem.ModelKey) || block.Get(soccerproblem.ModelKey) != nil || block.Kind != setting.Block && block.Kind != setting.Null {
		return block
	}
	return block.With(soccerproblem.ModelKey, setting.Encode(soccer.Simple))
}

func (c Condition) hasFloats() bool { return c.external() != nil && len(c.external().Floats) > 0 }

// withoutFloats returns c with every whole parameter as an integer.
func (c Condition) withoutFloats() Condition {
	if c.hasFloats() {
		integers := *c.external()
		integers.Floats = nil
		c.Problem = &integers
	}
	return c
}

// withFloatsAsStored returns e as it extends stored. The first release sent a parameter 1.0 as 1, and
// an experiment that it stored goes on doing so, in new conditions too.
func (e *Experiment) withFloatsAsStored(stored *Experiment) *Experiment {
	if !slices.ContainsFunc(e.Conditions, Condition.hasFloats) {
		return e
	}
	hashes := map[string]bool{}
	for _, c := range stored.Conditions {
		hashes[c.Hash()] = true
	}
	storedAsIntegers := func(c Condition) bool { return c.hasFloats() && hashes[c.withoutFloats().Hash()] }
	result, integers := *e, *e
	result.Conditions, integers.Conditions = slices.Clone(e.Conditions), slices.Clone(e.Conditions)
	for i, c := range e.Conditions {
		if integers.Conditions[i] = c.withoutFloats(); storedAsIntegers(c) {
			result.Conditions[i] = integers.Conditions[i]
		}
	}
	if slices.ContainsFunc(stored.Conditions, Condition.hasFloats) {
		return &result
	}
	// If all conditions are new, a parameter that is not swept still shows how stored sends its numbers.
	if slices.ContainsFunc(e.Conditions, storedAsIntegers) || len(differences(stored, e)) > len(differences(stored, &integers)) {
		return &integers
	}
	return e
}

// withStartAsStored returns e as it extends stored. Up to format 2, map-elites ignored a start that a sweep gave to other
// optimisers, and an experiment that is stored like that goes on doing so, in new conditions too.
func (e *Experiment) withStartAsStored(stored *Experiment) *Experiment {
	has := func(e *Experiment, mapElites, start bool) bool {
		return slices.ContainsFunc(e.Conditions, func(c Condition) bool {
			s := c.evolution()
			return s != nil && (s.Optimizer.Name() == evolve.MAPElites) == mapElites && (s.Optimizer.Start != nil) == start
		})
	}
	ignored := has(stored, false, true) && has(stored, true, false) && !has(stored, true, true)
	if !ignored {
		return e
	}
	result := *e
	result.Conditions = slices.Clone(e.Conditions)
	for i, c := range e.Conditions {
		if s := c.evolution(); s != nil && s.Optimizer.Name() == evolve.MAPElites && !s.Optimizer.EvaluateStart {
			without := *s
			without.Optimizer.Start = nil
			result.Conditions[i].Search = &without
		}
	}
	hashes := map[string]bool{}
	for _, c := range result.Conditions {
		hashes[c.Hash()] = true
	}
	if len(hashes) < len(e.Conditions) { // The file sweeps start under map-elites, and so means it.
		return e
	}
	return &result
}
