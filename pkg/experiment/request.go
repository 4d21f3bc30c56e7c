package experiment

import (
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/pkg/problem"
	soccerproblem "github.com/brood/brood/pkg/problem/soccer"
	"github.com/brood/brood/pkg/search/census"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// This file serves the control API's call Evaluate, which has a condition evaluate a caller's own genomes or fixtures.

// mostPoints is the most that one fixture is played for, as in a learning team's games.
const mostPoints = 10_000

// Inputs checks a request against c's problem, and returns its genomes or fixtures as a worker takes them.
func (c Condition) Inputs(request *broodv1.EvaluateRequest) ([][]byte, error) {
	inputs := request.GetGenomes()
	scorer, _ := c.Problem.(problem.Scorer)
	if scorer == nil && len(inputs) > 0 {
		return nil, fmt.Errorf("a %s condition has no genomes to score", c.Kind())
	}
	if _, plays := c.Problem.(*soccerproblem.Matches); !plays && len(request.GetFixtures()) > 0 {
		return nil, fmt.Errorf("fixtures are played under a census condition, and this one is of the kind %s", c.Kind())
	}
	if sides := problem.SidesOf(c.Problem); sides != nil {
		for i, bout := range inputs {
			if _, err := sides.ReadBout(bout); err != nil {
				return nil, fmt.Errorf("genome %d is no bout, as a condition with opponents takes: %w", i, err)
			}
		}
	} else if len(inputs) > 0 {
		size := scorer.Space().Size()
		for i, genome := range inputs {
			if len(genome) < size || len(genome) > size && (c.external() == nil || genome[size] != '{') { // as problem.Input writes it
				return nil, fmt.Errorf("genome %d has %d bytes, where the condition's have %d", i, len(genome), size)
			}
		}
	}
	for i, fixture := range request.GetFixtures() {
		if _, err := soccer.ParseTeam(fixture.GetTeam()); err != nil {
			return nil, fmt.Errorf("fixture %d: %w", i, err)
		}
		if fixture.GetPoints() < 1 || fixture.GetPoints() > mostPoints {
			return nil, fmt.Errorf("fixture %d has %d points, where a game has 1 to %d", i, fixture.GetPoints(), mostPoints)
		}
		inputs = append(inputs, problem.Encode(fixture))
	}
	if len(inputs) == 0 || len(inputs) != len(request.GetSeeds()) {
		return nil, fmt.Errorf("%d genomes or fixtures and %d seeds: give at least one, and a seed for each", len(inputs), len(request.GetSeeds()))
	}
	return inputs, nil
}

// Response decodes the outputs for what Inputs returned.
func (c Condition) Response(outputs [][]byte) (*broodv1.EvaluateResponse, error) {
	response := new(broodv1.EvaluateResponse)
	for _, output := range outputs {
		var message proto.Message
		if _, scores := c.Problem.(problem.Scorer); !scores {
			game := new(broodv1.Game)
			message, response.Games = game, append(response.Games, game)
		} else {
			score := new(broodv1.Score)
			message, response.Scores = score, append(response.Scores, score)
		}
		if err := proto.Unmarshal(output, message); err != nil {
			return nil, err
		}
	}
	return response, nil
}

// Matches returns a condition under which to evaluate the fixtures of teams that do not learn.
func Matches(rules soccer.Rules) Condition {
	return Condition{Search: census.Defaults(), Problem: &soccerproblem.Matches{Rules: rules}}
}

// Requests returns a condition under which to send genomes to an evaluator. The genome's keys are given as JSON.
func Requests(evaluator, genome string, sets []string) (Condition, error) {
	name, _ := json.Marshal(evaluator) // a string always marshals
	// The search is never run, but must be valid and small for the largest genome.
	text := fmt.Appendf(nil, `{"name": "requests", "replications": 1, "evolution": {"optimizer": "random", `+
		`"population": 2, "generations": 1, "evaluator": %s, "genome": %s}}`, name, genome)
	e, err := Source{Name: "the request", Text: text, Sets: sets}.Resolve()
	if err != nil {
		return Condition{}, err
	}
	return e.Conditions[0], nil
}
