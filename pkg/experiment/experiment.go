// Package experiment reads experiment files, expands their sweeps into conditions, and decides
// whether one experiment extends another.
//
// Load gathers a file and the files that it names into a Source, which can travel. Resolve turns a
// Source into an Experiment, in which every default is filled in and every named file is read in.
// An Experiment's results depend on nothing else.
package experiment

import (
	"maps"
	"slices"

	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
)

// An Experiment is one or more conditions of one kind, each run Replications times.
// Its conditions may share slices and maps, so treat it as read-only.
type Experiment struct {
	Name         string      `json:"name"`
	Description  string      `json:"description,omitempty"`
	Seed         uint64      `json:"seed"`
	Replications int         `json:"replications"`
	Conditions   []Condition `json:"conditions"`
}

// A Condition is one point of a sweep: a search, and the problem that evaluates its trials.
type Condition struct {
	// Label is "controller=plastic,hidden=2", or "default" without a sweep. People read [Condition.ShownLabel].
	Label string
	// Swept holds the label's keys and values. It lacks a swept key that does not apply here.
	Swept   map[string]string
	Search  search.Search
	Problem problem.Problem
}

// Length returns the rows that a replication ends with: its generations, games or teams. With a
// target, or a budget and a population that grows, it may end with fewer.
func (c Condition) Length() int { return c.Search.Limits().Length }

// Kind returns the kind that all of e's conditions share.
func (e *Experiment) Kind() Kind { return e.Conditions[0].Kind() }

// SweptKeys returns the keys that appear in any label, sorted.
func (e *Experiment) SweptKeys() []string {
	keys := map[string]string{}
	for _, c := range e.Conditions {
		maps.Copy(keys, c.Swept)
	}
	return slices.Sorted(maps.Keys(keys))
}

// Replication returns one of a condition's replications, by its number.
func (e *Experiment) Replication(n int) search.Replication {
	return search.Replication{Seed: e.Seed, Number: n}
}
