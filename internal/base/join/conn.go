package join

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"
)

// rereadEvery is how often a call that waits on a silent address looks whether the join file names a new one.
const rereadEvery = 250 * time.Millisecond

// A Conn is a gRPC connection to whichever coordinator a join file names. It is safe for concurrent use.
//
// A call fails with Unavailable if the file is missing or nobody answers, with Unauthenticated or PermissionDenied
// if the pin or the secret is wrong, and with InvalidArgument if the file is no join file. The next call then reads
// the file again and dials at once, so the caller sets the pace of retries.
type Conn struct {
	path, address string

	mu     sync.Mutex
	link   *link
	closed bool
}

// Connect returns a connection that dials on first use. An address, if given, overrides the file's.
func Connect(path, address string) *Conn { return &Conn{path: path, address: address} }

// Invoke makes a unary call.
func (c *Conn) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	l, err := c.ready(ctx)
	if err != nil {
		return err
	}
	return l.observe(l.Invoke(ctx, method, request, reply, options...))
}

// NewStream begins a streaming call.
func (c *Conn) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	l, err := c.ready(ctx)
	if err != nil {
		return nil, err
	}
	stream, err := l.NewStream(ctx, desc, method, options...)
	if err != nil {
		return nil, l.observe(err)
	}
	return observedStream{stream, l}, nil
}

// Close ends the connection and the calls on it.
func (c *Conn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.drop()
	return nil
}

// ready returns a link that is up.
func (c *Conn) ready(ctx context.Context) (*link, error) {
	for {
		l, err := c.current()
		if err != nil {
			return nil, err
		}
		if l.GetState() == connectivity.Connecting {
			wait, cancel := context.WithTimeout(ctx, rereadEvery)
			l.WaitForStateChange(wait, connectivity.Connecting)
			cancel()
		}
		switch state := l.GetState(); {
		case state == connectivity.Ready:
			return l, nil
		case ctx.Err() != nil:
			return nil, status.Errorf(status.FromContextError(ctx.Err()).Code(),
				"%v while dialling the coordinator at %s", ctx.Err(), l.ticket.Address)
		case state == connectivity.TransientFailure || state == connectivity.Idle:
			return nil, l.failure(c.path)
		}
	}
}

// current returns the link, after replacing one that has failed or that still dials what the file no longer names.
func (c *Conn) current() (*link, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, status.Error(codes.Canceled, "the connection to the coordinator is closed")
	}
	if c.link != nil && c.link.GetState() == connectivity.Ready && !c.link.refused.Load() {
		return c.link, nil
	}
	t, err := readTicket(c.path, c.address)
	if err != nil {
		return nil, err
	}
	if c.link != nil && c.link.ticket == t && c.link.usable() {
		return c.link, nil
	}
	c.drop()
	c.link, err = dial(t)
	return c.link, err
}

func (c *Conn) drop() {
	if c.link != nil {
		c.link.Close()
		c.link = nil
	}
}

// An observedStream lets its link see how it ends.
type observedStream struct {
	grpc.ClientStream
	link *link
}

func (s observedStream) RecvMsg(m any) error { return s.link.observe(s.ClientStream.RecvMsg(m)) }
