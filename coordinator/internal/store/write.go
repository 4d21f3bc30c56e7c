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

// Commit writes all of a change or none of it. After a failure, such as a full disk, the same change
// can be tried again. Updates to an experiment that is not stored are dropped.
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
	lastCheckpoint := make(map[Key]int, len(updates))
	for i, u := range updates {
		if len(u.Rows) > 0 {
			lastCheckpoint[u.Key] = i
		}
	}
	for i, u := range updates {
		entry := c.entry(u.Key.Experiment)
		if entry == nil {
			continue
		}
		if i < lastCheckpoint[u.Key] { // It would be replaced within this commit.
			u.State, u.Population, u.Saved = nil, nil, nil
		}
		r, begun, err := w.replication(u.Key)
		if err != nil {
			return err
		}
		if !begun {
			entry.Replications++
		}
		entry.Revision = w.tx.ID()
		if err := w.apply(&r, u); err != nil {
			return err
		}
	}
	return nil
}

func (w writer) apply(r *Replication, u Update) error {
	var dropped []list
	if u.Reset {
		dropped = []list{history, evaluations, population, tests, state, saved}
	} else if len(u.Rows) > 0 {
		dropped = []list{population, state, saved}
	}
	var added [listCount][][]byte
	var err error
	for i := range u.Rows {
		if added[history], err = appendBlocks(added[history], u.Rows[i:i+1]); err != nil {
			return err
		}
	}
	if added[evaluations], err = appendBlocks(nil, u.Evaluations); err != nil {
		return err
	}
	if len(u.Rows) > 0 {
		added[state] = slices.Collect(slices.Chunk(u.State, blockSize))
		if added[population], err = appendBlocks(nil, u.Population); err != nil {
			return err
		}
	}
	added[saved] = outputBlocks(u.Saved)

	for s := range listCount {
		from := r.records[s]
		if slices.Contains(dropped, s) {
			from = 0
		}
		if err := w.splice(r, s, from, added[s]); err != nil {
			return err
		}
	}
	if r.records[history] != u.Progress.Rows {
		return fmt.Errorf("replication %d of condition %s would have %d rows, but its progress says %d",
			u.Key.Replication, u.Key.Condition, r.records[history], u.Progress.Rows)
	}
	r.Progress = u.Progress
	return w.put(replicationsBucket, r.Key.bytes(), r.marshal())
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

// PutTests stores rows that each hold a Test, in place of those with the same champion and changes.
// It gives ErrNoChampion, and stores nothing, if a row names a generation that is not committed.
func (s *Store) PutTests(name string, rows []*broodv1.Row) error {
	return s.update(func(w writer) error {
		entry, err := w.Find(name)
		if err != nil {
			return err
		}
		grouped := map[Key][]*broodv1.Row{}
		for _, row := range rows {
			key := Key{entry.ID, row.GetConditionHash(), int(row.GetReplication())}
			grouped[key] = append(grouped[key], row)
		}
		for key, group := range grouped {
			if err := w.mergeTests(key, group); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w writer) mergeTests(key Key, added []*broodv1.Row) error {
	r, _, err := w.replication(key)
	if err != nil {
		return err
	}
	var rows []*broodv1.Row
	for n := range r.records[tests] {
		block, err := w.Block(r, broodv1.Table_TABLE_TESTS, n)
		if err != nil {
			return err
		}
		rows = append(rows, block...)
	}
	// Keys of this map sort by generation, then changes.
	latest := map[string]*broodv1.Row{}
	for _, row := range append(rows, added...) {
		test := row.GetTest()
		if int(test.GetGeneration()) >= r.Rows {
			return fmt.Errorf("%w is stored for generation %d of replication %d of condition %q",
				ErrNoChampion, test.GetGeneration(), key.Replication, key.Condition)
		}
		latest[string(order.AppendUint32(nil, test.GetGeneration()))+test.GetChanges()] = &broodv1.Row{Value: row.GetValue()}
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
