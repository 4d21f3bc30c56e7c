//go:build integration && linux

package deploy_test

import (
	"bytes"
	"net"
	"os/exec"
	"slices"
	"testing"
)

// serveLoopback answers every DNS query for an IPv4 address with 127.0.0.1, until server is closed.
func serveLoopback(server net.PacketConn) {
	const headerSize, typeA = 12, 1
	for query := make([]byte, 512); ; {
		_, client, err := server.ReadFrom(query)
		if err != nil {
			return
		}
		question := query[headerSize : headerSize+bytes.IndexByte(query[headerSize:], 0)+5] // the name, its type and its class
		reply := slices.Concat(query[:2], []byte{0x81, 0x80, 0, 1, 0, 0, 0, 0, 0, 0}, question)
		if question[len(question)-3] == typeA {
			reply[7] = 1 // one answer, which points back at the question's name
			reply = append(reply, 0xc0, headerSize, 0, typeA, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1)
		}
		_, _ = server.WriteTo(reply, client)
	}
}

func TestIntegrationDeadFirstNameServer(t *testing.T) {
	dead, err := net.ListenPacket("udp", "127.0.0.3:53")
	check(t, err)
	defer dead.Close()
	live, err := net.ListenPacket("udp", "127.0.0.4:53")
	check(t, err)
	defer live.Close()
	go serveLoopback(live)

	data := t.TempDir()
	write(t, data+"/resolv.conf", "nameserver 127.0.0.3\nnameserver 127.0.0.4\nsearch test\n")
	start(t, exec.Command("brood", "coordinator", "--data", data, "--listen=127.0.0.1:7411", "--advertise=head.test"))
	const script = `mount --bind "$0/resolv.conf" /etc/resolv.conf && exec brood worker --join "$0/worker.join" --threads=1`
	start(t, exec.Command("unshare", "--mount", "sh", "-c", script, data))
	await(t, "the worker has joined", func() bool {
		return len(status(t, exec.Command("brood", "status", "--json", "--join", data+"/admin.join", "--coordinator=127.0.0.1:7411")).Workers) == 1
	})
}
