//go:build integration

package worker

import (
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// A valve passes bytes until it is shut, and then drops them with no sign to either side.
type valve struct {
	io.Writer
	shut *atomic.Bool
}

func (v valve) Write(p []byte) (int, error) {
	if v.shut.Load() {
		return len(p), nil
	}
	return v.Writer.Write(p)
}

// relay forwards connections through valves, and closes none before the test ends.
func relay(t *testing.T, to string, shut *atomic.Bool) (address string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			defer near.Close()
			if far, err := net.Dial("tcp", to); err == nil {
				defer far.Close()
				go func() { _, _ = io.Copy(valve{far, shut}, near) }()
				go func() { _, _ = io.Copy(valve{near, shut}, far) }()
			}
		}
	}()
	return listener.Addr().String()
}

// cutOff returns a busy worker whose coordinator has just fallen silent, as if frozen or partitioned.
func cutOff(t *testing.T, shut *atomic.Bool) (*fake, *testWorker) {
	dir, g := t.TempDir(), newGate()
	f := startFake(t, dir)
	f.advertise(dir, relay(t, f.address, shut))
	w := startWorker(t, dir, g.config())
	f.welcome().lease(walkerBatch(1))
	await(t, g.entered, "the batch")
	shut.Store(true)
	return f, w
}

func TestIntegrationASilentCoordinatorIsNoticed(t *testing.T) {
	t.Parallel()
	var shut atomic.Bool
	f, w := cutOff(t, &shut)
	w.awaitLog("lost the coordinator")
	shut.Store(false)
	f.welcome()
	w.awaitLog("joined the coordinator")
}

func TestIntegrationASilentCoordinatorKeepsNoWorkerFromLeaving(t *testing.T) {
	t.Parallel()
	_, w := cutOff(t, new(atomic.Bool))
	w.stop()
	if err := w.wait(); err != nil {
		t.Error(err)
	}
}
