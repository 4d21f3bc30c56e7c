package qlearn_test

import (
	"fmt"
	"log"

	"github.com/brood/brood/pkg/qlearn"
)

// In each of two states, which alternate, the action with the state's own number earns 1.
func Example() {
	settings := qlearn.DefaultSettings()
	settings.Discount, settings.ExplorationDecay = 0.5, 1
	learner, err := qlearn.New(settings, 2, 2, 1)
	if err != nil {
		log.Fatal(err)
	}
	reward := 0.0
	for step := range 10_000 {
		state := step % 2
		action := learner.Query(state, reward)
		if reward = 0; action == state {
			reward = 1
		}
	}
	for state := range 2 {
		best := learner.Greedy(state)
		fmt.Printf("state %d: action %d, worth %.3f\n", state, best, learner.Value(state, best))
	}
	// Output:
	// state 0: action 0, worth 2.000
	// state 1: action 1, worth 2.000
}
