//go:build integration

package released

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// experiments has a file of each kind and problem. Each lasts for several commits on one thread of the plain model.
var experiments = map[string]string{
	"robots": `
replications: 3
evolution: {population: 20, generations: 40, epochs: 2, hidden: 2, record: all}
sweep: {task: [light-switching, gradient-grey], controller: [static, plastic]}`,
	"sphere": `
replications: 3
evolution: {evaluator: sphere, genome: {reals: 5}, direction: minimize, population: 16, generations: 200, parameters: {centre: 1.0}}
sweep: {optimizer: [ga, sep-cma-es, random]}`,
	"learners": `
replications: 3
soccer: {games: 120, points: 3}
sweep: {reward: [global, local]}`,
	"census": `
replications: 2
census: {points: 4}`,
}

const file = "experiment.yaml"

// folder returns a new folder that holds an experiment's file.
func folder(t *testing.T, name string) string {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, file), []byte("name: "+name+experiments[name]), 0o600))
	return dir
}

func clone(t *testing.T, dir string) string {
	copied := t.TempDir()
	check(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

// halfFinished returns a folder in which the release was killed in the middle of an experiment.
func halfFinished(t *testing.T, name string) string {
	dir := folder(t, name)
	progress := func() (done, total int) {
		var status struct{ Experiments []struct{ Done, Total int } }
		check(t, json.Unmarshal([]byte(released.run(t, dir, "status", "--json")), &status))
		return status.Experiments[0].Done, status.Experiments[0].Total
	}
	_, killCoordinator := released.coordinator(t, dir)
	released.run(t, dir, "submit", file)
	killWorker := released.worker(t, dir, "--threads", "1", "--kernel", "portable")
	await(t, "the first rows", func() bool {
		done, _ := progress()
		return done > 0
	})
	killCoordinator()
	killWorker()
	if done, total := progress(); done == total {
		t.Fatalf("%s finished before it could be killed: make it longer", name)
	}
	return dir
}

// finish runs a folder's experiment to its end on a cluster.
func finish(t *testing.T, dir, name string, coordinator, worker program) {
	coordinator.coordinator(t, dir)
	worker.worker(t, dir)
	await(t, "the end of "+name, func() bool {
		_, err := released.try(t, dir, "digest", name)
		return err == nil
	})
}

func TestIntegrationReleasedStoresResume(t *testing.T) {
	for name := range experiments {
		t.Run(name, func(t *testing.T) {
			undisturbed := folder(t, name)
			released.run(t, undisturbed, "run", file, offerEvaluator)
			want := released.run(t, undisturbed, "digest", name)
			half := halfFinished(t, name)
			for way, resume := range map[string]func(t *testing.T, dir string){
				"run of the unchanged file":        func(t *testing.T, dir string) { current.run(t, dir, "run", file, offerEvaluator) },
				"new coordinator, released worker": func(t *testing.T, dir string) { finish(t, dir, name, current, released) },
				"released coordinator, new worker": func(t *testing.T, dir string) { finish(t, dir, name, released, current) },
			} {
				t.Run(way, func(t *testing.T) {
					dir := clone(t, half)
					resume(t, dir)
					if got := current.run(t, dir, "digest", name); got != want {
						t.Errorf("the digest is %s, and the release's %s", got, want)
					}
					current.run(t, dir, "verify")
				})
			}
			t.Run("tables", func(t *testing.T) { compareTables(t, undisturbed, name) })
			t.Run("JSON", func(t *testing.T) { compareJSON(t, undisturbed, name) })
		})
	}
}
