package coordinator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/brood/brood/coordinator/internal/store"
)

const folderCheckEvery = time.Second

// Lost delivers the reason if the server cannot go on: its store is removed or replaced, another coordinator has taken
// the folder, or a listener has failed. Close it then, or its workers go on computing results that nobody can read.
func (s *Server) Lost() <-chan error { return s.lost }

// lose delivers the first reason only.
func (s *Server) lose(err error) {
	select {
	case s.lost <- err:
	default:
	}
}

func (s *Server) watchFolder(st *store.Store) error {
	path, err := filepath.Abs(filepath.Join(s.config.Data, store.FileName))
	if err != nil {
		return err
	}
	ours, err := os.Stat(path)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan struct{})
	s.undo = append(s.undo, func() error {
		stop()
		<-ended
		return nil
	})
	go func() {
		defer close(ended)
		for ticks := time.Tick(folderCheckEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if err := checkFolder(st, path, ours); err != nil {
				s.lose(err)
				return
			}
		}
	}()
	return nil
}

// checkFolder fails only if the store is lost. Other errors may be brief on a network disk, and commits report those that last.
func checkFolder(st *store.Store, path string, ours fs.FileInfo) error {
	if there, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(there, ours) {
		return fmt.Errorf("%s was removed, moved or replaced while the coordinator used it: "+
			"start the coordinator again, with --data where the store is now, or with --restore FILE", path)
	}
	if err := st.View(func(store.View) error { return nil }); errors.Is(err, store.ErrLocked) {
		return fmt.Errorf("this coordinator has lost its folder: %w", err)
	}
	return nil
}
