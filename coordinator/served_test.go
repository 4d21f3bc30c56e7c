package coordinator

import (
	"log/slog"
	"strings"
	"testing"
)

func TestAListenerThatFailsIsReported(t *testing.T) {
	for i, protocol := range []string{"gRPC", "HTTP"} {
		s, err := Start(Config{Data: t.TempDir(), HTTP: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		s.listeners[i].Close()
		if err := <-s.Lost(); !strings.Contains(err.Error(), protocol) {
			t.Errorf("after its %s listener failed: %v", protocol, err)
		}
		s.Close()
	}
}
