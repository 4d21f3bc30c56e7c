package worker_test

import (
	"context"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"

	"github.com/brood/brood/worker"
)

// noisySphere takes all its randomness from the request's seed.
func noisySphere(_ context.Context, r worker.Request) (worker.Answer, error) {
	var squares float64
	for _, x := range r.Genome {
		squares += float64(x * x) // The conversion keeps arm64 from fusing, which would change the last bit.
	}
	noise, _ := r.Parameters["noise"].(float64)
	draw := rand.New(rand.NewPCG(uint64(r.Seed), 0)).Float64()
	return worker.Answer{
		Fitness: squares + float64(noise*draw),
		Metrics: map[string]float64{"noiseless": squares},
		Version: "1",
	}, nil
}

// This program is a worker for the built-in simulators, and for experiments such as
//
//	name: sphere
//	evolution: {evaluator: sphere, genome: {reals: 20}, direction: minimize, parameters: {noise: 0.1}}
func Example() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := worker.Run(ctx, worker.Config{
		Join:       "brood-data/worker.join",
		Evaluators: map[string]worker.Evaluator{"sphere": noisySphere},
	})
	if err != nil {
		log.Print(err)
	}
}
