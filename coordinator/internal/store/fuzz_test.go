package store

import (
	"errors"
	"slices"
	"strings"
	"testing"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// FuzzRecords puts any value, under a valid checksum, in the place of a record. Reading must then succeed or report
// damage, without a panic, a hang or a huge allocation.
func FuzzRecords(f *testing.F) {
	s := open(f, f.TempDir(), Serve)
	key := replicationKey(1, 0)
	u := generation(key, 0, 2, 3)
	u.Evaluations, u.Saved, u.Cells = u.Population, []Output{{1, []byte("saved")}}, []*broodv1.Cell{{Cell: 5, Individual: u.Population[0]}}
	must(f, s.Commit(Change{Experiments: []Experiment{experiment(1)}, Machines: []Machine{{Name: "a"}}, Updates: []Update{u}}))
	must(f, s.Commit(Change{Updates: []Update{packed(f, generation(replicationKey(1, 1), 0, 2, 3))}}))
	must(f, s.PutTests("e1", "", []*broodv1.Row{testRow(key, 0, "dark", 1)}))

	type record struct {
		bucket     bucket
		key, value []byte
	}
	var records []record
	must(f, s.View(func(v View) error {
		for _, b := range allBuckets {
			cursor := v.bucket(b).Cursor()
			for k, value := cursor.First(); k != nil; k, value = cursor.Next() {
				f.Add(uint8(len(records)), slices.Clone(value[:len(value)-checksumSize]))
				records = append(records, record{b, slices.Clone(k), slices.Clone(value)})
			}
		}
		return nil
	}))
	f.Add(uint8(slices.IndexFunc(records, func(r record) bool { return r.bucket == replicationsBucket })), make([]byte, 41)) // format 1

	f.Fuzz(func(t *testing.T, n uint8, value []byte) {
		r := records[int(n)%len(records)]
		must(t, s.update(func(w writer) error { return w.put(r.bucket, r.key, slices.Clone(value)) }))
		defer func() { must(t, s.update(func(w writer) error { return w.bucket(r.bucket).Put(r.key, r.value) })) }()
		_, err := readAll(s)
		if err != nil && !errors.Is(err, ErrDamaged) {
			t.Fatal(err)
		}
		_, problems := s.Verify()
		if err != nil && len(problems) == 0 {
			t.Fatalf("Verify finds nothing, but reading gives: %v", err)
		}
		if err != nil {
			problems = append(problems, err.Error())
		}
		if slices.ContainsFunc(problems, func(p string) bool { return strings.Contains(p, "a page cannot be read") }) {
			t.Fatalf("a panic was caught: %q", problems)
		}
	})
}
