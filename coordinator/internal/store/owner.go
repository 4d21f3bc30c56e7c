package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// ownerFile says who serves a folder. On its own host the owner proves that it lives by a lock on this file.
// Locks may not reach other hosts, so for them it also keeps the file's time fresh.
const ownerFile = "owner.json"

const (
	refreshEvery = time.Second
	// staleAfter is how long an owner on another host may be silent before it counts as dead.
	staleAfter = 6 * time.Second
	// clockSkew is how far hosts' clocks may differ without two coordinators sharing a store.
	clockSkew = 5 * time.Minute
	// handover is how long a starting coordinator waits for one that may be stopping.
	handover = 2 * time.Second
	// commandTimeout is how long anyone waits for a command to finish with the store.
	commandTimeout = 20 * time.Second
	pollEvery      = 10 * time.Millisecond
)

// An Owner is the coordinator that serves a folder.
type Owner struct {
	Host      string    `json:"host"`
	PID       int       `json:"pid"`
	Address   string    `json:"address"`
	AdminJoin string    `json:"admin_join"`
	Since     time.Time `json:"since"`
}

func (o Owner) lockedError(dir string) error {
	return fmt.Errorf("%s is %w by the coordinator at %s (process %d on %s, since %s); use that one, stop it, or choose another --data",
		dir, ErrLocked, o.Address, o.PID, o.Host, o.Since.Local().Format(time.DateTime))
}

// An ownerState is what the owner file shows at one moment. It is zero if there is no such file.
type ownerState struct {
	Owner
	locked    bool
	foreign   bool
	refreshed time.Time
}

func readOwner(dir string) ownerState {
	file, err := os.Open(filepath.Join(dir, ownerFile))
	if err != nil {
		return ownerState{}
	}
	defer file.Close()
	var s ownerState
	info, err := file.Stat()
	if err != nil || json.NewDecoder(file).Decode(&s.Owner) != nil {
		return ownerState{}
	}
	s.locked = errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
	s.foreign, s.refreshed = s.Host != hostname(), info.ModTime()
	return s
}

func hostname() string {
	name, _ := os.Hostname() // Without a name, every owner without one counts as local.
	return name
}

// freshWithin says whether an owner on another host gave a sign of life at most d from now.
func (s ownerState) freshWithin(d time.Duration) bool {
	return s.foreign && time.Since(s.refreshed).Abs() < d
}

// CurrentOwner returns the last coordinator to claim a folder, and whether it still runs. One on this host is
// known to be dead at once, and one on another host after some seconds.
func CurrentOwner(dir string) (o Owner, alive bool) {
	s := readOwner(dir)
	return s.Owner, s.locked || s.freshWithin(staleAfter)
}

// waitForOwner fails if a coordinator runs in a folder. Before writing, it does not trust another host's clock,
// but watches whether the owner file changes.
func waitForOwner(dir string, mode Mode) error {
	if o, alive := CurrentOwner(dir); alive && mode != Serve {
		return o.lockedError(dir)
	}
	if mode == Read {
		return nil
	}
	first, start := readOwner(dir), time.Now()
	for now := first; ; now = readOwner(dir) {
		waited := time.Since(start)
		switch {
		case now.locked || now.foreign && !now.refreshed.Equal(first.refreshed):
			if waited >= handover {
				return now.lockedError(dir)
			}
		case !now.freshWithin(clockSkew) || waited >= staleAfter:
			return nil
		}
		time.Sleep(pollEvery)
	}
}

// lock takes the lock that bbolt will ask for, so that the file can be checked before bbolt reads it.
func lock(dir string, file *os.File, mode Mode) error {
	how := unix.LOCK_EX
	if mode == Read {
		how = unix.LOCK_SH
	}
	for start := time.Now(); time.Since(start) < commandTimeout; time.Sleep(pollEvery) {
		err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) {
			if err != nil {
				return fmt.Errorf("cannot lock %s: %w; keep the data folder on a local disk", file.Name(), err)
			}
			return nil
		}
		if s := readOwner(dir); s.locked {
			return s.lockedError(dir)
		}
	}
	return fmt.Errorf("%s is still %w by another process after %v; try again when that has finished", file.Name(), ErrLocked, commandTimeout)
}

// Claim records who serves the folder, and keeps the record fresh until Close. An empty Host stands for this one.
func (s *Store) Claim(o Owner) error {
	if o.Host == "" {
		o.Host = hostname()
	}
	path := filepath.Join(filepath.Dir(s.path), ownerFile)
	file, err := os.Create(path + ".new")
	if err != nil {
		return err
	}
	err = errors.Join(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), json.NewEncoder(file).Encode(o), file.Sync())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot write %s: %w", path, err), file.Close(), os.Remove(file.Name()))
	}
	stop := make(chan struct{})
	var refresher sync.WaitGroup
	refresher.Go(func() { s.refresh(path, file, stop) })
	s.release = func() {
		close(stop)
		refresher.Wait()
		if !displaced(path, file) {
			os.Remove(path)
		}
		file.Close()
	}
	return nil
}

// refresh keeps a claim fresh. It shuts the store if another host took the folder while this one was suspended.
func (s *Store) refresh(path string, file *os.File, stop <-chan struct{}) {
	ticks := time.Tick(refreshEvery)
	for {
		select {
		case <-stop:
			return
		case now := <-ticks:
			if displaced(path, file) {
				dir := filepath.Dir(path)
				err := readOwner(dir).lockedError(dir)
				s.broken.Store(&err)
				return
			}
			_ = os.Chtimes(path, now, now) // The next tick tries again.
		}
	}
}

// displaced says whether another file has taken the place of ours.
func displaced(path string, ours *os.File) bool {
	there, err := os.Stat(path)
	if err != nil {
		return false
	}
	info, err := ours.Stat()
	return err != nil || !os.SameFile(there, info)
}
