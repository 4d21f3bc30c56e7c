package metrics

import (
	"errors"
	"io"
	"net"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
)

// CountHandshakes gives a server these TLS credentials, and counts the handshakes that fail. A worker with another
// coordinator's join file gets no further, so no call of its is ever counted. Put the options last.
func (m *Metrics) CountHandshakes(tls credentials.TransportCredentials) []grpc.ServerOption {
	return []grpc.ServerOption{grpc.Creds(countingTLS{tls, m.failedHandshakes})}
}

type countingTLS struct {
	credentials.TransportCredentials
	failed prometheus.Counter
}

func (c countingTLS) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := c.TransportCredentials.ServerHandshake(raw)
	// A load balancer's probe connects and hangs up.
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) {
		c.failed.Inc()
	}
	return conn, info, err
}
