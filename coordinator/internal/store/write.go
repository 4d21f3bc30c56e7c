package store

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// blockSize is about the most that one record of a list holds. bbolt rewrites a record's neighbours with it,
// and needs adjacent free pages for them all, so large values would cost time and waste the file.
const blockSize = 32 << 10

// Commit writes all of a change or none of it. A failure, such as a full disk, does not say which, but the change
// can be tried again in either case, also merged with later ones. Updates to an experiment that is not stored are dropped.
func (s *Store) Commit(change Change) error {
	return s.update(func(w writer) error {
		c, err := w.contents()
		if err != nil {
			return err
		}
		for _, id := range change.Deleted {
			if err := w.deleteExperiment(c, id); err != nil {
				return err
			}
		}
		for _, e := range change.Experiments {
			if err := w.putExperiment(c, e); err != nil {
				return err
			}
		}
		for _, m := range change.Machines {
			c.Machines = max(c.Machines, m.Number+1)
			if err := w.putJSON(machinesBucket, numberKey(uint64(m.Number)), m); err != nil {
				return err
			}
		}
		if err := w.applyUpdates(c, change.Updates); err != nil {
			return err
		}
		return w.putJSON(metaBucket, contentsKey, c)
	})
}

func (w writer) deleteExperiment(c *contents, id uint64) error {
	c.Experiments = slices.DeleteFunc(c.Experiments, func(e Entry) bool { return e.ID == id })
	for _, b := range ownedBuckets {
		if err := w.deletePrefix(b, numberKey(id)); err != nil {
			return err
		}
	}
	return nil
}

func (w writer) putExperiment(c *contents, e Experiment) error {
	if c.entry(e.ID) == nil {
		c.Experiments = append(c.Experiments, Entry{ID: e.ID})
		slices.SortFunc(c.Experiments, func(a, b Entry) int { return cmp.Compare(a.ID, b.ID) })
	}
	entry := c.entry(e.ID)
	entry.Name, entry.Revision = e.Name, w.tx.ID()
	if err := w.putJSON(experimentsBucket, numberKey(e.ID), e); err != nil {
		return err
	}
	return w.put(definitionsBucket, numberKey(e.ID), slices.Clip(e.Definition))
}

func (w writer) applyUpdates(c *contents, updates []Update) error {
	// bbolt splits its nodes only when it commits, so keys that come out of order would cost quadratic time.
	sorted := make([]*Update, len(updates))
	for i := range updates {
		sorted[i] = &updates[i]
	}
	slices.SortStableFunc(sorted, func(a, b *Update) int { return a.Key.compare(b.Key) })
	for _, u := range sorted {
		entry := c.entry(u.Key.Experiment)
		if entry == nil {
			continue
		}
		r, begun, err := w.Replication(u.Key)
		if err != nil {
			return err
		}
		if !begun {
			entry.Replications++
		}
		if entry.Revision = w.tx.ID(); u.Reset {
			entry.Replaced++
		}
		if err := w.apply(&r, *u); err != nil {
			return err
		}
	}
	return nil
}

func (w writer) apply(r *Replication, u Update) error {
	if u.Reset {
		for _, b := range listBuckets {
			if err := w.deletePrefix(b, r.Key.bytes()); err != nil {
				return err
			}
		}
		*r = Replication{Key: r.Key}
	}
	added, err := u.newRecords(r.Rows)
	if err != nil {
		return err
	}
	// Some are already stored after a commit that failed only in its last sync.
	unstored := u.Answers[len(u.Answers)-min(max(0, u.Progress.Rows-r.Rows), len(u.Answers)):]
	if err := w.splice(r, answers, r.records[answers], answerPieces(unstored)); err != nil {
		return err
	}
	if err := w.appendHistory(r, u); err != nil {
		return err
	}
	for l := history + 1; l < archive; l++ {
		from := r.records[l]
		if len(u.Rows) > 0 && (l == population || l == state || l == saved) {
			from = 0
		}
		if err := w.splice(r, l, from, added[l]); err != nil {
			return err
		}
	}
	if r.records[history] != u.Progress.Rows {
		return fmt.Errorf("replication %d of condition %s would have %d rows, but its progress says %d",
			u.Key.Replication, u.Key.Condition, r.records[history], u.Progress.Rows)
	}
	if err := w.putCells(r, u.Cells); err != nil {
		return err
	}
	r.Progress = u.Progress
	return w.put(replicationsBucket, r.Key.bytes(), r.marshal())
}

// newRecords encodes an update, but for its rows, for a replication that has so many. It leaves out the evaluations
// that are already stored, as they are after a commit that failed only in its last sync.
func (u Update) newRecords(stored int) (added [archive][][]byte, err error) {
	for len(u.Evaluations) > 0 && int(u.Evaluations[0].GetGeneration()) < stored {
		u.Evaluations = u.Evaluations[1:]
	}
	if added[evaluations], err = appendBlocks(nil, u.Evaluations); err != nil {
		return added, err
	}
	added[saved] = outputBlocks(u.Saved)
	if len(u.Rows) > 0 {
		added[state] = slices.Collect(slices.Chunk(u.State, blockSize))
		added[population], err = appendBlocks(nil, u.Population)
		if len(u.Packed) > 0 {
			added[population] = slices.Collect(slices.Chunk(slices.Concat([]byte{packedMark}, u.Packed), blockSize))
		}
	}
	return added, err
}

// putCells writes the last version of each of the given cells.
func (w writer) putCells(r *Replication, cells []*broodv1.Cell) error {
	latest := make(map[uint32]*broodv1.Cell, len(cells))
	for _, cell := range cells {
		latest[cell.GetCell()] = cell
	}
	for _, n := range slices.Sorted(maps.Keys(latest)) {
		blocks, err := appendBlocks(nil, []*broodv1.Row{{Value: &broodv1.Row_Cell{Cell: latest[n]}}})
		if err != nil {
			return err
		}
		key := r.Key.record(int(n))
		if w.bucket(listBuckets[archive]).Get(key) == nil {
			r.records[archive]++
		}
		if err := w.put(listBuckets[archive], key, blocks[0]); err != nil {
			return err
		}
	}
	return nil
}

// splice makes values the records of a list from the number from on.
func (w writer) splice(r *Replication, s list, from int, values [][]byte) error {
	for i, value := range values {
		if err := w.put(listBuckets[s], r.Key.record(from+i), value); err != nil {
			return err
		}
	}
	end := from + len(values)
	for n := end; n < r.records[s]; n++ {
		if err := w.bucket(listBuckets[s]).Delete(r.Key.record(n)); err != nil {
			return err
		}
	}
	r.records[s] = end
	return nil
}

// appendBlocks packs messages, each after its length, into new blocks.
func appendBlocks[M proto.Message](blocks [][]byte, messages []M) ([][]byte, error) {
	var block []byte
	for i, m := range messages {
		size := proto.Size(m)
		if block == nil {
			const slack = 8 // for a length, and for messages a little longer than this one
			block = make([]byte, 0, min((size+slack)*(len(messages)-i), blockSize+size+slack)+checksumSize)
		}
		var err error
		block = protowire.AppendVarint(block, uint64(size))
		if block, err = (proto.MarshalOptions{UseCachedSize: true}).MarshalAppend(block, m); err != nil {
			return nil, err
		}
		if len(block) >= blockSize || i == len(messages)-1 {
			blocks, block = append(blocks, block), nil
		}
	}
	return blocks, nil
}

func outputBlocks(outputs []Output) (blocks [][]byte) {
	var block []byte
	for i, o := range outputs {
		block = protowire.AppendVarint(block, uint64(4+len(o.Value)))
		block = append(order.AppendUint32(block, uint32(o.Task)), o.Value...)
		if len(block) >= blockSize || i == len(outputs)-1 {
			blocks, block = append(blocks, block), nil
		}
	}
	return blocks
}

// PutTests stores rows that each hold a Test, in place of those with the same testKey.
// It gives ErrNoChampion, and stores nothing, if a row names a generation that is not committed.
func (s *Store) PutTests(name, identity string, rows []*broodv1.Row) error {
	return s.update(func(w writer) error {
		entry, err := w.Find(name, identity)
		if err != nil {
			return err
		}
		grouped := map[Key][]*broodv1.Row{}
		for _, row := range rows {
			key := Key{entry.ID, row.GetConditionHash(), int(row.GetReplication())}
			grouped[key] = append(grouped[key], row)
		}
		for _, key := range slices.SortedFunc(maps.Keys(grouped), Key.compare) {
			if err := w.mergeTests(key, grouped[key]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w writer) mergeTests(key Key, added []*broodv1.Row) error {
	r, _, err := w.Replication(key)
	if err != nil {
		return err
	}
	rows, err := w.Table(r, broodv1.Table_TABLE_TESTS)
	if err != nil {
		return err
	}
	latest := map[string]*broodv1.Row{}
	for _, row := range append(rows, added...) {
		test := row.GetTest()
		if int(test.GetGeneration()) >= r.Rows {
			return fmt.Errorf("%w is stored for generation %d of replication %d of condition %q",
				ErrNoChampion, test.GetGeneration(), key.Replication, key.Condition)
		}
		latest[testKey(test)] = &broodv1.Row{Value: row.GetValue()}
	}
	var merged []*broodv1.Row
	for _, place := range slices.Sorted(maps.Keys(latest)) {
		merged = append(merged, latest[place])
	}
	blocks, err := appendBlocks(nil, merged)
	if err != nil {
		return err
	}
	if err := w.splice(&r, tests, 0, blocks); err != nil {
		return err
	}
	return w.put(replicationsBucket, key.bytes(), r.marshal())
}

// testKey says what was tested. Keys sort champions by their generations, then cells by their numbers, and then a tournament.
// A cell's test replaces that of an earlier occupant.
func testKey(test *broodv1.Test) string {
	subject := order.AppendUint32([]byte{0}, test.GetGeneration())
	if test.Cell != nil {
		subject = order.AppendUint32([]byte{1}, test.GetCell())
	}
	if test.OpponentGeneration != nil {
		subject[0] = 2
		subject = order.AppendUint32(subject, test.GetOpponentGeneration())
	}
	return string(subject) + test.GetGroup() + "\x00" + test.GetChanges()
}
