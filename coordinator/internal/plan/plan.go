// Package plan gives the scheduler an experiment as tasks, sizes and costs, in the terms of the store.
package plan

import (
	"fmt"

	"github.com/brood/brood/pkg/experiment"
)

// A Plan is an experiment ready to be scheduled. It never changes.
type Plan struct {
	Name         string
	Replications int
	Conditions   []*Condition
	// Definition is the experiment as it is stored.
	Definition []byte
	// ModelVersion is this build's version of the simulator that the plan needs, or 0 for none.
	ModelVersion int

	experiment *experiment.Experiment
}

// New plans an experiment.
func New(e *experiment.Experiment) (*Plan, error) {
	definition, err := e.Marshal()
	if err != nil {
		return nil, err
	}
	p := &Plan{Name: e.Name, Replications: e.Replications, Definition: definition, experiment: e}
	for _, settings := range e.Conditions {
		c, err := Standalone(settings)
		if err == nil {
			c.seed, c.Reads, c.better = e.Seed, settings.Search.Reads(), settings.Search.Records().Score.Better
			c.Spanned, err = c.spanned(settings)
		}
		if err != nil {
			return nil, fmt.Errorf("condition %s: %w", settings.ShownLabel(), err)
		}
		p.Conditions, p.ModelVersion = append(p.Conditions, c), max(p.ModelVersion, c.Version)
	}
	return p, nil
}

// Parse plans a stored experiment.
func Parse(definition []byte) (*Plan, error) {
	e, err := experiment.Unmarshal(definition)
	if err != nil {
		return nil, err
	}
	return New(e)
}

// A Choice says whose limits a condition gets that is both stored and asked for.
type Choice = experiment.Limits

// The choices of limits.
const (
	LongerLimits = experiment.LongerLimits
	AskedLimits  = experiment.AskedLimits
	StoredLimits = experiment.StoredLimits
)

// Merge returns the plan that covers both p and asked, which is p itself if asked changes nothing.
func (p *Plan) Merge(asked *Plan, limits Choice) (*Plan, error) {
	merged, changed, err := experiment.Merge(p.experiment, asked.experiment, limits)
	if err != nil || !changed {
		return p, err
	}
	return New(merged)
}
