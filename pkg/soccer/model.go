package soccer

import (
	"fmt"
	"slices"
)

// A Model is a set of motor schemas. The models share the field, the contacts and the referee.
type Model uint8

const (
	// Simple has schemas of brood's own, each a unit vector. A team can pin the ball under them, so
	// random policies beat the control team. It is the zero value because rules that were stored
	// without a model were played under it.
	Simple Model = iota
	// TeamBots has the schemas of Balch's demonstration team in his TeamBots simulator. It is the
	// default in experiment files.
	TeamBots
)

var modelNames = []string{Simple: "simple", TeamBots: "teambots"}

// String returns the model's name in experiment files.
func (m Model) String() string {
	if int(m) >= len(modelNames) {
		return fmt.Sprintf("Model(%d)", m)
	}
	return modelNames[m]
}

// MarshalText returns what String does.
func (m Model) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a model's name.
func (m *Model) UnmarshalText(text []byte) error {
	i := slices.Index(modelNames, string(text))
	if i < 0 {
		return fmt.Errorf("%.40q is not a soccer model: write %s or %s", text, TeamBots, Simple)
	}
	*m = Model(i)
	return nil
}

// DefaultSettings returns what an experiment file that names only this model gets.
func (m Model) DefaultSettings() Settings {
	s := DefaultSettings()
	s.Model = m
	if m == TeamBots {
		s.AvoidRange, s.LearningRate, s.Discount = 1, 0.2, 0.8
	}
	return s
}
