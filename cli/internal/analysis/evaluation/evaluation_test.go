package evaluation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func TestLocalGamesAreThoseOfTheSimulator(t *testing.T) {
	rules, request := soccer.DefaultRules(), new(broodv1.EvaluateRequest)
	var fixtures []soccer.Fixture
	for i, team := range soccer.Teams()[200:211] {
		fixtures = append(fixtures, soccer.Fixture{Team: team, Points: 1, Seed: uint64(i)})
		request.Fixtures = append(request.Fixtures, &broodv1.Fixture{Team: team.String(), Points: 1})
		request.Seeds = append(request.Seeds, uint64(i))
	}
	want, err := soccer.Play(t.Context(), rules, kernel.Best(), fixtures)
	// The plain model takes four games at a time, so that the threads share these.
	got, err2 := Local{Threads: 3, Kernel: kernel.Portable}.Evaluate(t.Context(), experiment.Matches(rules), request)
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	for i, game := range got.Games {
		if int(game.Steps) != want[i].Steps || int(game.Scored) != want[i].Scored {
			t.Errorf("game %d is %v, want %+v", i, game, want[i])
		}
	}
}

// An echo is a cluster that gives each genome its seed as its fitness, and gives up on the seed bad.
type echo struct {
	broodv1.ControlServiceClient
	bad    uint64
	series chan string
}

func (e echo) Evaluate(_ context.Context, request *broodv1.EvaluateRequest, _ ...grpc.CallOption) (*broodv1.EvaluateResponse, error) {
	e.series <- request.Series
	if at := slices.Index(request.Seeds, e.bad); at >= 0 {
		return nil, status.Errorf(codes.Aborted, "evaluation %d failed: no licence", at)
	}
	response := &broodv1.EvaluateResponse{Warnings: []string{"noisy"}}
	for _, seed := range request.Seeds {
		response.Scores = append(response.Scores, &broodv1.Score{Fitness: float64(seed)})
	}
	return response, nil
}

func TestALargeRequestTravelsInPieces(t *testing.T) {
	const genomes = 5000
	c, err := experiment.Requests("sim", `{"bits": 8}`, nil)
	if err != nil {
		t.Fatal(err)
	}
	request := new(broodv1.EvaluateRequest)
	for seed := range uint64(genomes) {
		request.Genomes, request.Seeds = append(request.Genomes, []byte{1}), append(request.Seeds, seed)
	}
	cluster := echo{bad: genomes, series: make(chan string, genomes)}
	response, err := OnCluster(t.Context(), cluster, c, request)
	if err != nil || len(cluster.series) < 2 || len(response.Warnings) != 1 {
		t.Fatalf("want several calls, and their warning once; got %q and %v", response.GetWarnings(), err)
	}
	if first, second := <-cluster.series, <-cluster.series; first != second {
		t.Errorf("the calls are of the series %q and %q", first, second)
	}
	for i, score := range response.Scores {
		if score.GetFitness() != float64(i) {
			t.Fatalf("genome %d has the score %v", i, score)
		}
	}

	cluster.bad = 4321
	_, err = OnCluster(t.Context(), cluster, c, request)
	if failure, ok := errors.AsType[*Failure](err); !ok || *failure != (Failure{4321, "failed: no licence"}) {
		t.Errorf("got %v, want the place of the failure in the whole request", err)
	}
}

func TestRequestsAreGroupedByTheirProblem(t *testing.T) {
	lines := []string{
		`{"genome": [0.5, -2], "seed": 7}`, `{"genome": "b0110"}`, `{"genome": [1, 2], "parameters": []}`,
		`{"genome": [1, 2], "parameters": {"g": 1}}`, `{"genome": {"legs": 4, "gait": "trot"}}`, `{"genome": {"gait": "walk", "legs": 6}}`,
		`{"genome": [3, 4]}`, `{"genome": [5, 6], "parameters": {"g": 1.0, "wind": {"x": 1, "y": 2}}}`,
	}
	var requests []*Request
	for _, line := range lines {
		r, err := ParseRequest([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		requests = append(requests, r)
	}
	var got []string
	for _, g := range Groups(requests) {
		c, call, _, err := g.Pose("sim", []string{"parameters.wind.y=3.0"})
		if err != nil {
			t.Fatal(err)
		}
		space := c.Problem.(problem.Scorer).Space()
		last := call.Genomes[len(call.Genomes)-1]
		got = append(got, fmt.Sprint(g.Places, call.Seeds, " ", space.Format(last[:space.Size()]), string(last[space.Size():])))
	}
	want := []string{`[0 2 6 3 7] [7 0 0 0 0] [5,6]{"g":1.0,"wind":{"x":1,"y":3.0}}`, "[1] [0] b0110", `[4 5] [0 0] {"gait":"walk","legs":6}`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
