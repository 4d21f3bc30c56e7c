package external

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
)

// A Request asks a Function for one evaluation.
type Request struct {
	Seed       uint32
	Genome     []float64
	Parameters map[string]any
	Genes      map[string]any
}

func (t *Task) request(genome []byte, seed uint32) Request {
	names := t.space.Names()
	if names == nil {
		return Request{Seed: seed, Genome: t.space.Values(genome), Parameters: t.Parameters}
	}
	genes := make(map[string]any, len(names))
	for i, value := range t.space.Named(genome) {
		genes[names[i]] = value
	}
	return Request{Seed: seed, Genes: genes, Parameters: t.Parameters}
}

// A Function is an evaluator inside this program.
type Function func(context.Context, Request) (Answer, error)

// Close does nothing.
func (Function) Close() {}

// Starts is always 0.
func (Function) Starts() uint32 { return 0 }

// Batch is always 1.
func (Function) Batch() int { return 1 }

func (Function) serial() bool { return false }

func (f Function) ask(ctx context.Context, t *Task, trials []trial) ([]Answer, error) {
	answer, err := f.call(ctx, t, trials[0].genome, trials[0].seed)
	return []Answer{answer}, err
}

// call calls f. A call that ignores the end of its context is left running, since Go cannot kill a goroutine.
func (f Function) call(ctx context.Context, t *Task, genome []byte, seed uint32) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	var answer Answer
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("panicked: %v\n%s", cause, debug.Stack())
			}
		}()
		var err error
		if answer, err = f(ctx, t.request(genome, seed)); err != nil {
			err = fmt.Errorf("failed: %w", err)
		} else if math.IsNaN(answer.Fitness) {
			err = errors.New("answered with a fitness of NaN")
		}
		done <- err
	}()
	select {
	case err := <-done:
		if err == nil {
			return answer, nil
		}
		if ctx.Err() == nil {
			return Answer{Version: answer.Version}, &failure{error: err}
		}
	case <-ctx.Done():
	}
	return Answer{}, t.timedOut("")
}
