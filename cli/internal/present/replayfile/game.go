package replayfile

import (
	"fmt"

	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/soccer"
)

// DrawGame returns a picture, an animation or a player of a game. A picture shows the given
// second or, if that is nil, the moment before the first goal.
// origin, such as a cell and a seed, follows the teams' names in the title.
func DrawGame(format, origin string, rules soccer.Rules, team drawing.Lineup, frames []soccer.Frame, second *float64) ([]byte, error) {
	film := drawing.Match(drawing.Pitch(rules), rules, team, frames)
	title := fmt.Sprintf("%s against %s, %s", team.Name, team.Opponent(rules).Name, origin)
	switch format {
	case "gif":
		return film.GIF(title)
	case "html":
		return report.Player(title, []report.Scene{{Name: title, Film: film}}).HTML()
	}
	frame, length := film.Ending, float64(len(frames)-1)*rules.TimeStep
	if second != nil {
		if !(*second >= 0 && *second <= length) {
			return nil, usage.Errorf("--at must lie between 0 and the game's %.2f seconds, not %v", length, *second)
		}
		frame = film.Frame(*second)
	}
	return film.Still(fmt.Sprintf("%s, after %.1f s", title, float64(frame)*rules.TimeStep), figure.Column, frame).Encode(figure.Format(format))
}

// GameColumns names what TabulateGame writes.
func GameColumns() []string {
	columns := []string{"step", "scored", "conceded", "stalls", "ball_x", "ball_y"}
	for _, side := range []string{"team", "opponent"} {
		for robot := range soccer.TeamSize {
			for _, part := range []string{"x", "y", "assemblage"} {
				columns = append(columns, fmt.Sprintf("%s_%d_%s", side, robot, part))
			}
		}
	}
	return columns
}

// TabulateGame writes a row for the kick-off, and one after each step.
func TabulateGame(out table.Writer, frames []soccer.Frame) error {
	var row []any
	for step, f := range frames {
		row = append(row[:0], step, f.Scored, f.Conceded, f.Stalls, f.Ball.X, f.Ball.Y)
		for i, at := range f.Robots {
			row = append(row, at.X, at.Y, f.Assemblages[i].String())
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	return nil
}
