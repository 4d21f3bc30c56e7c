//go:build integration && linux

package deploy_test

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// delay is how long a packet takes in each direction.
const delay = 50 * time.Millisecond

// openTunnel makes a network device whose packets are read from, and written to, a file.
func openTunnel(t *testing.T, name string) *os.File {
	t.Helper()
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	check(t, err)
	request, err := unix.NewIfreq(name)
	check(t, err)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	check(t, unix.IoctlIfreq(fd, unix.TUNSETIFF, request))
	file := os.NewFile(uintptr(fd), name)
	t.Cleanup(func() { file.Close() })
	return file
}

// carry passes packets on after the delay, until from is closed. Unlike netem, it needs no module in the kernel.
func carry(from, to *os.File) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 4096)
	defer close(inFlight)
	go func() {
		for p := range inFlight {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // A network may lose packets.
		}
	}()
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		inFlight <- packet{bytes.Clone(buffer[:n]), time.Now().Add(delay)}
	}
}

// farHost makes a network namespace whose one link leads to this one, and returns a maker of commands that run there.
func farHost(t *testing.T, here, there string) func(args ...string) *exec.Cmd {
	t.Helper()
	holder := exec.Command("sleep", "infinity")
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	start(t, holder)
	pid := strconv.Itoa(holder.Process.Pid)
	command := func(args ...string) *exec.Cmd {
		return exec.Command("nsenter", append([]string{"--net", "--target", pid}, args...)...)
	}
	near, far := openTunnel(t, "near"), openTunnel(t, "far")
	run(t, "ip", "link", "set", "far", "netns", pid)
	const bringUp = "ip address add %[2]s peer %[3]s dev %[1]s && ip link set %[1]s up"
	run(t, "sh", "-c", fmt.Sprintf(bringUp, "near", here, there))
	output(t, command("sh", "-c", fmt.Sprintf(bringUp, "far", there, here)))
	go carry(near, far)
	go carry(far, near)
	return command
}

func TestIntegrationDistantWorkers(t *testing.T) {
	const here, there = "10.74.11.1", "10.74.11.2"
	far, data := farHost(t, here, there), t.TempDir()

	// Nothing listens there, and the refusal takes one round trip.
	began := time.Now()
	_, err := net.DialTimeout("tcp", net.JoinHostPort(there, "7411"), 10*time.Second)
	roundTrip := time.Since(began)
	if !errors.Is(err, syscall.ECONNREFUSED) || roundTrip < 2*delay {
		t.Fatalf("after %v the link gave: %v", roundTrip, err)
	}

	start(t, exec.Command("brood", "coordinator", "--data", data, "--listen=:7411", "--advertise", here))
	for range 2 {
		start(t, far("brood", "worker", "--join", data+"/worker.join", "--threads=1"))
	}
	began = time.Now()
	run(t, "timeout", "5m", "brood", "submit", "quick", "--wait", "--data", data)
	t.Logf("quick took %v over a round trip of %v", time.Since(began), roundTrip)
	expectLocalDigest(t, run(t, "brood", "digest", "quick", "--data", data))
}
