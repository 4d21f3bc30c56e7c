package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// gamesPerStep makes a task long beside a round trip, and evens out games' lengths between lanes.
// Results do not depend on it.
const gamesPerStep = 10

// learning is the kind whose step is a single task: a soccer team's next games.
type learning struct {
	exact
	experiment *experiment.Experiment
	settings   soccer.Settings
}

func (k learning) Resume(replication int, from store.Checkpoint) (Replication, error) {
	return &soccerRun{seed: k.experiment.TrainingSeed(replication), played: from.Rows, learners: from.State}, nil
}

func (k learning) Check(input, output []byte) error {
	var asked broodv1.Training
	var trained broodv1.Trained
	if err := errors.Join(proto.Unmarshal(input, &asked), proto.Unmarshal(output, &trained)); err != nil {
		return err
	}
	if len(trained.Games) != int(asked.Games) {
		return fmt.Errorf("%d games where %d were asked", len(trained.Games), asked.Games)
	}
	// Playing no games only reads the state. One that cannot be read would become a checkpoint that nobody can resume.
	if _, err := soccer.Train(context.Background(), k.settings, kernel.Portable, []soccer.Training{{First: 1, State: trained.State}}); err != nil {
		return fmt.Errorf("learners' state of %d bytes: %w", len(trained.State), err)
	}
	for i, game := range trained.Games {
		team, err := soccer.ParseTeam(game.Policies)
		if err := cmp.Or(err, checkScore(game, k.settings.Points)); err != nil {
			return err
		}
		if game.Game != asked.FirstGame+uint32(i) || game.Entropy != team.Entropy() || !areShares(game.BehindBall, len(team)) {
			return fmt.Errorf("an impossible record of game %d", game.Game)
		}
	}
	return nil
}

func (learning) Describe(played, _ int) string { return fmt.Sprintf("training from game %d", played) }

func areShares(values []float64, count int) bool {
	for _, v := range values {
		if !(v >= 0 && v <= 1) {
			return false
		}
	}
	return len(values) == count
}

// A soccerRun is one replication of a learning team.
type soccerRun struct {
	seed     uint64
	played   int
	learners []byte
}

func (s *soccerRun) Tasks(length int) Tasks {
	next := &broodv1.Training{FirstGame: uint32(s.played), Games: uint32(min(gamesPerStep, length-s.played)), State: s.learners}
	return Tasks{Inputs: [][]byte{encode(next)}, Seeds: []uint64{s.seed}}
}

func (s *soccerRun) Advance(outputs [][]byte) (Step, error) {
	var trained broodv1.Trained
	if err := proto.Unmarshal(outputs[0], &trained); err != nil {
		return Step{}, err
	}
	step := Step{Evaluated: len(trained.Games)}
	step.State = trained.State
	for _, game := range trained.Games {
		step.Rows = append(step.Rows, &broodv1.Row{Value: &broodv1.Row_Game{Game: game}})
	}
	s.played, s.learners = s.played+len(trained.Games), trained.State
	return step, nil
}

// encode marshals a message that holds no text of a user's, which cannot fail.
func encode(m proto.Message) []byte {
	encoded, _ := proto.Marshal(m)
	return encoded
}
