package plan

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// pointsPerGame cuts a team's points into games, which can be played side by side.
const pointsPerGame = 10

// census is the kind whose step is some of the 495 teams, and whose task is one game.
type census struct {
	exact
	experiment *experiment.Experiment
	points     int
}

func (k census) gamesPerTeam() int { return (k.points + pointsPerGame - 1) / pointsPerGame }

// teamsPerStep gives a step enough games for a cluster, and the census enough steps to show progress.
func (k census) teamsPerStep() int { return max(1, min(99, 10_000/k.gamesPerTeam())) }

func (k census) Resume(replication int, from store.Checkpoint) (Replication, error) {
	return &censusRun{census: k, replication: replication, teams: soccer.Teams(), done: from.Rows}, nil
}

func (census) Check(input, output []byte) error {
	var fixture broodv1.Fixture
	var game broodv1.Game
	if err := errors.Join(proto.Unmarshal(input, &fixture), proto.Unmarshal(output, &game)); err != nil {
		return err
	}
	return checkScore(&game, int(fixture.Points))
}

func checkScore(game *broodv1.Game, points int) error {
	if game.Steps == 0 || uint64(game.Scored)+uint64(game.Conceded) > uint64(points) {
		return fmt.Errorf("a score of %d to %d after %d steps, in a game of %d points", game.Scored, game.Conceded, game.Steps, points)
	}
	return nil
}

func (k census) Describe(teams, task int) string {
	return fmt.Sprintf("game %d of team %s", task%k.gamesPerTeam(), soccer.Teams()[teams+task/k.gamesPerTeam()])
}

// A censusRun is one replication of a census.
type censusRun struct {
	census
	replication int
	teams       []soccer.Team
	done        int
}

func (s *censusRun) Tasks(length int) Tasks {
	var tasks Tasks
	for team := s.done; team < min(s.done+s.teamsPerStep(), length); team++ {
		for game := range s.gamesPerTeam() {
			points := min(pointsPerGame, s.points-game*pointsPerGame)
			tasks.Inputs = append(tasks.Inputs, encode(&broodv1.Fixture{Team: s.teams[team].String(), Points: uint32(points)}))
			tasks.Seeds = append(tasks.Seeds, s.experiment.CensusSeed(s.replication, team, game))
		}
	}
	return tasks
}

func (s *censusRun) Advance(outputs [][]byte) (Step, error) {
	step := Step{Evaluated: len(outputs)}
	for games := range slices.Chunk(outputs, s.gamesPerTeam()) {
		team := s.teams[s.done]
		row := &broodv1.Team{Team: team.String(), Entropy: team.Entropy()}
		for _, output := range games {
			var game broodv1.Game
			if err := proto.Unmarshal(output, &game); err != nil {
				return Step{}, err
			}
			row.Scored, row.Conceded, row.Stalls = row.Scored+game.Scored, row.Conceded+game.Conceded, row.Stalls+game.Stalls
		}
		step.Rows = append(step.Rows, &broodv1.Row{Value: &broodv1.Row_Team{Team: row}})
		s.done++
	}
	return step, nil
}
