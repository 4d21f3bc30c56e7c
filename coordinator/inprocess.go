package coordinator

import (
	"context"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// WorkClient returns the work service for a worker in this process. Its streams pass the messages themselves, which
// neither side may change once it has sent them. No socket leads to them, so they need neither TLS nor a token.
func (s *Server) WorkClient() broodv1.WorkServiceClient { return s.inProcess }

type inProcess struct {
	service *workService
	// serving ends when the coordinator closes.
	serving context.Context
}

func (p inProcess) Work(ctx context.Context, _ ...grpc.CallOption) (broodv1.WorkService_WorkClient, error) {
	if p.serving.Err() != nil {
		return nil, errStopping
	}
	ctx, end := context.WithCancelCause(ctx)
	s := &pipe{ctx: ctx, up: make(chan *broodv1.WorkRequest), down: make(chan *broodv1.WorkResponse)}
	go func() {
		defer context.AfterFunc(p.serving, func() { end(errStopping) })()
		if err := p.service.Work(serverEnd{pipe: s}); err != nil {
			end(err)
		}
		end(io.EOF)
	}()
	return clientEnd{pipe: s}, nil
}

// A pipe is a work stream. The cause of its context's end is the stream's status.
type pipe struct {
	ctx    context.Context
	header metadata.MD // set before the first message is received
	up     chan *broodv1.WorkRequest
	down   chan *broodv1.WorkResponse
}

func send[T any](ctx context.Context, to chan<- T, message T) error {
	select {
	case to <- message:
		return nil
	case <-ctx.Done():
		return io.EOF
	}
}

func receive[T any](ctx context.Context, from <-chan *T) (*T, error) {
	select {
	case message, open := <-from:
		if !open {
			return nil, io.EOF
		}
		return message, nil
	case <-ctx.Done():
		if cause := context.Cause(ctx); cause != ctx.Err() { //nolint:errorlint // Only a plain cancellation is no status yet.
			return nil, cause
		}
		return nil, status.FromContextError(ctx.Err()).Err()
	}
}

// The two ends have only the methods that a worker and the work service call.

type serverEnd struct {
	grpc.ServerStream
	*pipe
}

func (s serverEnd) Context() context.Context            { return s.ctx }
func (s serverEnd) Send(m *broodv1.WorkResponse) error  { return send(s.ctx, s.down, m) }
func (s serverEnd) Recv() (*broodv1.WorkRequest, error) { return receive(s.ctx, s.up) }

func (s serverEnd) SendHeader(header metadata.MD) error {
	s.header = header
	return nil
}

type clientEnd struct {
	grpc.ClientStream
	*pipe
}

func (c clientEnd) Header() (metadata.MD, error)         { return c.header, nil }
func (c clientEnd) Send(m *broodv1.WorkRequest) error    { return send(c.ctx, c.up, m) }
func (c clientEnd) Recv() (*broodv1.WorkResponse, error) { return receive(c.ctx, c.down) }

func (c clientEnd) CloseSend() error {
	close(c.up)
	return nil
}
