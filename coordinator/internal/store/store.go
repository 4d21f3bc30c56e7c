package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
	berrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sys/unix"
)

// FileName is the store's name within a data folder.
const FileName = "brood.db"

// A Mode says what a store is opened for.
type Mode int

const (
	// Read is for a command. It leaves the folder untouched, and shares the store with other readers.
	Read Mode = iota
	// Write is for a command that changes a store.
	Write
	// Serve is for a coordinator. It makes the folder and the store if they are missing.
	Serve
)

// A Store is an open store. It is safe for concurrent use.
type Store struct {
	path string
	mode Mode
	file *os.File // db has a duplicate of its descriptor

	reopening sync.RWMutex // held to replace db, and shared to begin a transaction
	db        *bolt.DB

	writing sync.Mutex // held while the meta pages may change
	// unsettled says that a commit has failed, and settle has not succeeded since.
	unsettled bool
	// commit and length are those of the latest commit, to notice a file that is damaged while it is open.
	commit, length atomic.Int64
	// mapped counts the bytes that readers have touched since the file's pages were last unmapped.
	mapped atomic.Int64
	// broken holds the error after which db must not be touched: bbolt may have panicked with its locks held.
	broken atomic.Pointer[error]

	release func() // undoes Claim
	close   func() error
}

var _ Ledger = (*Store)(nil)

// Open opens the store in a data folder, and waits a while if a command is using it.
func Open(dir string, mode Mode) (*Store, error) {
	if err := waitForOwner(dir, mode); err != nil {
		return nil, err
	}
	if mode == Serve {
		if _, err := install(dir, create); err != nil {
			return nil, fmt.Errorf("cannot make a store in %s: %w", dir, err)
		}
	}
	flag := os.O_RDWR
	if mode == Read {
		flag = os.O_RDONLY
	}
	path := filepath.Join(dir, FileName)
	file, err := os.OpenFile(path, flag, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is %w in %s; --data names the folder of a run or a coordinator", ErrNoStore, dir)
	} else if err != nil {
		return nil, err
	}
	if err := lock(dir, file, mode); err != nil {
		file.Close()
		return nil, err
	}
	if displaced(path, file) { // A backup took its place while this waited for the lock.
		file.Close()
		return Open(dir, mode)
	}
	return load(path, file, mode)
}

// load checks a file and hands it to bbolt. It takes over the file, also when it fails.
func load(path string, file *os.File, mode Mode) (*Store, error) {
	s := &Store{path: path, mode: mode, file: file, release: func() {}}
	m, err := readMeta(file)
	if err == nil {
		err = checkPages(file, m, mode != Read)
	}
	if err == nil {
		s.db, err = s.openDatabase()
	}
	if err != nil {
		file.Close()
		return nil, explain(path, err)
	}
	s.commit.Store(int64(m.commit))
	s.length.Store(int64(m.pages * pageSize))
	if err := s.View(func(v View) error { return v.checkFormat(path) }); err != nil {
		s.db.Close()
		file.Close()
		return nil, err
	}
	s.close = sync.OnceValue(s.closeFile)
	return s, nil
}

// create writes an empty store.
func create(path string) error {
	db, err := bolt.Open(path, 0o666, &bolt.Options{PageSize: pageSize})
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error { return writer{View{tx: tx}}.initialise() })
	return errors.Join(err, db.Close())
}

// install gives a folder the store that write makes, unless it has one. The store appears whole or not at all,
// so a short file is always a damaged one.
func install(dir string, write func(path string) error) (installed bool, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return false, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return false, err
	}
	defer folder.Close()
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX); err != nil {
		return false, fmt.Errorf("locking the folder: %w", err)
	}
	path := filepath.Join(dir, FileName)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	draft := path + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return false, err
	}
	defer os.Remove(draft)
	if err := write(draft); err != nil {
		return false, err
	}
	if err := os.Rename(draft, path); err != nil {
		return false, err
	}
	return true, folder.Sync()
}

// View calls f with the latest commit. It can hold up commits, so f must not wait for anything.
func (s *Store) View(f func(View) error) error {
	return explain(s.path, s.view(f))
}

func (s *Store) view(f func(View) error) error {
	tx, err := s.begin(false)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // A reader has nothing to undo.
	return guard(func() error { return f(View{tx, s}) })
}

func (s *Store) update(f func(writer) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.settle(); err != nil {
		return s.commitError(err)
	}
	tx, err := s.begin(true)
	if err != nil {
		return explain(s.path, err)
	}
	if err := guard(func() error {
		w := writer{View{tx: tx}}
		if err := w.upgrade(); err != nil {
			return err
		}
		return f(w)
	}); err != nil {
		return errors.Join(explain(s.path, err), tx.Rollback())
	}
	if err := s.guardOrBreak(tx.Commit); err != nil {
		err = s.commitError(err)
		s.unsettled = true
		_ = s.settle() // The next commit tries again, and reports what fails then.
		return err
	}
	return s.noteCommit()
}

func (s *Store) commitError(err error) error {
	if errors.As(err, new(damage)) {
		return explain(s.path, err)
	}
	if errors.Is(s.view(func(View) error { return nil }), berrors.ErrInvalidMapping) {
		return fmt.Errorf("%s has outgrown %w: raise the limit (ulimit -v), and start again", s.path, ErrAddressSpace)
	}
	return fmt.Errorf("cannot commit to %s: %w", s.path, err)
}

func (s *Store) noteCommit() error {
	return s.View(func(v View) error {
		s.commit.Store(int64(v.tx.ID()))
		s.length.Store(v.tx.Size())
		return nil
	})
}

// begin starts a transaction, unless the file has lost its end or its latest commit since it was opened.
func (s *Store) begin(writable bool) (tx *bolt.Tx, err error) {
	if broken := s.broken.Load(); broken != nil {
		return nil, *broken
	}
	commit, length := s.commit.Load(), s.length.Load()
	if writable {
		commit++
	}
	info, err := s.file.Stat()
	if err != nil {
		return nil, err
	}
	s.reopening.RLock()
	defer s.reopening.RUnlock()
	err = s.guardOrBreak(func() error {
		if info.Size() < length {
			return damagef("it is cut short at %d of %d bytes", info.Size(), length)
		}
		if tx, err = s.db.Begin(writable); err == nil && int64(tx.ID()) < commit {
			return errors.Join(damagef("the meta page of its latest commit is altered"), tx.Rollback())
		}
		return err
	})
	return tx, err
}

// guardOrBreak runs f under guard. If f meets damage, the store refuses all further use.
func (s *Store) guardOrBreak(f func() error) error {
	err := guard(f)
	if errors.As(err, new(damage)) {
		s.broken.Store(&err)
	}
	return err
}

// Size returns the bytes that the file needs for its latest commit.
func (s *Store) Size() int64 { return s.length.Load() }

// Close waits for calls in progress, and gives up the store and any claim.
func (s *Store) Close() error { return s.close() }

func (s *Store) closeFile() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.release()
	if s.broken.Load() != nil {
		// The map stays, and would keep the lock alive.
		return errors.Join(unix.Flock(int(s.file.Fd()), unix.LOCK_UN), s.file.Close())
	}
	return errors.Join(s.trim(), s.db.Close(), s.file.Close())
}

// trim gives back the room that bbolt took in advance, so that any byte cut from a closed store is noticed.
func (s *Store) trim() error {
	info, err := s.file.Stat()
	if err != nil || s.mode == Read {
		return err
	}
	return s.View(func(v View) error {
		if info.Size() <= v.tx.Size() {
			return nil
		}
		return s.file.Truncate(v.tx.Size())
	})
}
