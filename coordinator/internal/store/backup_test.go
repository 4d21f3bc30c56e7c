package store

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// A busyWriter has something else happen before each write.
type busyWriter struct {
	copied    *bytes.Buffer
	meanwhile func()
}

func (w busyWriter) Write(p []byte) (int, error) {
	w.meanwhile()
	return w.copied.Write(p)
}

func TestABackupOfABusyStoreGoesOnElsewhere(t *testing.T) {
	s := open(t, t.TempDir(), Serve)
	fill(t, s)
	want := contentsOf(t, s)
	var copied bytes.Buffer
	must(t, s.Backup(busyWriter{&copied, func() {
		must(t, s.Commit(Change{Deleted: []uint64{1}}))
		must(t, s.db.Close()) // This would wait for ever on an open transaction.
		s = open(t, filepath.Dir(s.path), Write)
	}}))
	backup := filepath.Join(t.TempDir(), "backup.db")
	must(t, os.WriteFile(backup, copied.Bytes(), 0o600))

	dir := filepath.Join(t.TempDir(), "elsewhere")
	restored, err := Restore(dir, backup)
	must(t, err)
	same(t, true, restored)
	moved := open(t, dir, Serve)
	same(t, want, contentsOf(t, moved))
	change := Change{Updates: []Update{generation(replicationKey(1, 0), 12, 6, 120)}}
	must(t, moved.Commit(change))
	must(t, moved.Close())

	restored, err = Restore(dir, backup)
	must(t, err)
	same(t, false, restored)
	want.apply(change)
	same(t, want, contentsOf(t, open(t, dir, Read)))
}

func TestADamagedBackupLeavesNoStore(t *testing.T) {
	file, _ := sample(t)
	backup := filepath.Join(place(t, t.TempDir(), bytes.ReplaceAll(file, []byte("dark"), []byte("pale"))), FileName)
	dir := t.TempDir()
	_, err := Restore(dir, backup)
	isDamage(t, err)
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestVerifyAndBackupDuringCommits(t *testing.T) {
	s := open(t, t.TempDir(), Serve)
	fill(t, s)
	done := make(chan error)
	go func() {
		var err error
		for g := 12; g < 200 && err == nil; g++ {
			err = s.Commit(Change{Updates: []Update{generation(replicationKey(1, 0), g, 50, 120)}})
		}
		done <- err
	}()
	for {
		sound(t, s)
		must(t, s.Backup(new(bytes.Buffer)))
		select {
		case err := <-done:
			must(t, err)
			return
		default:
		}
	}
}
