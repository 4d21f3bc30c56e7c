package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"syscall"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// growth is how far the file grows at a time.
const growth = 1 << 20

// openBolt is bolt.Open. Tests replace it, to put failpoints round the writes and syncs of a commit.
var openBolt = bolt.Open

// openDatabase hands the store's file to bbolt.
func (s *Store) openDatabase() (*bolt.DB, error) {
	db, err := openBolt(s.path, 0, &bolt.Options{
		ReadOnly: s.mode == Read, InitialMmapSize: firstMapping(s.mode), NoStatistics: true, Timeout: commandTimeout,
		// bbolt closes what it is given, and the file must outlast a database that is opened again.
		OpenFile: func(string, int, os.FileMode) (*os.File, error) {
			duplicate, err := unix.FcntlInt(s.file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
			return os.NewFile(uintptr(duplicate), s.path), err
		},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", s.path, err)
	}
	db.AllocSize = growth
	return db, nil
}

// firstMapping returns the address space to map beyond the file's own needs. Until the file outgrows it,
// no reader holds up a commit. It counts against `ulimit -v`, so none is taken under such a limit.
func firstMapping(mode Mode) int {
	var limit unix.Rlimit
	if mode == Read || unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || limit.Cur != unix.RLIM_INFINITY {
		return 0
	}
	return 1 << 30
}

// settle makes the store fit for writing again after a failed commit.
//
// A commit whose last sync failed has already written its meta page. bbolt then counts it as done, and would reuse
// pages that open readers still need, and that the disk needs too if the meta page never reached it.
// So the database is opened again, which waits for the readers, and the meta pages are written and synced anew.
func (s *Store) settle() error {
	if !s.unsettled || s.broken.Load() != nil {
		return nil
	}
	before, after := make([]byte, 2*pageSize), make([]byte, 2*pageSize)
	if _, err := s.file.ReadAt(before, 0); err != nil {
		return err
	}
	if err := s.guardOrBreak(s.reopen); err != nil {
		return err
	}
	if _, err := s.file.ReadAt(after, 0); err != nil {
		return err
	}
	if !bytes.Equal(before, after) { // Closing gave up the file's lock for a moment.
		err := fmt.Errorf("%s is %w by another process, which has written to it; start again", s.path, ErrLocked)
		s.broken.Store(&err)
		return err
	}
	// After a failed sync, Linux takes the pages for clean, so only writing them again sends them to the disk.
	if _, err := s.file.WriteAt(after, 0); err != nil {
		return err
	}
	if err := s.file.Sync(); err != nil {
		return err
	}
	s.unsettled = false
	return s.noteCommit()
}

func (s *Store) reopen() error {
	s.reopening.Lock()
	defer s.reopening.Unlock()
	closing := s.db.Close()
	db, err := s.openDatabase()
	if err != nil {
		return errors.Join(closing, err)
	}
	s.db = db
	return nil
}

// mostMapped is how much of the file a reader may bring into the process's resident memory.
const mostMapped = 8 << 20

// noteRead counts bytes that are about to be read. Each page that is touched stays resident, so a listing or a digest
// would grow the process by all that it passes. Unmapped pages stay in the system's cache, and come back when touched.
func (v View) noteRead(size int) {
	if v.of != nil && v.of.mapped.Add(int64(size)) > mostMapped {
		v.of.mapped.Store(0)
		start, length := v.tx.DB().Info().Data, min(v.tx.Size(), v.of.Size())
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, uintptr(length), unix.MADV_DONTNEED)
	}
}
