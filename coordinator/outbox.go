package coordinator

import (
	"sync"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// An outbox queues a worker's messages, because the scheduler must not block and a send to a slow worker
// does. It stays short, because a worker gets no more batches until it answers some.
type outbox struct {
	// end takes the status with which the stream is to end, once.
	end   chan error
	ready chan struct{}

	mu       sync.Mutex
	messages []*broodv1.WorkResponse
}

func newOutbox() *outbox { return &outbox{end: make(chan error, 1), ready: make(chan struct{}, 1)} }

func (o *outbox) put(message *broodv1.WorkResponse) {
	o.mu.Lock()
	o.messages = append(o.messages, message)
	o.mu.Unlock()
	select {
	case o.ready <- struct{}{}:
	default:
	}
}

// drain sends messages in order, until the stream ends.
func (o *outbox) drain(stream broodv1.WorkService_WorkServer) error {
	for {
		select {
		case <-stream.Context().Done():
			return stream.Context().Err()
		case <-o.ready:
		}
		o.mu.Lock()
		messages := o.messages
		o.messages = nil
		o.mu.Unlock()
		for _, message := range messages {
			if err := stream.Send(message); err != nil {
				return err
			}
		}
	}
}
