package store_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/brood/brood/coordinator"
	"github.com/brood/brood/coordinator/internal/store"
	broodv1 "github.com/brood/brood/proto/brood/v1"
	"github.com/brood/brood/worker"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run finishes a small experiment in a folder, and returns its digest with the number of its recorded evaluations.
// It calls submitted before any work is done.
func run(t *testing.T, dir string, submitted func()) string {
	t.Helper()
	quiet := slog.New(slog.DiscardHandler)
	server, err := coordinator.Start(coordinator.Config{Data: dir, Logger: quiet})
	check(t, err)
	defer server.Close()
	conn := coordinator.Connect(dir)
	defer conn.Close()
	client := broodv1.NewControlServiceClient(conn)
	answer, err := client.Submit(t.Context(), &broodv1.SubmitRequest{
		Text: "{name: x, replications: 2, evolution: {task: looping-maze, population: 4, generations: 3, epochs: 1, cycles: 5, record: all}}",
	})
	check(t, err)
	submitted()

	var working sync.WaitGroup
	defer working.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	e := answer.GetExperiment()
	if e.GetState() == broodv1.State_STATE_RUNNING {
		working.Go(func() { _ = worker.Run(ctx, worker.Config{Join: server.WorkerJoinFile(), Threads: 1, Logger: quiet}) })
	}
	for ticks := time.Tick(50 * time.Millisecond); e.GetState() == broodv1.State_STATE_RUNNING; <-ticks {
		status, err := client.GetStatus(ctx, &broodv1.GetStatusRequest{Name: "x"})
		check(t, err)
		e = status.GetExperiments()[0]
	}
	digest, err := client.GetDigest(ctx, &broodv1.GetDigestRequest{Name: "x"})
	check(t, err)
	page, err := client.ListRows(ctx, &broodv1.ListRowsRequest{Name: "x", Table: broodv1.Table_TABLE_EVALUATIONS})
	check(t, err)
	return fmt.Sprint(digest.GetDigest(), " with ", len(page.GetRows()))
}

func TestARunEndsUndisturbedAfterAnErrorOrACrashAtEachFailpoint(t *testing.T) {
	want := run(t, t.TempDir(), func() {})
	var all sync.WaitGroup // Each waits a second for its retry, so they all run at once.
	defer all.Wait()
	for name, write := range map[string]int{"data": 1, "meta": store.MetaWrite} {
		for _, fault := range store.Faults {
			all.Go(func() {
				t.Run(name+" "+string(fault), func(t *testing.T) {
					dir, crashed := t.TempDir(), t.TempDir()
					var point *store.Failpoint
					if got := run(t, dir, func() { point = store.Arm(dir, write, fault) }); got != want || len(point.Hit) == 0 {
						t.Fatalf("after %d errors, the digest is %s, want %s", len(point.Hit), got, want)
					}
					check(t, os.WriteFile(filepath.Join(crashed, store.FileName), <-point.Hit, 0o600))
					if got := run(t, crashed, func() {}); got != want {
						t.Errorf("after a crash, the digest is %s, want %s", got, want)
					}
				})
			})
		}
	}
}
