package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// evaluate measures what brood evaluate and its coordinator spend on a request.
func (b *bench) evaluate(ctx context.Context) (table, error) {
	release, err := b.released(ctx)
	if err != nil {
		return nil, err
	}
	t := table{{"CPU time of `brood evaluate` and its coordinator for a request", "Now", "The last release"}}
	for _, c := range []struct {
		title               string
		requests, different int
	}{{"All with the same parameters", 100_000, 1}, {"Each with its own", 20_000, 20_000}} {
		var lines []byte
		for i := range c.requests {
			lines = fmt.Appendf(lines, `{"seed":%d,"genome":[0.5,-2],"parameters":{"slope":%d}}`+"\n", i, i%c.different)
		}
		requests := filepath.Join(b.work, "requests.jsonl")
		if err := os.WriteFile(requests, lines, 0o600); err != nil {
			return nil, err
		}
		row := []string{c.title}
		for _, program := range []string{b.brood()[0], release} {
			cpu, err := b.evaluateAll(ctx, program, requests)
			if err != nil {
				return nil, err
			}
			row = append(row, fmt.Sprintf("%.0f µs", 1e6*cpu/float64(c.requests)))
		}
		t = append(t, row)
	}
	return t, nil
}

// evaluateAll answers a file of requests on a new cluster. It returns the CPU time of all but the worker.
func (b *bench) evaluateAll(ctx context.Context, program, requests string) (float64, error) {
	data, err := os.MkdirTemp(b.work, "data")
	if err != nil {
		return 0, err
	}
	var coordinator, caller outcome
	ctx, stop := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		coordinator, err = execute(ctx, program, "coordinator", "--data", data, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0")
		return err
	})
	group.Go(func() error {
		_, err := execute(ctx, program, "worker", "--join", filepath.Join(data, "worker.join"), "--threads", "1", "--evaluator", b.nothing())
		return err
	})
	group.Go(func() (err error) {
		defer stop()
		caller, err = execute(ctx, "sh", "-c", `exec "$0" evaluate nothing --wait --data "$1" <"$2"`, program, data, requests)
		return err
	})
	err = group.Wait()
	return coordinator.cpu + caller.cpu, err
}
