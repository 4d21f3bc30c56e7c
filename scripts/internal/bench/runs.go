package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A wholeRun is an experiment in which no epoch ends early, so that its robot cycles can be counted from its keys.
type wholeRun struct {
	title  string
	cycles float64
	args   []string
}

func (b *bench) wholeRuns() ([]wholeRun, error) {
	file := func(name string) []string { return []string{"scripts/internal/bench/experiments/" + name + ".yaml"} }
	paper := func(controller string) []string {
		return []string{preset, "--set", "replications=4", "--set", "evolution.task=light-switching", "--set", "evolution.controller=" + controller}
	}
	room := filepath.Join(b.work, "posts.yaml")
	return []wholeRun{
		{"The paper's `light-switching/static`", 4 * 200 * 100 * 10 * 500, paper("static")},
		{"The paper's `light-switching/plastic`", 4 * 200 * 100 * 10 * 500, paper("plastic")},
		{"A maze of 12 walls, `layers: [8]`, `map-elites`, one epoch of 250 cycles", 400 * 1000 * 250, file("small-network")},
		{"A room with 240 rectangular posts, infrared only", 30 * 100 * 4 * 500, []string{room}},
		{"`novelty` with a population of 10,000, one epoch of 40 cycles", 20 * 10_000 * 40, file("novelty")},
		{"`layers: [64, 64]`, `openai-es`, 16 epochs", 2 * 50 * (100 + 1) * 16 * 300, file("large-network")},
	}, os.WriteFile(room, roomWithPosts(), 0o600)
}

func roomWithPosts() []byte {
	text := []byte(`name: posts
replications: 1
evolution:
  network: feedforward
  population: 100
  generations: 30
  epochs: 4
  cycles: 500
  task:
    sensors: {infrared: each}
    walls: [{points: [[0, 0], [3400, 0], [3400, 3200], [0, 3200], [0, 0]]}]
    zones: [{at: [1700, 1600], radius: 2500, fitness: [nearness]}]
    obstacles:
`)
	for i := range 240 {
		text = fmt.Appendf(text, "      - {at: [%d, %d], size: [40, 30]}\n", 200*(1+i%16), 200*(1+i/16))
	}
	return text
}

// runs sets brood run on one thread against the release, which must give the same digests.
func (b *bench) runs(ctx context.Context) (table, error) {
	release, err := b.released(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := b.wholeRuns()
	if err != nil {
		return nil, err
	}
	var probes []probe
	digests := map[string]string{}
	for _, run := range runs {
		for _, build := range [][2]string{{"", b.brood()[0]}, {"release ", release}} {
			probes = append(probes, func(ctx context.Context, s samples) error {
				done, _, err := b.runAfreshWith(ctx, build[1], append(run.args, "--threads", "1", "--json")...)
				if err != nil {
					return err
				}
				s.add(build[0]+run.title, run.cycles/done.cpu)
				return sameDigest(digests, run.title, done.output)
			})
		}
	}
	s, err := b.interleave(ctx, probes...)
	if err != nil {
		return nil, err
	}
	t := table{{"Robot cycles in a CPU-second", fmt.Sprintf("`brood run`, %s", b.kernel), "The last release", "Ratio"}}
	for _, run := range runs {
		theirs := "release " + run.title
		t = append(t, []string{run.title, millions(s.median(run.title)), millions(s.median(theirs)), times(s.ratio(run.title, theirs))})
	}
	return t, nil
}

// sameDigest holds the summary of a run to the digest of the first with its title.
func sameDigest(digests map[string]string, title string, summary []byte) error {
	var printed struct{ Digest string }
	if err := json.Unmarshal(summary, &printed); err != nil {
		return err
	}
	if first, seen := digests[title]; printed.Digest == "" || seen && printed.Digest != first {
		return fmt.Errorf("%s has the digest %q, after %q", title, printed.Digest, first)
	}
	digests[title] = printed.Digest
	return nil
}

// released returns the program of --release, or else builds the last release.
func (b *bench) released(ctx context.Context) (string, error) {
	if b.release != "" {
		return b.release, nil
	}
	list, err := os.ReadFile("scripts/released/commits")
	if err != nil {
		return "", err
	}
	const build = `mkdir "$2" && git archive "$1" | tar -x -C "$2" && go build -C "$2" -buildvcs=false -o released .`
	commits, source := strings.Fields(string(list)), filepath.Join(b.work, "release")
	if _, err := execute(ctx, "sh", "-c", build, "sh", commits[len(commits)-1], source); err != nil {
		return "", err
	}
	b.release = filepath.Join(source, "released")
	return b.release, nil
}
