package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/cli/internal/present/replayfile"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/soccer"
)

// game plays under the rules of an experiment or, if e is nil, the default ones.
func (r *replayer) game(e *results.Experiment) error {
	team, condition, err := r.homeTeam(e)
	if err != nil {
		return err
	}
	if condition, err = condition.With(*r.sets); err != nil {
		return usage.Wrap(err)
	}
	played := results.Describe(condition, 0)
	rules, fixture := *played.Rules, soccer.Fixture{Team: team, Points: soccer.DefaultSettings().Points, Seed: r.seed}
	if rules.Opponent, err = r.awayTeam(rules.Opponent); err != nil {
		return err
	}
	if r.cmd.Flags().Changed("points") {
		fixture.Points = r.points
	} else if results.HasGames(played) {
		fixture.Points = played.Points
	}
	game, frames, err := soccer.Replay(rules, fixture)
	if err != nil {
		return usage.Errorf("%w; see --points", err)
	}
	if err := r.saveGame(fmt.Sprint("seed ", r.seed), rules, drawing.Policies(team), frames); err != nil {
		return err
	}
	if *r.asJSON {
		return json.NewEncoder(r.scoreOutput()).Encode(map[string]any{
			"team": team, "opponent": rules.Opponent, "seed": r.seed, "seed_text": strconv.FormatUint(r.seed, 10),
			"scored": game.Scored, "conceded": game.Conceded, "stalls": game.Stalls, "steps": game.Steps,
		})
	}
	_, err = fmt.Fprintf(r.scoreOutput(), "%s against %s: %d:%d, after %s and %s.\n",
		team, rules.Opponent, game.Scored, game.Conceded, words.Count(game.Steps, "step"), words.Count(game.Stalls, "stall"))
	return err
}

// saveGame writes the file that -o asks for, if any.
func (r *replayer) saveGame(origin string, rules soccer.Rules, team drawing.Lineup, frames []soccer.Frame) error {
	if r.out.isOneOf(tableFormats) {
		return r.out.tabulate(replayfile.GameColumns(), func(out table.Writer) error { return replayfile.TabulateGame(out, frames) })
	}
	if r.out.format == "" {
		return nil
	}
	return r.out.save(replayfile.DrawGame(r.out.format, origin, rules, team, frames, ifGiven(r.cmd, "at", r.moment)))
}

// homeTeam returns the typed or learned team, and the condition whose rules it plays under.
func (r *replayer) homeTeam(e *results.Experiment) (team soccer.Team, c experiment.Condition, err error) {
	if r.team == "" {
		side, err := r.learned("The team", e, r.selected)
		return side.Team, e.Conditions[side.Condition].Condition, err
	}
	if err := r.refuse("a typed team", []string{"replication", "game"}); err != nil {
		return team, c, err
	}
	if team, err = soccer.ParseTeam(r.team); err != nil {
		return team, c, usage.Errorf("--team: %w", err)
	}
	if e == nil {
		defaults, err := experiment.Source{Text: []byte("{name: game, soccer: {}}")}.Resolve()
		if err != nil {
			return team, c, err
		}
		return team, defaults.Conditions[0], nil
	}
	i, err := e.Find(r.selected.labels...)
	if err != nil {
		return team, c, usage.Errorf("choose the rules with --condition: %w", err)
	}
	return team, e.Conditions[i].Condition, nil
}

func (r *replayer) awayTeam(usual soccer.Team) (soccer.Team, error) {
	team, notATeam := soccer.ParseTeam(r.opponent)
	if r.opponent == "" {
		team, notATeam = usual, nil
	}
	if notATeam == nil {
		return team, r.refuse("an opponent with fixed policies; give --opponent the name of an experiment",
			[]string{"opponent-condition", "opponent-replication", "opponent-game", "opponent-generation"})
	}
	if strings.ContainsAny(r.opponent, " ,") {
		return team, usage.Errorf("--opponent: %w", notATeam)
	}
	e, err := results.Open(r.cmd.Context(), r.client, r.opponent)
	if status.Code(err) == codes.NotFound {
		return team, usage.Errorf("--opponent is neither a team nor an experiment: %w", errors.Join(notATeam, err))
	}
	if err != nil {
		return team, err
	}
	side, err := r.learned("The opponent", e, r.opposing)
	return side.Team, err
}

// learned returns the best of an experiment's selected teams, and names it on standard error.
func (r *replayer) learned(role string, e *results.Experiment, s *selection) (replay.Side, error) {
	if e.Any(results.HasSelectors) {
		return replay.Side{}, usage.Errorf("the teams of %s are networks, which play only at home: name it first, and the other team after --opponent", e.Name)
	}
	if !e.Any(results.PlaysSoccer) {
		return replay.Side{}, usage.Errorf("%s evolves robots, and has no soccer teams", e.Name)
	}
	choice, err := s.choice(e)
	if err != nil {
		return replay.Side{}, err
	}
	if err := e.CheckModel(); err != nil {
		return replay.Side{}, err
	}
	history, err := e.History(r.cmd.Context())
	if err != nil {
		return replay.Side{}, err
	}
	sides, err := replay.Sides(history, choice)
	switch {
	case err != nil:
		return replay.Side{}, err
	case len(sides) == 0 && s.generation >= 0:
		return replay.Side{}, usage.Errorf("%s has no game %d there; games count from 0", e.Name, s.generation)
	case len(sides) == 0:
		return replay.Side{}, fmt.Errorf("%s has no team there yet", e.Name)
	}
	best, among := sides[0], ""
	if len(sides) > 1 {
		among = fmt.Sprintf(", the best of %d", len(sides))
	}
	r.cmd.PrintErrf("%s is %s, of %s, %s%s.\n", role, best.Team, e.Conditions[best.Condition].ShownLabel(), best.Origin, among)
	return best, nil
}
