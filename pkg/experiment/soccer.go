package experiment

import (
	"github.com/brood/brood/internal/base/setting"
	"github.com/brood/brood/pkg/soccer"
)

func defaultSoccer() *Soccer { return &Soccer{Games: 100, Settings: soccer.DefaultSettings()} }

type soccerRules struct{}

func (soccerRules) has(c Condition) bool            { return c.Soccer != nil }
func (soccerRules) replications() int               { return 10 }
func (soccerRules) defaults() []any                 { return []any{defaultSoccer()} }
func (soccerRules) block(c Condition) *setting.Node { return setting.Encode(c.Soccer) }
func (soccerRules) length(c Condition) int          { return c.Soccer.Games }

func (soccerRules) withLength(c Condition, n int) Condition {
	c.Soccer = new(*c.Soccer)
	c.Soccer.Games = n
	return c
}

func (soccerRules) build(block *setting.Node, _ *library) (Condition, error) {
	s := defaultSoccer()
	if err := block.Decode(s); err != nil {
		return Condition{}, err
	}
	return Condition{Soccer: s}, s.Validate()
}

// censusTeams is the number of ways to choose 4 of 9 policies, with repetition.
const censusTeams = 495

func defaultCensus() *Census { return &Census{Points: 1000, Rules: soccer.DefaultRules()} }

type censusRules struct{}

func (censusRules) has(c Condition) bool                    { return c.Census != nil }
func (censusRules) replications() int                       { return 1 }
func (censusRules) defaults() []any                         { return []any{defaultCensus()} }
func (censusRules) block(c Condition) *setting.Node         { return setting.Encode(c.Census) }
func (censusRules) length(Condition) int                    { return censusTeams }
func (censusRules) withLength(c Condition, _ int) Condition { return c }

func (censusRules) build(block *setting.Node, _ *library) (Condition, error) {
	c := defaultCensus()
	if err := block.Decode(c); err != nil {
		return Condition{}, err
	}
	return Condition{Census: c}, c.Validate()
}
