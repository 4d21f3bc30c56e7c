package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/cli/internal/present/replayfile"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	soccerproblem "github.com/brood/brood/pkg/problem/soccer"
	"github.com/brood/brood/pkg/soccer"
)

// An evolvedOutcome is the score of an evolved team's replay, as JSON.
type evolvedOutcome struct {
	Condition   string       `json:"condition"`
	Replication int          `json:"replication"`
	Generation  uint32       `json:"generation"`
	Opponent    string       `json:"opponent"`
	Seed        uint64       `json:"seed"`
	SeedText    string       `json:"seed_text"`
	OwnTrial    bool         `json:"own_trial"`
	Recorded    float64      `json:"recorded"`
	Fitness     float64      `json:"fitness"`
	Share       float64      `json:"share"`
	Epochs      *table.Table `json:"epochs"`
	*replayfile.Meeting
}

// evolvedGames replays the games of a champion's trial. A file shows the first of them, or that of --epoch.
func (r *replayer) evolvedGames(e *results.Experiment, c champion.Champion) error {
	of := e.Conditions[c.Condition]
	s, meetsChampion, err := r.gameSettings(e, of)
	if err != nil {
		return err
	}
	trial := soccer.Trial{Genome: c.GetChampion(), Seed: replay.Seed(e, c)}
	lineup := drawing.Networks("evolved")
	var meeting *replayfile.Meeting
	if meetsChampion {
		if c.Opponent, err = r.rival(e, c); err != nil {
			return err
		}
		if meeting, err = r.meeting(e, c); err != nil {
			return err
		}
		trial.Opponent, lineup = c.Opponent.GetChampion(), drawing.Champions(c.GetGeneration(), c.Opponent.GetGeneration())
	}
	opponent := lineup.Opponent(s.Soccer.Rules).Name
	if r.cmd.Flags().Changed("seed") {
		trial.Seed = r.seed
	}
	first, last := 0, s.Epochs-1
	if r.epoch != champion.All {
		first, last = r.epoch, r.epoch
	}
	var games []soccer.Game
	var scored, conceded float64
	rows := table.New("epoch", "scored", "conceded", "stalls", "steps")
	for epoch := first; epoch <= last; epoch++ {
		game, frames, err := s.Replay(r.cmd.Context(), trial, epoch)
		if err != nil {
			return usage.Wrap(err)
		}
		if epoch == first {
			if err := r.saveGame(fmt.Sprint(report.Champion(e, c), ", seed ", trial.Seed), s.Soccer.Rules, lineup, frames); err != nil {
				return err
			}
		}
		games, scored, conceded = append(games, game), scored+float64(game.Scored), conceded+float64(game.Conceded)
		rows.Add(epoch, game.Scored, game.Conceded, game.Stalls, game.Steps)
	}
	if r.out.format != "" && len(games) > 1 {
		r.cmd.PrintErrf("The file shows the first of %d games. Choose another with --epoch.\n", len(games))
	}
	fitness, share := s.Fitness(games), soccerproblem.PooledShare(scored, conceded)
	own := !meetsChampion && len(*r.sets) == 0 && r.refuse("", []string{"seed", "epoch", "opponent", "points"}) == nil
	if *r.asJSON {
		err = json.NewEncoder(r.scoreOutput()).Encode(evolvedOutcome{
			Condition: of.Label, Replication: c.Replication, Generation: c.GetGeneration(), Opponent: opponent,
			Seed: trial.Seed, SeedText: strconv.FormatUint(trial.Seed, 10), OwnTrial: own,
			Recorded: c.Fitness(e), Fitness: fitness, Share: share, Epochs: rows, Meeting: meeting,
		})
	} else {
		_, err = fmt.Fprintf(r.scoreOutput(), "%s\nAgainst %s: fitness %s, with %.0f%% of the points.\n",
			rows, opponent, words.Round(fitness), 100*share)
	}
	if err == nil && own && fitness != c.Fitness(e) {
		return errOtherModel(e)
	}
	return err
}

// gameSettings returns those of a condition that evolves soccer teams, as the flags change them, and whether
// another champion is the opponent.
func (r *replayer) gameSettings(e *results.Experiment, of *results.Condition) (s soccer.Evolved, meetsChampion bool, err error) {
	if err := cmp.Or(r.refuse("soccer", []string{"start"}), e.CheckModel()); err != nil {
		return s, false, err
	}
	changed, err := fresh.Vary(of, *r.sets)
	if err != nil {
		return s, false, err
	}
	if s = *changed.Selectors; r.cmd.Flags().Changed("points") {
		s.Soccer.Points = r.points
	}
	if r.opponent == soccerproblem.Champions || r.opponent == "" && results.Coevolves(changed) {
		return s, true, r.refuse("a champion as the opponent; use --opponent-generation", []string{"opponent-game"})
	}
	s.Soccer.Opponent, err = r.awayTeam(s.Soccer.Opponent)
	return s, false, err
}
