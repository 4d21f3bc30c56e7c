package external

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// appendRequest appends the line that asks for one evaluation.
func (t *Task) appendRequest(line []byte, id uint64, genome []byte, seed uint32) []byte {
	line = strconv.AppendUint(append(line, `{"id":`...), id, 10)
	line = strconv.AppendUint(append(line, `,"seed":`...), uint64(seed), 10)
	line = append(line, `,"genome":[`...)
	for i, value := range t.space.Values(genome) {
		if i > 0 {
			line = append(line, ',')
		}
		start := len(line)
		line = strconv.AppendFloat(line, value, 'g', -1, 64)
		// A gene that rests on a bound of 5 must not turn into an integer in Python.
		if t.space.Reals > 0 && value == float64(int64(value)) && !bytes.ContainsAny(line[start:], ".e") {
			line = append(line, ".0"...)
		}
	}
	line = append(append(line, `],"parameters":`...), t.parameters...)
	return append(line, "}\n"...)
}

// A reply is a JSON object from an evaluator, with its values still as they were written.
type reply struct {
	ID, Fitness, Metrics, Version json.RawMessage
	Genome                        json.RawMessage // shows a request that was merely printed back
}

// nonFinite matches JSON's strings, and outside them what Python and C print for numbers that JSON lacks.
var nonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+]?\b(?i:nan|infinity|inf)\b`)

// findReply looks for the answer to request id in a line. A print that lacked its newline may stand before it.
func findReply(line []byte, id uint64) (r reply, before []byte, found bool) {
	const maxStarts = 16 // keeps a long line of braces from taking quadratic time
	start := 0
	for range maxStarts {
		skip := bytes.IndexByte(line[start:], '{')
		if skip < 0 {
			break
		}
		start += skip
		if r, ok := parseReply(line[start:]); ok {
			n, isNumber := number(bytes.Trim(r.ID, `"`))
			return r, line[:start], isNumber && n == float64(id) && (r.Fitness != nil || r.Genome == nil)
		}
		start++
	}
	return reply{}, nil, false
}

func parseReply(text []byte) (r reply, ok bool) {
	if json.Unmarshal(text, &r) == nil {
		return r, true
	}
	text = nonFinite.ReplaceAllFunc(text, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return []byte("null")
	})
	return r, json.Unmarshal(text, &r) == nil
}

// answer reads the reply that was found in line.
func (r reply) answer(line []byte) (a Answer, err error) {
	if r.Version != nil && json.Unmarshal(r.Version, &a.Version) != nil {
		a.Version = string(r.Version)
	}
	var ok bool
	if a.Fitness, ok = number(r.Fitness); !ok {
		return a, &failure{error: fmt.Errorf(`answered with no finite number as "fitness": %s`, excerpt(line))}
	}
	a.Metrics, err = parseMetrics(r.Metrics)
	return a, err
}

// parseMetrics takes true and false for 1 and 0, and leaves out a metric that has no finite value.
func parseMetrics(text json.RawMessage) (map[string]float64, error) {
	if text == nil || string(text) == "[]" { // the empty table of Lua, PHP and R
		return nil, nil
	}
	var values map[string]json.RawMessage
	if json.Unmarshal(text, &values) != nil {
		return nil, fmt.Errorf(`gave %s as "metrics", which should be names with numbers, as in {"distance": 1.5}`, excerpt(text))
	}
	metrics := make(map[string]float64, len(values))
	for name, value := range values {
		switch value[0] {
		case '"', '[', '{':
			return nil, fmt.Errorf("gave %s for the metric %q, which should be a number", excerpt(value), name)
		case 't':
			metrics[name] = 1
		case 'f':
			metrics[name] = 0
		}
		if x, ok := number(value); ok {
			metrics[name] = x
		}
	}
	return metrics, nil
}

func number(text []byte) (float64, bool) {
	x, err := strconv.ParseFloat(string(text), 64)
	return x, err == nil && finite(x)
}

// silenceHint guesses why an evaluator has not answered request id, from the last stray line that it printed.
func silenceHint(stray string, id uint64) string {
	_, isJSON := parseReply([]byte(stray))
	switch {
	case isJSON && strings.Contains(stray, `"fitness"`):
		return fmt.Sprintf(`an answer must repeat its request's "id", here %d, but it printed %s`, id, stray)
	case strings.Contains(stray, "fitness") && strings.Contains(stray, "{"), stray == "}":
		return "an answer must be JSON on one line (in Python, use json.dumps), but it printed " + stray
	}
	return "it must answer each line as it comes, end the answer's line, and flush standard output (in Python, print(..., flush=True))"
}
