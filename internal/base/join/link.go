package join

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
)

// connectTimeout bounds the look-up, the TCP connection and the handshakes together.
const connectTimeout = 5 * time.Second

// A link is one attempt to use one ticket. It is replaced when it fails, so gRPC's own back-off never applies.
type link struct {
	*grpc.ClientConn
	ticket ticket

	dialError atomic.Pointer[error] // gRPC would pass these on only as text
	wrongPin  atomic.Bool
	refused   atomic.Bool // the coordinator turned down the secret
}

func dial(t ticket) (*link, error) {
	l := &link{ticket: t}
	var err error
	// The passthrough resolver and a dialler of our own keep out gRPC's TXT look-ups and HTTPS_PROXY.
	l.ClientConn, err = grpc.NewClient("passthrough:///"+serverName,
		grpc.WithContextDialer(l.dialTCP),
		grpc.WithDisableServiceConfig(),
		grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{
			MinVersion:         tls.VersionTLS13,
			InsecureSkipVerify: true, // The pin takes the place of authorities and host names.
			VerifyConnection:   l.checkPin,
		})),
		grpc.WithPerRPCCredentials(token(t.Secret)),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: connectTimeout}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: pingTimeout, PermitWithoutStream: true}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessage), grpc.MaxCallSendMsgSize(MaxMessage)),
	)
	if err != nil {
		return nil, err
	}
	l.Connect()
	return l, nil
}

func (l *link) dialTCP(ctx context.Context, _ string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.ticket.Address)
	if op, ok := errors.AsType[*net.OpError](err); ok {
		l.dialError.Store(&op.Err)
	}
	return conn, err
}

func (l *link) checkPin(state tls.ConnectionState) error {
	if pin(state.PeerCertificates[0].Raw) != l.ticket.Pin {
		l.wrongPin.Store(true)
		return errors.New("wrong certificate")
	}
	return nil
}

// usable reports whether the link is up, or on its way there.
func (l *link) usable() bool {
	state := l.GetState()
	return state == connectivity.Ready || state == connectivity.Connecting
}

// failure says why the link did not come up.
func (l *link) failure(path string) error {
	address := l.ticket.Address
	if l.wrongPin.Load() {
		return status.Errorf(codes.Unauthenticated,
			"wrong certificate: the server at %s does not match the pin in %s; it is another coordinator or has new credentials, so copy its current join file",
			address, path)
	}
	if err := l.dialError.Load(); err != nil {
		return status.Errorf(codes.Unavailable, "no coordinator answers at %s (%v)%s", address, *err, l.ticket.hint())
	}
	return status.Errorf(codes.Unavailable, "no coordinator answers at %s: what listens there is frozen, or is not a coordinator's gRPC port", address)
}

// observe notes a call's outcome, and puts a broken connection into plain words.
func (l *link) observe(err error) error {
	switch status.Code(err) {
	case codes.Unauthenticated, codes.PermissionDenied:
		l.refused.Store(true)
	case codes.Unavailable:
		if l.GetState() != connectivity.Ready {
			return status.Errorf(codes.Unavailable, "lost the coordinator at %s: %s", l.ticket.Address, status.Convert(err).Message())
		}
	case codes.Canceled:
		if l.GetState() == connectivity.Shutdown { // Another call saw the failure first.
			return status.Errorf(codes.Unavailable, "the connection to the coordinator at %s was closed", l.ticket.Address)
		}
	}
	return err
}

// A token is a secret as every call carries it.
type token string

func (t token) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(t)}, nil
}

func (token) RequireTransportSecurity() bool { return true }
