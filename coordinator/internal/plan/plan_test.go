package plan_test

import (
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator/internal/plan"
	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func condition(block string) *plan.Condition {
	return must(plan.New(must(experiment.Source{Text: []byte("{name: test, " + block + "}")}.Resolve()))).Conditions[0]
}

func TestAGenerationsRow(t *testing.T) {
	failed := math.NaN()
	for _, c := range []struct {
		direction         string
		fitness           []float64
		best, mean, worst float64
		champion, failed  uint32
	}{
		{"maximize", []float64{2, 7, -3, 0}, 7, 1.5, -3, 1, 0},
		{"minimize", []float64{2, 7, -3, 0}, -3, 1.5, 7, 2, 0},
		{"minimize", []float64{failed, 5, failed, 1}, 1, 3, 5, 3, 2},
		{"maximize", []float64{failed, failed, -4, failed}, -4, -4, -4, 2, 3},
	} {
		r := must(condition("evolution: {evaluator: e, genome: {reals: 2}, population: 4, failed_rank_last: true, direction: "+c.direction+"}").Resume(0, store.Checkpoint{}))
		tasks := r.Tasks(1)
		var outputs [][]byte
		for _, f := range c.fitness {
			outputs = append(outputs, must(proto.Marshal(&broodv1.Score{Fitness: f, Failed: math.IsNaN(f)})))
		}
		want := &broodv1.Generation{
			Best: c.best, Mean: c.mean, Worst: c.worst, Evaluations: 4, Failed: c.failed,
			Champion: tasks.Inputs[c.champion], ChampionIndex: c.champion,
		}
		if got := must(r.Advance(outputs)).Rows[0].GetGeneration(); !proto.Equal(got, want) {
			t.Errorf("%s %v gives %v, want %v", c.direction, c.fitness, got, want)
		}
	}
}

func TestTheMeanOfHugeFitnessIsFinite(t *testing.T) {
	r := must(condition("evolution: {evaluator: e, genome: {reals: 2}, population: 4}").Resume(0, store.Checkpoint{}))
	r.Tasks(1)
	penalty := must(proto.Marshal(&broodv1.Score{Fitness: -math.MaxFloat64}))
	row := must(r.Advance([][]byte{penalty, penalty, nil, nil})).Rows[0].GetGeneration()
	if row.Mean != -math.MaxFloat64/2 {
		t.Errorf("the mean of two zeros and two of the lowest number is %v", row.Mean)
	}
}

func TestTheMeanOfEqualFitnessIsThatFitness(t *testing.T) {
	r := must(condition("evolution: {evaluator: e, genome: {reals: 2}, population: 3}").Resume(0, store.Checkpoint{}))
	r.Tasks(1)
	tenth := must(proto.Marshal(&broodv1.Score{Fitness: 0.1}))
	if row := must(r.Advance([][]byte{tenth, tenth, tenth})).Rows[0].GetGeneration(); row.Mean != 0.1 {
		t.Errorf("the mean of three times 0.1 is %v", row.Mean)
	}
}

func TestACensusPlaysEachTeamForItsPoints(t *testing.T) {
	c := condition("census: {points: 25}")
	r, teams := must(c.Resume(0, store.Checkpoint{})), map[string]bool{}
	for len(teams) < c.Length {
		var outputs [][]byte
		for _, input := range r.Tasks(c.Length).Inputs {
			var fixture broodv1.Fixture
			if err := proto.Unmarshal(input, &fixture); err != nil {
				t.Fatal(err)
			}
			outputs = append(outputs, must(proto.Marshal(&broodv1.Game{Scored: fixture.Points - 1, Conceded: 1})))
		}
		for _, row := range must(r.Advance(outputs)).Rows {
			team := row.GetTeam()
			if team.Scored != 22 || team.Conceded != 3 || teams[team.Team] {
				t.Fatalf("after games of 10, 10 and 5 points, the row is %v", team)
			}
			teams[team.Team] = true
		}
	}
	if len(teams) != 495 {
		t.Errorf("%d teams played", len(teams))
	}
}

func TestImpossibleGamesAreRefused(t *testing.T) {
	c := condition("soccer: {games: 2, points: 1}")
	tasks := must(c.Resume(0, store.Checkpoint{})).Tasks(c.Length)
	sound := must(c.Reference(tasks.Seeds[0], tasks.Inputs[0]))
	if err := c.Check(tasks.Inputs[0], sound); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(*broodv1.Trained){
		"1 games where 2":  func(r *broodv1.Trained) { r.Games = r.Games[1:] },
		"state of 0 bytes": func(r *broodv1.Trained) { r.State = nil },
		"state of 8 bytes": func(r *broodv1.Trained) { r.State = r.State[:8] },
		"a score of 2 to":  func(r *broodv1.Trained) { r.Games[0].Scored = 2 },
		"record of game 0": func(r *broodv1.Trained) { r.Games[0].Entropy = math.NaN() },
		"record of game 1": func(r *broodv1.Trained) { r.Games[1].BehindBall[2] = 1.5 },
	} {
		var trained broodv1.Trained
		if err := proto.Unmarshal(sound, &trained); err != nil {
			t.Fatal(err)
		}
		spoil(&trained)
		if err := c.Check(tasks.Inputs[0], must(proto.Marshal(&trained))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTasksAreNamedInTheUsersWords(t *testing.T) {
	for block, want := range map[string]string{
		"evolution: {}":        "individual 7 of generation 10",
		"soccer: {}":           "training from game 10",
		"census: {points: 25}": "game 1 of team " + soccer.Teams()[12].String(),
	} {
		if got := condition(block).Describe(10, 7); got != want {
			t.Errorf("%s gives %q, want %q", block, got, want)
		}
	}
}
