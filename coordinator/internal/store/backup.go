package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Backup writes a verified copy of the latest commit. The copy goes through a scratch file, so that a slow w
// holds up nothing. That file lies beside the store or, if that folder is full or read-only, in the temporary one.
func (s *Store) Backup(w io.Writer) error {
	snapshot, err := s.snapshot(filepath.Dir(s.path))
	if err != nil && !errors.Is(err, ErrDamaged) {
		snapshot, err = s.snapshot(os.TempDir())
	}
	if err != nil {
		return err
	}
	copied, err := loadVerified(s.path, snapshot)
	if err != nil {
		return err
	}
	defer copied.Close()
	_, err = io.Copy(w, io.NewSectionReader(snapshot, 0, copied.Size()))
	return err
}

// snapshot copies the latest commit to a file without a name.
func (s *Store) snapshot(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "brood-backup-")
	if err != nil {
		return nil, err
	}
	err = errors.Join(os.Remove(file.Name()), s.View(func(v View) error {
		_, err := v.tx.WriteTo(file)
		return err
	}))
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// loadVerified is load for reading, and also fails on any damaged record.
func loadVerified(path string, file *os.File) (*Store, error) {
	s, err := load(path, file, Read)
	if err != nil {
		return nil, err
	}
	if found := s.verify(); len(found.problems) > 0 {
		s.Close()
		return nil, explain(path, found.problems[0])
	}
	return s, nil
}

// Restore makes a backup the store of a folder that has none. It refuses a backup that is not sound.
func Restore(dir, backup string) (restored bool, err error) {
	return install(dir, func(path string) error {
		source, err := os.Open(backup)
		if err != nil {
			return err
		}
		defer source.Close()
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, source)
		if err := errors.Join(err, file.Sync()); err != nil {
			file.Close()
			return fmt.Errorf("cannot restore %s: %w", backup, err)
		}
		s, err := loadVerified(backup, file)
		if err != nil {
			return err
		}
		return s.Close()
	})
}
