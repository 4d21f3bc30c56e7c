package store

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// leaveOwner writes an owner file that nobody locks, as a crash leaves it and as another host's looks.
func leaveOwner(t *testing.T, dir, host string, refreshed time.Time) {
	t.Helper()
	text, err := json.Marshal(Owner{Host: host, PID: 77, Address: host + ":7411"})
	must(t, err)
	path := filepath.Join(dir, ownerFile)
	must(t, os.WriteFile(path+".new", text, 0o600))
	must(t, os.Chtimes(path+".new", refreshed, refreshed))
	must(t, os.Rename(path+".new", path))
}

func isLocked(t *testing.T, err error, holder string) {
	t.Helper()
	if !errors.Is(err, ErrLocked) || !strings.Contains(err.Error(), holder) {
		t.Fatalf("want a refusal that names %s, got %v", holder, err)
	}
}

// inFolder runs f on a fake clock, with a folder that holds a closed store.
func inFolder(t *testing.T, f func(t *testing.T, dir string)) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		must(t, open(t, dir, Serve).Close())
		f(t, dir)
	})
}

func TestASecondCoordinatorIsToldOfTheFirst(t *testing.T) {
	inFolder(t, func(t *testing.T, dir string) {
		first := open(t, dir, Serve)
		owner := Owner{hostname(), 4321, "127.0.0.1:7411", "admin.join", time.Now()}
		must(t, first.Claim(owner))
		start := time.Now()
		for _, mode := range []Mode{Read, Write, Serve} {
			_, err := Open(dir, mode)
			isLocked(t, err, "127.0.0.1:7411 (process 4321")
		}
		same(t, handover, time.Since(start))
		got, alive := CurrentOwner(dir)
		same(t, []any{owner, true}, []any{got, alive})

		time.Sleep(time.Minute)
		if age := time.Since(readOwner(dir).refreshed); age > refreshEvery {
			t.Errorf("the claim is %v old", age)
		}
		must(t, first.Close())
		got, alive = CurrentOwner(dir)
		same(t, []any{Owner{}, false}, []any{got, alive})
	})
}

func TestACoordinatorWaitsOutACommand(t *testing.T) {
	inFolder(t, func(t *testing.T, dir string) {
		command := open(t, dir, Read)
		must(t, open(t, dir, Read).Close())
		_, err := Open(dir, Serve)
		isLocked(t, err, "another process")
		time.AfterFunc(5*time.Second, func() { command.Close() })
		open(t, dir, Serve)
	})
}

func TestACrashOnThisHostCostsNoWait(t *testing.T) {
	inFolder(t, func(t *testing.T, dir string) {
		start := time.Now()
		leaveOwner(t, dir, hostname(), start)
		_, alive := CurrentOwner(dir)
		same(t, false, alive)
		open(t, dir, Serve)
		same(t, start, time.Now())
	})
}

func TestAnOwnerOnAnotherHost(t *testing.T) {
	for _, skew := range []time.Duration{0, -time.Minute, time.Minute} {
		inFolder(t, func(t *testing.T, dir string) {
			leaveOwner(t, dir, "far", time.Now().Add(skew))
			if skew == 0 {
				_, err := Open(dir, Read)
				isLocked(t, err, "on far")
			}
			time.AfterFunc(refreshEvery, func() { leaveOwner(t, dir, "far", time.Now().Add(skew)) })
			_, err := Open(dir, Serve)
			isLocked(t, err, "on far")

			// It has now crashed.
			start := time.Now()
			must(t, open(t, dir, Serve).Close())
			same(t, staleAfter, time.Since(start))
			_, alive := CurrentOwner(dir)
			same(t, false, alive)
			open(t, dir, Read)
		})
	}
}

func TestADisplacedCoordinatorStopsWriting(t *testing.T) {
	inFolder(t, func(t *testing.T, dir string) {
		s := open(t, dir, Serve)
		must(t, s.Claim(Owner{}))
		leaveOwner(t, dir, "far", time.Now())
		time.Sleep(2 * refreshEvery)
		isLocked(t, s.Commit(Change{}), "on far")
		must(t, s.Close())
		same(t, "far", readOwner(dir).Host)
	})
}
