package problem

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// probeInputs is how many genomes or teams a known answer evaluates in each condition.
const probeInputs = 8

// Models lists this build's built-in problems and then its features, each with the known answer that a kernel
// gives. A worker proves with them that it computes what its coordinator expects.
func Models(k kernel.Kernel) ([]*broodv1.Model, error) {
	return listModels(k, func(name Name) ([]byte, error) { return definitions[name].knownAnswer(k) })
}

// plainAnswers are the known answers of the built-in problems on the plain model. They hold for as long as its version does.
var plainAnswers = map[Name]string{
	Arena:  "6e16a9f940c54d8f5db66741e5f9e4bad3b2fd6d2959d720fcc291e2c5b612b2",
	Soccer: "f98d6003c96dcd73f4f03c3a6fbe9bef9245a3084ff568ed5704a493724ea4be",
}

// ExpectedModels is what Models gives on the plain model. It computes only the features' answers, so that a start is quick.
func ExpectedModels() ([]*broodv1.Model, error) {
	return listModels(kernel.Portable, func(name Name) ([]byte, error) { return hex.DecodeString(plainAnswers[name]) })
}

func listModels(k kernel.Kernel, answerFor func(Name) ([]byte, error)) (models []*broodv1.Model, err error) {
	for _, name := range Names() {
		if d := definitions[name]; d.knownAnswer != nil {
			answer, err := answerFor(name)
			if err != nil {
				return nil, fmt.Errorf("checking the %s model: %w", name, err)
			}
			models = append(models, &broodv1.Model{Name: string(name), Version: d.version, KnownAnswer: answer})
		}
	}
	for _, f := range features {
		answer, err := f.knownAnswer(k)
		if err != nil {
			return nil, fmt.Errorf("checking the feature %s: %w", f.name, err)
		}
		models = append(models, &broodv1.Model{Name: f.name, Version: definitions[f.problem].version, KnownAnswer: answer})
	}
	return models, nil
}

func resolveProbe(body string) (*experiment.Experiment, error) {
	return experiment.Source{Name: "the known-answer check", Text: []byte("{name: probe, " + body + "}")}.Resolve()
}

func (f feature) knownAnswer(k kernel.Kernel) ([]byte, error) {
	if f.probe == "" {
		return nil, nil
	}
	probe, err := resolveProbe(f.probe)
	if err != nil {
		return nil, err
	}
	d, hash := definitions[f.problem], sha256.New()
	for _, c := range probe.Conditions {
		inputs, seeds := make([][]byte, probeInputs), make([]uint64, probeInputs)
		for i := range inputs {
			seeds[i] = probe.TrialSeed(0, 0, i)
			inputs[i] = d.sampleInput(c, seeds[i])
		}
		evaluate, err := d.newEvaluator(c, Tools{Kernel: k})
		if err != nil {
			return nil, err
		}
		result, err := evaluate(context.Background(), inputs, seeds)
		if err != nil {
			return nil, err
		}
		fmt.Fprint(hash, result.Outputs, result.RobotCycles)
	}
	return hash.Sum(nil), nil
}
