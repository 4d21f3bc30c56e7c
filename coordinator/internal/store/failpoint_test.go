package store

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Fault is what goes wrong at one of a commit's writes.
type Fault string

// The faults.
const (
	BeforeWrite Fault = "before the write"
	HalfWritten Fault = "half-way through the write"
	AfterWrite  Fault = "after the write"
	NextSync    Fault = "at the next sync"
)

// Faults lists the faults.
var Faults = []Fault{BeforeWrite, HalfWritten, AfterWrite, NextSync}

// MetaWrite stands for the last write of a commit, that of its meta page.
const MetaWrite = -1

// A Failpoint fails one commit, within bbolt's own code.
type Failpoint struct {
	// Write counts the writes from 0, or is MetaWrite.
	Write int
	Fault Fault
	// Hit receives the file as a crash at that moment would leave it.
	Hit chan []byte

	writes int
}

// failpoints holds the armed ones, by the path of their store.
var failpoints sync.Map

// Arm sets a failpoint for the next commit to the store in a folder.
func Arm(dir string, write int, fault Fault) *Failpoint {
	p := &Failpoint{Write: write, Fault: fault, Hit: make(chan []byte, 1)}
	failpoints.Store(filepath.Join(dir, FileName), p)
	return p
}

func TestMain(m *testing.M) {
	openBolt = openWithFailpoints
	os.Exit(m.Run())
}

func privateField[T any](field reflect.Value) *T { return (*T)(field.Addr().UnsafePointer()) }

// openWithFailpoints wraps the function through which bbolt writes. bbolt has none for syncs, so to fail the next
// one, its descriptor is pointed at /dev/null, which cannot be synced.
func openWithFailpoints(path string, mode os.FileMode, options *bolt.Options) (*bolt.DB, error) {
	db, err := bolt.Open(path, mode, options)
	if err != nil {
		return nil, err
	}
	fields := reflect.ValueOf(db).Elem()
	file := *privateField[*os.File](fields.FieldByName("file"))
	*privateField[func([]byte, int64) (int, error)](fields.FieldByName("ops").FieldByName("writeAt")) = func(b []byte, at int64) (int, error) {
		armed, ok := failpoints.Load(path)
		if !ok {
			return file.WriteAt(b, at)
		}
		p := armed.(*Failpoint)
		if p.writes++; p.writes-1 != p.Write && (p.Write != MetaWrite || at >= 2*pageSize) {
			return file.WriteAt(b, at)
		}
		failpoints.Delete(path)
		return p.fail(file, b, at)
	}
	return db, nil
}

func (p *Failpoint) fail(file *os.File, b []byte, at int64) (int, error) {
	size := map[Fault]int{BeforeWrite: 0, HalfWritten: len(b) / 2, AfterWrite: len(b), NextSync: len(b)}[p.Fault]
	n, _ := file.WriteAt(b[:size], at)
	crashed, _ := os.ReadFile(file.Name())
	p.Hit <- crashed
	if p.Fault != NextSync {
		return n, unix.EIO
	}
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		panic(err)
	}
	defer null.Close()
	return n, unix.Dup2(int(null.Fd()), int(file.Fd()))
}

func TestAFaultAtAnyWriteOrSyncLeavesAllOrNothing(t *testing.T) {
	file, before := sample(t)
	key := replicationKey(1, 0)
	first, second := generation(key, 12, 6, 120), generation(key, 13, 6, 120)
	first.Evaluations, first.Cells = first.Population, []*broodv1.Cell{{Cell: 3}}
	// The retry comes merged with what has been computed since.
	retry := second
	retry.Rows, retry.Evaluations, retry.Cells = slices.Concat(first.Rows, second.Rows), slices.Concat(first.Population, second.Population), first.Cells
	after, retried := before.with(first), before.with(retry)

	for write, more := MetaWrite, true; more; write++ {
		for _, fault := range Faults {
			dir := place(t, t.TempDir(), file)
			s := open(t, dir, Write)
			s.db.NoSync = fault != NextSync
			point := Arm(dir, write, fault)
			err := s.Commit(Change{Updates: []Update{first}})
			if more = len(point.Hit) > 0; !more {
				must(t, err)
				break
			}
			t.Run(fmt.Sprintf("write %d, %s", write, fault), func(t *testing.T) {
				if err == nil {
					t.Fatal("the commit did not fail")
				}
				for _, left := range []*Store{s, open(t, place(t, t.TempDir(), <-point.Hit), Write)} {
					if got := contentsOf(t, left); got.Replications[key].Progress.Rows == 12 {
						same(t, before.Replications[key], got.Replications[key])
					} else {
						same(t, after.Replications[key], got.Replications[key])
					}
					left.db.NoSync = true
					must(t, left.Commit(Change{Updates: []Update{retry}}))
					same(t, retried.Replications[key], contentsOf(t, left).Replications[key])
					sound(t, left)
				}
			})
		}
	}
}

// with returns the contents as they are after an update.
func (p *contentsCopy) with(u Update) contentsCopy {
	r := p.Replications[u.Key]
	for table, rows := range r.Tables {
		r.Tables[table] = slices.Clone(rows)
	}
	next := contentsCopy{Replications: map[Key]storedReplication{u.Key: r}}
	next.apply(Change{Updates: []Update{u}})
	return next
}
