package external

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/problem"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// An input is a genome, which may be followed by parameters of its own, as problem.Input writes them.

// Score has e score each input with its seed.
//
// Where failures rank last, each is tried Tries times. Otherwise the first is returned, for the caller to retry.
func (t *Task) Score(ctx context.Context, e Evaluator, inputs [][]byte, seeds []uint64) ([]*broodv1.Score, Report, error) {
	var scores []*broodv1.Score
	var report Report
	for size := t.space.Size(); len(inputs) > 0; {
		task, err := t.withParametersOf(inputs[0])
		if err != nil {
			return nil, Report{}, err
		}
		var genomes [][]byte // One request has one set of parameters.
		for _, input := range inputs {
			if len(input) != len(inputs[0]) || !bytes.Equal(input[size:], inputs[0][size:]) {
				break
			}
			genomes = append(genomes, input[:size])
		}
		s := scoring{Task: task, evaluator: e, genomes: genomes, seeds: seeds, version: report.Version}
		more, err := s.scoreAll(ctx)
		if err != nil {
			return nil, Report{}, err
		}
		scores, report = append(scores, more...), Report{s.version, cmp.Or(report.Failure, s.failure)}
		inputs, seeds = inputs[len(genomes):], seeds[len(genomes):]
	}
	return scores, report, nil
}

// withParametersOf returns the task in which an input's parameters take the place of those with the same names.
func (t *Task) withParametersOf(input []byte) (*Task, error) {
	size := t.space.Size()
	if len(input) == size {
		return t, nil
	}
	task, written := *t, map[string]json.RawMessage{}
	_ = json.Unmarshal(t.parameters, &written) // NewTask wrote them.
	if len(input) < size || input[size] != '{' || json.Unmarshal(input[size:], &written) != nil {
		return nil, fmt.Errorf("evaluator %q takes genomes of %d bytes, not %d", t.Evaluator, size, len(input))
	}
	task.parameters, _ = json.Marshal(written) // They came from JSON.
	task.Parameters = nil
	return &task, json.Unmarshal(task.parameters, &task.Parameters)
}

// OwnParameters checks the parameters of a request or of an own optimiser's generation, and returns them in one
// spelling. That is "" if there are none.
func OwnParameters(text []byte) (string, error) {
	var written map[string]json.RawMessage
	if len(text) == 0 || string(text) == "[]" { // the empty table of Lua, PHP and R
		return "", nil
	}
	if json.Unmarshal(text, new(map[string]any)) != nil || json.Unmarshal(text, &written) != nil {
		return "", fmt.Errorf(`parameters are names with values, as in {"slope": 10}, not %.40s`, text)
	}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if !ValidName.MatchString(name) {
			return "", fmt.Errorf("a parameter's name has up to 64 letters, digits, '_' and '-', and starts with a letter or '_', unlike %.70q", name)
		}
	}
	return string(bytes.ToValidUTF8(spell(written), []byte("?"))), nil
}

// Input returns the input that tests a genome of p, with its generation's own parameters, under changed. A parameter
// that differs between the two problems has been overridden for the test, and so takes the place of its own.
func (p *Problem) Input(genome []byte, own string, changed *Problem) []byte {
	var written map[string]json.RawMessage
	_ = json.Unmarshal([]byte(own), &written) // OwnParameters wrote them, or there are none.
	maps.DeleteFunc(written, func(name string, _ json.RawMessage) bool {
		return !reflect.DeepEqual(p.Parameters[name], changed.Parameters[name])
	})
	return problem.Input(genome, string(spell(written)))
}

// InputUnder returns the input for a genome with parameters of its own, over which those of p are laid.
func (p *Problem) InputUnder(genome []byte, own string) []byte {
	if own != "" && len(p.Parameters) > 0 {
		over, _ := json.Marshal(setting.WithFloats(p.Parameters, p.Floats)) // They came from JSON or YAML.
		own = string(overlay([]byte(own), over))
	}
	return problem.Input(genome, own)
}

// overlay merges two JSON objects, and those within them. Any other value takes the place of the one under it.
func overlay(under, over json.RawMessage) json.RawMessage {
	var merged, values map[string]json.RawMessage
	_, _ = json.Unmarshal(under, &merged), json.Unmarshal(over, &values) // Only an object makes a map.
	if len(merged) == 0 || values == nil {
		return over
	}
	for name, value := range values {
		merged[name] = overlay(merged[name], value)
	}
	return spell(merged)
}

func spell(parameters map[string]json.RawMessage) (text []byte) {
	if len(parameters) > 0 {
		text, _ = json.Marshal(parameters) // They came from JSON.
	}
	return text
}
