package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// formatVersion is the version of the layout in layout.go. It includes every record of the earlier formats,
// so a store of one of those is read as it is, and upgraded by its first commit.
const formatVersion = 3

// A bucket names one of the file's buckets.
type bucket string

const (
	metaBucket         bucket = "meta"
	experimentsBucket  bucket = "experiments"
	definitionsBucket  bucket = "definitions"
	machinesBucket     bucket = "machines"
	replicationsBucket bucket = "replications"
)

var (
	formatKey   = []byte("format")
	contentsKey = []byte("contents")
)

// A list is one of the sequences of records that a replication has, numbered from 0. Each list has a bucket of its own.
type list int

const (
	// history packs its rows into blocks. Each record has the number of its first row, and the list's length counts rows.
	history list = iota
	evaluations
	population
	tests
	state
	saved
	// archive has gaps: each record has the number of its cell. Format 1 lacks it.
	archive
	// answers is a run of bytes, cut into records. Formats 1 and 2 lack it.
	answers
	listCount
)

var listBuckets = [listCount]bucket{"history", "evaluations", "population", "tests", "state", "saved", "archive", "answers"}

// addedIn has the format that brought each bucket that the first lacks.
var addedIn = map[bucket]int{listBuckets[archive]: 2, listBuckets[answers]: 3}

var (
	// ownedBuckets hold the records whose keys begin with an experiment's ID.
	ownedBuckets = append([]bucket{experimentsBucket, definitionsBucket, replicationsBucket}, listBuckets[:]...)
	allBuckets   = append([]bucket{metaBucket, machinesBucket}, ownedBuckets...)
)

// The contents count what the other buckets hold, so that the loss of a record is noticed.
type contents struct {
	Experiments []Entry `json:"experiments"` // by ID
	Machines    int     `json:"machines"`
}

// An Entry is an experiment's line in the table of contents.
type Entry struct {
	ID   uint64 `json:"id"`
	Name string `json:"name"`
	// Replications counts those that have a record.
	Replications int `json:"replications"`
	// Revision changes with each commit that touches the experiment.
	Revision int `json:"revision"`
	// Replaced counts the times that a replication was reset.
	Replaced int `json:"replaced,omitempty"`
}

// entry returns nil if there is no such experiment.
func (c *contents) entry(id uint64) *Entry {
	i := slices.IndexFunc(c.Experiments, func(e Entry) bool { return e.ID == id })
	if i < 0 {
		return nil
	}
	return &c.Experiments[i]
}

// Keys are big-endian, so that their order is that of the numbers.
var order = binary.BigEndian

func numberKey(n uint64) []byte { return order.AppendUint64(nil, n) }

func (k Key) bytes() []byte {
	b := order.AppendUint64(make([]byte, 0, 8+len(k.Condition)+1+4+4), k.Experiment)
	b = append(append(b, k.Condition...), 0)
	return order.AppendUint32(b, uint32(k.Replication))
}

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Experiment, other.Experiment), cmp.Compare(k.Condition, other.Condition), cmp.Compare(k.Replication, other.Replication))
}

func (k Key) record(n int) []byte { return order.AppendUint32(k.bytes(), uint32(n)) }

const checksumSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum covers a record's place as well as its value, so that a misplaced record fails it.
func checksum(b bucket, key, value []byte) uint32 {
	place := append(make([]byte, 0, 1+len(b)+2+len(key)), byte(len(b)))
	place = order.AppendUint16(append(place, b...), uint16(len(key)))
	return crc32.Update(crc32.Checksum(append(place, key...), castagnoli), castagnoli, value)
}

// A View reads one commit. It must not outlive the function that it is given to, but all that its exported
// methods return may.
type View struct {
	tx *bolt.Tx
	// of is nil in a commit.
	of *Store
}

func (v View) bucket(b bucket) *bolt.Bucket { return v.tx.Bucket([]byte(b)) }

// checkedValue returns the value in a record, if its checksum holds.
func (v View) checkedValue(b bucket, key, record []byte) ([]byte, error) {
	v.noteRead(len(record))
	size := len(record) - checksumSize
	if size < 0 || int64(size) > v.tx.Size() || len(key) > bolt.MaxKeySize ||
		order.Uint32(record[size:]) != checksum(b, key, record[:size]) {
		return nil, damagef("a record in %q is altered", b)
	}
	return record[:size], nil
}

// get reads a record that must exist.
func (v View) get(b bucket, key []byte) ([]byte, error) {
	record := v.bucket(b).Get(key)
	if record == nil {
		return nil, missing(b)
	}
	return v.checkedValue(b, key, record)
}

func missing(b bucket) error { return damagef("a record in %q is missing", b) }

func malformed(b bucket) error { return damagef("a record in %q cannot be decoded", b) }

func (v View) getJSON(b bucket, key []byte, into any) error {
	value, err := v.get(b, key)
	if err != nil {
		return err
	}
	if json.Unmarshal(value, into) != nil {
		return malformed(b)
	}
	return nil
}

// checkFormat refuses a file that is not a store, or not one that this build understands.
func (v View) checkFormat(path string) error {
	if v.bucket(metaBucket) == nil {
		return damagef("it has no format version, or is not a store")
	}
	var version int
	if err := v.getJSON(metaBucket, formatKey, &version); err != nil {
		return err
	}
	if version > formatVersion {
		return fmt.Errorf("%s was %w: its format is %d, and this build reads up to %d; upgrade brood to open it",
			path, ErrNewer, version, formatVersion)
	}
	for _, b := range allBuckets {
		if v.bucket(b) == nil && version >= addedIn[b] {
			return damagef("the bucket %q is missing", b)
		}
	}
	return nil
}

// A writer changes the store within one transaction.
type writer struct {
	View
}

// put takes over value, and may append to it.
func (w writer) put(b bucket, key, value []byte) error {
	target := w.bucket(b)
	if b != listBuckets[archive] {
		target.FillPercent = 1 // Records are appended or replaced, so room left in a page would stay empty.
	}
	return target.Put(key, order.AppendUint32(value, checksum(b, key, value)))
}

func (w writer) putJSON(b bucket, key []byte, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.put(b, key, text)
}

func (w writer) deletePrefix(b bucket, prefix []byte) error {
	cursor := w.bucket(b).Cursor()
	// After Delete, Next would skip a record.
	for key, _ := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, _ = cursor.Seek(key) {
		if err := cursor.Delete(); err != nil {
			return err
		}
	}
	return nil
}

// upgrade brings a store of an earlier format to the present one, which older builds refuse.
func (w writer) upgrade() error {
	if w.bucket(listBuckets[answers]) != nil {
		return nil
	}
	for _, b := range listBuckets[archive:] {
		if _, err := w.tx.CreateBucketIfNotExists([]byte(b)); err != nil {
			return err
		}
	}
	return w.putJSON(metaBucket, formatKey, formatVersion)
}

// initialise makes a store of an empty database.
func (w writer) initialise() error {
	for _, b := range allBuckets {
		if _, err := w.tx.CreateBucket([]byte(b)); err != nil {
			return err
		}
	}
	if err := w.putJSON(metaBucket, formatKey, formatVersion); err != nil {
		return err
	}
	return w.putJSON(metaBucket, contentsKey, contents{})
}
