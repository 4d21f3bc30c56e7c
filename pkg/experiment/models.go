package experiment

import (
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/problem"
	arenaproblem "github.com/brood/brood/pkg/problem/arena"
	soccerproblem "github.com/brood/brood/pkg/problem/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// models lists the built-in simulators.
var models = []problem.Model{arenaproblem.Model, soccerproblem.Model, soccerproblem.SelectorsModel}

// Models returns the built-in simulators, each with the known answer that a kernel gives.
func Models(k kernel.Kernel) ([]*broodv1.Model, error) {
	return SomeModels(k, func(string) bool { return true })
}

// ExpectedModels is what Models gives on the plain model. It computes nothing, so that a start is quick.
func ExpectedModels() ([]*broodv1.Model, error) {
	return SomeModels(kernel.Portable, func(string) bool { return false })
}

// UsesModel reports whether a condition of e runs on the built-in simulator of that name.
func (e *Experiment) UsesModel(name string) bool {
	return slices.ContainsFunc(e.Conditions, func(c Condition) bool { return c.Problem.Traits().Model == name })
}

// OptimizerVersions returns the latest version of each optimiser that a worker may have to breed with, by its name.
func OptimizerVersions() map[string]uint32 { return evolve.Versions() }

// SomeModels is Models with only some answers computed. The others are as expected.
func SomeModels(k kernel.Kernel, computed func(model string) bool) (list []*broodv1.Model, _ error) {
	for _, m := range models {
		answer, err := hex.DecodeString(m.KnownAnswer)
		if computed(m.Name) {
			answer, err = m.Answer(k)
		}
		if err != nil {
			return nil, fmt.Errorf("checking the %s model: %w", m.Name, err)
		}
		list = append(list, &broodv1.Model{Name: m.Name, Version: uint32(m.Version), KnownAnswer: answer})
	}
	return list, nil
}
