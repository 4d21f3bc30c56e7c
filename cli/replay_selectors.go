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
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	soccerproblem "github.com/brood/brood/pkg/problem/soccer"
	"github.com/brood/brood/pkg/soccer"
)

// evolvedGames replays the games of a champion's trial. A file shows the first of them, or that of --epoch.
func (r *replayer) evolvedGames(e *results.Experiment, c champion.Champion) error {
	of := e.Conditions[c.Condition]
	s, meetsChampion, err := r.gameSettings(e, of)
	if err != nil {
		return err
	}
	trial := soccer.Trial{Genome: c.GetChampion(), Seed: replay.Seed(e, c)}
	lineup := drawing.Networks("evolved")
	if meetsChampion {
		rival, err := r.rival(e, c)
		if err != nil {
			return err
		}
		trial.Opponent, lineup = rival.GetChampion(), drawing.Champions(c.GetGeneration(), rival.GetGeneration())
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
	var listed []map[string]int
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
		listed = append(listed, map[string]int{
			"epoch": epoch, "scored": game.Scored, "conceded": game.Conceded, "stalls": game.Stalls, "steps": game.Steps,
		})
	}
	if r.out.format != "" && len(games) > 1 {
		r.cmd.PrintErrf("The file shows the first of %d games. Choose another with --epoch.\n", len(games))
	}
	fitness, share := s.Fitness(games), soccerproblem.PooledShare(scored, conceded)
	own := !meetsChampion && len(*r.sets) == 0 && r.refuse("", []string{"seed", "epoch", "opponent", "points"}) == nil
	if *r.asJSON {
		err = json.NewEncoder(r.scoreOutput()).Encode(map[string]any{
			"condition": of.Label, "replication": c.Replication, "generation": c.GetGeneration(), "opponent": opponent,
			"seed": trial.Seed, "seed_text": strconv.FormatUint(trial.Seed, 10), "own_trial": own,
			"recorded": c.Fitness(e), "fitness": fitness, "share": share, "epochs": listed,
		})
	} else {
		_, err = fmt.Fprintf(r.scoreOutput(), "%s\nAgainst %s: fitness %s, with %.0f%% of the points.\n",
			rows, opponent, words.Round(fitness), 100*share)
	}
	if err == nil && own && fitness != c.Fitness(e) {
		return errOtherModel(e)
	}
	if err == nil && meetsChampion {
		return r.checkOwnBout(e, c)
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
