package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A job is a leased batch.
type job struct {
	*broodv1.Batch
	condition lazyCondition   // nil if the coordinator has not sent it
	expander  lazyExpander    // nil unless the batch has a shared input, and that has been sent
	ctx       context.Context // ends when the batch is no longer needed
	revoke    context.CancelFunc
	answer    func(*broodv1.Result)
}

// A lazyCondition is decoded by the first thread that needs it, so that a bad one fails only its own batches.
type lazyCondition func() (experiment.Condition, error)

func newLazyCondition(text []byte) lazyCondition {
	return sync.OnceValues(func() (experiment.Condition, error) { return experiment.UnmarshalCondition(text) })
}

// A lazyExpander is made from a shared input by the first thread that needs it, and serves all the batches of a step.
type lazyExpander func() (search.Expander, error)

func newLazyExpander(read lazyCondition, shared []byte) lazyExpander {
	return sync.OnceValues(func() (search.Expander, error) {
		c, err := read()
		if err != nil {
			return nil, err
		}
		return c.Search.(search.Sharer).Expand(shared)
	})
}

// inputs returns those of the batch, or derives them.
func (j *job) inputs() (inputs [][]byte, err error) {
	if inputs = j.GetInputs(); j.GetShared() != nil {
		if j.expander == nil {
			return nil, errors.New("the coordinator has not sent the batch's shared input")
		}
		expand, err := j.expander()
		if err != nil {
			return nil, err
		}
		if inputs, err = expand(j.GetShared().GetTasks(), inputs); err != nil {
			return nil, err
		}
	}
	if len(inputs) != len(j.GetSeeds()) {
		return nil, fmt.Errorf("the batch has %d inputs and %d seeds", len(inputs), len(j.GetSeeds()))
	}
	return inputs, nil
}
