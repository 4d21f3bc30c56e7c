package drawing

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/pkg/soccer"
)

var turf = color.NRGBA{0xee, 0xf5, 0xee, 0xff}

// Pitch returns the stage of a soccer field. The goal that the team defends has its colour.
func Pitch(r soccer.Rules) *Stage {
	field := rectangle(point{}, r.FieldLength, r.FieldWidth)
	return newStage(field, "m", func(p pen) {
		p.fill(turf, field)
		p.line(figure.Faded(figure.Grey, 0.5), 0.7, point{0, -r.FieldWidth / 2}, point{0, r.FieldWidth / 2})
		p.line(figure.Ink, 1.5, field[0], field[1])
		p.line(figure.Ink, 1.5, field[2], field[3])
		p.line(figure.Blue, 2.5, field[3], field[0])
		p.line(figure.Orange, 2.5, field[1], field[2])
	})
}

// trailSeconds is how long the team and the ball leave their trails in an animation.
const trailSeconds = 4

// stallNoticeSeconds is how long a film says why the ball has jumped.
const stallNoticeSeconds = 12

// A Lineup names a soccer team and its robots.
type Lineup struct {
	Name   string
	Robots [soccer.TeamSize]string
	// Rival, if it is not nil, plays in place of the rules' opponent.
	Rival *Lineup
}

// Opponent returns the lineup that l meets under some rules.
func (l Lineup) Opponent(r soccer.Rules) Lineup {
	if l.Rival != nil {
		return *l.Rival
	}
	return Policies(r.Opponent)
}

// Policies returns the lineup of a team of policies.
func Policies(team soccer.Team) Lineup {
	return Lineup{team.String(), [...]string{team[0].String(), team[1].String(), team[2].String(), team[3].String()}, nil}
}

// Networks returns the lineup of an evolved team, whose robots have numbers.
func Networks(name string) Lineup { return Lineup{name, [...]string{"0", "1", "2", "3"}, nil} }

// Champions returns the lineup of an evolved team that meets the champion of a generation.
func Champions(own, rival uint32) Lineup {
	lineup := Networks(fmt.Sprint("generation ", own))
	lineup.Rival = new(Networks(fmt.Sprint("generation ", rival)))
	return lineup
}

// Match returns the film of a team's game against its opponent. The team is dark, as in Balch's Figure 1.
func Match(stage *Stage, r soccer.Rules, team Lineup, frames []soccer.Frame) Film {
	trail := int(trailSeconds / r.TimeStep)
	f := Film{Stage: stage, step: r.TimeStep, legend: []figure.Key{
		{Label: team.Name, Style: figure.Style{Colour: figure.Blue, Marker: draw.CircleGlyph{}}, Bare: true},
		{Label: team.Opponent(r).Name, Style: figure.Style{Colour: figure.Orange, Marker: draw.CircleGlyph{}}, Bare: true},
		{Label: "ball", Style: figure.Style{Colour: figure.Ink}},
	}}
	for _, name := range team.Robots {
		f.bodies = append(f.bodies, body{radius: r.RobotRadius, fill: figure.Blue, ink: figure.White, label: name, trail: trail, trailColour: figure.Blue})
	}
	for _, name := range team.Opponent(r).Robots {
		f.bodies = append(f.bodies, body{radius: r.RobotRadius, fill: figure.Orange, ink: figure.Ink, label: name})
	}
	f.bodies = append(f.bodies, body{radius: r.BallRadius, fill: figure.White, trail: trail, trailColour: figure.Ink})

	resets := func(frame soccer.Frame) int { return frame.Scored + frame.Conceded + frame.Stalls }
	for n, frame := range frames {
		for i, at := range append(frame.Robots[:], frame.Ball) {
			f.bodies[i].track = append(f.bodies[i].track, point{float64(at.X), float64(at.Y)})
		}
		if n > 0 && resets(frame) > resets(frames[n-1]) {
			f.cuts = append(f.cuts, n)
		}
	}
	f.Ending = len(frames) - 1
	if goal := slices.IndexFunc(frames, func(frame soccer.Frame) bool { return frame.Scored+frame.Conceded > 0 }); goal > 0 {
		f.Ending = goal - 1
	}
	f.status = func(n int) string {
		score := fmt.Sprintf("blue %d, orange %d", frames[n].Scored, frames[n].Conceded)
		if frames[n].Stalls > frames[max(0, n-int(stallNoticeSeconds/r.TimeStep))].Stalls {
			return score + ": stalled, so the ball is back at the centre"
		}
		return score
	}
	return f
}
