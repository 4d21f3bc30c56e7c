package evaluation

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/problem/external"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// The widest bounds that an experiment may have. A caller's genomes have none of their own.
const (
	widestReal  = 1e100
	widestWhole = 1e15
)

// A Request is a caller's line of JSON, in the form that an evaluator reads.
type Request struct {
	// ID is nil if the line has none.
	ID   json.RawMessage
	seed uint32
	// genome is the text that evolve.Space parses.
	genome string
	// choices holds the named genes that are not numbers.
	choices map[string]json.RawMessage
	// form describes the genome, as JSON. The requests of one problem must share it.
	form string
	// parameters are spelt as external.OwnParameters does.
	parameters string
}

// ParseRequest reads a line. The genome is a list of reals, bits as text such as "b0110", or an object of named genes.
func ParseRequest(line []byte) (*Request, error) {
	var fields struct{ ID, Seed, Genome, Parameters json.RawMessage }
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&fields); err != nil || decoder.More() || fields.Genome == nil {
		return nil, errors.Join(errors.New(`a request reads like {"id": 1, "seed": 7, "genome": [0.5, -2], "parameters": {}}`), setting.PlainJSON(err))
	}
	r := &Request{ID: fields.ID, genome: string(fields.Genome)}
	if fields.Seed != nil {
		seed, err := strconv.ParseFloat(string(fields.Seed), 64)
		if err != nil || seed < 0 || seed > math.MaxUint32 || seed != math.Trunc(seed) {
			return nil, fmt.Errorf("a seed is a whole number from 0 to %d, not %.30s", uint32(math.MaxUint32), fields.Seed)
		}
		r.seed = uint32(seed)
	}
	var err error
	if r.parameters, err = external.OwnParameters(fields.Parameters); err != nil {
		return nil, err
	}
	var genes map[string]json.RawMessage
	switch {
	case r.genome[0] == '[' && len(bytes.TrimSpace(fields.Genome[1:])) > 1:
		r.form = fmt.Sprintf(`{"reals": %d}, "bounds": [%g, %g]`, bytes.Count(fields.Genome, []byte(","))+1, -widestReal, widestReal)
	case bytes.HasPrefix(fields.Genome, []byte(`"b`)):
		r.genome = r.genome[1 : len(r.genome)-1]
		r.form = fmt.Sprintf(`{"bits": %d}`, len(r.genome)-1)
	case json.Unmarshal(fields.Genome, &genes) == nil && len(genes) > 0:
		r.describeGenes(genes)
	default:
		return nil, fmt.Errorf(`a genome reads like [0.5, -2], "b0110" or {"legs": 4}, not %.30s`, fields.Genome)
	}
	return r, nil
}

// describeGenes gives each gene a type under which the evaluator gets what the caller wrote.
func (r *Request) describeGenes(values map[string]json.RawMessage) {
	genes := map[string]any{}
	r.choices = map[string]json.RawMessage{}
	for name, value := range values {
		if _, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			genes[name] = map[string]any{"integer": true, "bounds": []float64{-widestWhole, widestWhole}}
		} else if _, err := strconv.ParseFloat(string(value), 64); err == nil {
			genes[name] = map[string]any{"bounds": []float64{-widestReal, widestReal}}
		} else {
			// Group lists the choices. [1.0] and [1] would be one choice, so they must not meet in a group.
			node, _ := setting.Parse("", value) // it is part of a line that parsed
			genes[name], r.choices[name] = node.WholeFloats(), value
		}
	}
	text, _ := json.Marshal(genes) // it holds only what JSON has
	r.form = string(text)
}

// A Group holds requests that can be evaluated as one problem.
type Group struct {
	// Places has the index of each in the list that was grouped.
	Places   []int
	requests []*Request
}

// Groups sorts requests by the form of their genomes. In a group, those with the same parameters stand together,
// so that they can share a request to the evaluator.
func Groups(requests []*Request) (groups []*Group) {
	byForm, first := map[string]*Group{}, map[string]int{}
	for i, r := range requests {
		g := byForm[r.form]
		if g == nil {
			g = new(Group)
			byForm[r.form], groups = g, append(groups, g)
		}
		if _, seen := first[r.parameters]; !seen {
			first[r.parameters] = i
		}
		g.Places = append(g.Places, i)
	}
	for _, g := range groups {
		slices.SortStableFunc(g.Places, func(a, b int) int { return first[requests[a].parameters] - first[requests[b].parameters] })
		for _, place := range g.Places {
			g.requests = append(g.requests, requests[place])
		}
	}
	return groups
}

// Pose returns the group's problem and its call, under the overrides in sets. On an error it also returns the
// place of the request at fault.
func (g *Group) Pose(evaluator string, sets []string) (c experiment.Condition, _ *broodv1.EvaluateRequest, place int, _ error) {
	first := g.requests[0]
	genome := first.form
	if first.choices != nil {
		genome = g.namedGenome()
	}
	c, err := experiment.Requests(evaluator, genome, sets)
	if err != nil {
		return c, nil, g.Places[0], err
	}
	p := c.Problem.(*external.Problem)
	p.WholeAnswers = true
	space, call := p.Space(), new(broodv1.EvaluateRequest)
	for i, r := range g.requests {
		genome, err := space.Parse(r.genome)
		if err != nil {
			return c, nil, g.Places[i], err
		}
		call.Genomes, call.Seeds = append(call.Genomes, p.InputUnder(genome, r.parameters)), append(call.Seeds, uint64(r.seed))
	}
	return c, call, g.Places[0], nil
}

// namedGenome makes the values that the group has for a gene its choices.
func (g *Group) namedGenome() string {
	var genes map[string]any
	_ = json.Unmarshal([]byte(g.requests[0].form), &genes) // describeGenes wrote it
	for name := range g.requests[0].choices {
		distinct := map[string]any{}
		for _, r := range g.requests {
			var value any
			_ = json.Unmarshal(r.choices[name], &value) // it is part of a line that parsed
			text, _ := json.Marshal(value)
			distinct[string(text)] = r.choices[name]
		}
		genes[name] = map[string]any{"choices": slices.Collect(maps.Values(distinct))}
	}
	text, _ := json.Marshal(map[string]any{"named": genes})
	return string(text)
}

// AnswerLine returns a score as the line of JSON that answers the request with this id.
func AnswerLine(id json.RawMessage, score *broodv1.Score) ([]byte, error) {
	answer := struct {
		ID      json.RawMessage `json:"id,omitempty"`
		Fitness any             `json:"fitness"`
		Metrics map[string]any  `json:"metrics"`
		Failed  bool            `json:"failed,omitempty"`
		Error   string          `json:"error,omitempty"`
	}{ID: id, Metrics: map[string]any{}, Failed: score.GetFailed(), Error: score.GetFailure()}
	switch fitness := score.GetFitness(); {
	case answer.Failed:
	case math.IsInf(fitness, 1):
		answer.Fitness = "inf"
	case math.IsInf(fitness, -1):
		answer.Fitness = "-inf"
	default:
		answer.Fitness = fitness
	}
	for _, m := range score.GetMetrics() {
		answer.Metrics[m.GetName()] = m.GetValue()
	}
	for _, array := range score.GetArrays() {
		answer.Metrics[array.GetName()] = external.Nested(array)
	}
	line, err := json.Marshal(answer)
	return append(line, '\n'), err
}
