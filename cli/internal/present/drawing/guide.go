package drawing

import (
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/present/figure"
)

// A Guide explains what a player shows of a film.
type Guide struct {
	Keys []GuideKey `json:"keys,omitempty"`
	Text string     `json:"text"`
}

// A GuideKey says what has a colour.
type GuideKey struct {
	Colour string `json:"colour"`
	Label  string `json:"label"`
}

// PolicyKey explains a policy's two letters.
const PolicyKey = "A policy names what a robot does when it is not behind the ball, then when it is: " +
	"m is move_to_ball, g get_behind_ball and b move_to_back_field."

// meterMeanings are found by a word of a meter's name.
var meterMeanings = [][2]string{
	{"infrared", "infrared rises as something comes near"},
	{"ambient", "ambient rises with a lamp's light"},
	{"camera", "camera is how dark a pixel is"},
	{"floor", "floor is the brightness under the robot"},
	{"reward", "reward is what the robot has just earned"},
	{"neighbour", "neighbour rises as a robot in that sector comes near"},
	{"object", "object rises as one in that sector comes near"},
	{"signal", "signal is the strongest heard in that sector"},
	{"sensed", "sensed gives one of the world's variables, whose own meter is below"},
	{"left motor", "a motor's bar grows from the middle, to the right for forward"},
}

// Guide returns that of the film's player.
func (f Film) Guide() (g Guide) {
	for _, key := range f.legend {
		// A player's paths have one colour and width.
		if key.Marker != nil {
			g.Keys = append(g.Keys, GuideKey{css(key.Colour), strings.TrimSuffix(key.Label, ", and the path's width")})
		}
	}
	if len(f.lamps) > 0 {
		g.Keys = append(g.Keys, GuideKey{css(figure.Yellow), "lamp, which is grey while off"})
	}
	if len(f.meters) == 0 {
		g.Keys = append(g.Keys, GuideKey{css(figure.White), "ball"})
		g.Text = "Each team defends the goal of its colour. Lines trail the ball and the blue team."
		if slices.ContainsFunc(f.bodies, func(b body) bool { return len(b.label) == 2 }) { // a number has one digit
			g.Text += " " + PolicyKey
		}
		return g
	}
	var meanings []string
	for _, meaning := range meterMeanings {
		if slices.ContainsFunc(f.meters, func(m meter) bool { return strings.Contains(" "+m.name+" ", " "+meaning[0]+" ") }) {
			meanings = append(meanings, meaning[1])
		}
	}
	whose := "the robot's"
	if label := f.bodies[0].label; label != "" {
		whose = "robot " + label + "'s"
	}
	g.Text = "A robot's line shows where it faces, and its trail the path so far. The meters are " + whose + " inputs and outputs: " + strings.Join(meanings, "; ") + "."
	if f.learning != nil {
		g.Text += " The matrix has a square for each synapse, blue if positive and orange if negative, and a row for each neuron that receives."
	}
	return g
}
