package store

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Experiments lists every experiment, oldest first.
func (s *Store) Experiments() (list []Experiment, err error) {
	err = s.View(func(v View) error {
		entries, err := v.Entries()
		if err != nil {
			return err
		}
		list = make([]Experiment, len(entries))
		for i, entry := range entries {
			if list[i], err = v.Experiment(entry); err != nil {
				return err
			}
		}
		return nil
	})
	return list, err
}

// Progress returns the progress of those replications of an experiment that have any.
func (s *Store) Progress(experiment uint64) (map[Key]Progress, error) {
	progress := map[Key]Progress{}
	err := s.View(func(v View) error {
		c, err := v.contents()
		if err != nil || c.entry(experiment) == nil {
			return err
		}
		replications, err := v.Replications(*c.entry(experiment))
		for key, r := range replications {
			progress[key] = r.Progress
		}
		return err
	})
	return progress, err
}

// Checkpoint returns a replication's state and the outputs saved for its next step.
func (s *Store) Checkpoint(key Key) (checkpoint []byte, outputs []Output, err error) {
	err = s.View(func(v View) error {
		r, _, err := v.replication(key)
		if err != nil {
			return err
		}
		pieces, err := v.list(r, state)
		if err != nil {
			return err
		}
		blocks, err := v.list(r, saved)
		checkpoint = append(checkpoint, slices.Concat(pieces...)...)
		for _, block := range blocks {
			for _, item := range items(block) {
				outputs = append(outputs, Output{Task: int(order.Uint32(item)), Value: bytes.Clone(item[4:])})
			}
		}
		return err
	})
	return checkpoint, outputs, err
}

// Machines lists the machines in the order of their numbers.
func (s *Store) Machines() (list []Machine, err error) {
	err = s.View(func(v View) error {
		list, err = v.Machines()
		return err
	})
	return list, err
}

// Machines lists the machines in the order of their numbers.
func (v View) Machines() ([]Machine, error) {
	c, err := v.contents()
	if err != nil {
		return nil, err
	}
	list := make([]Machine, c.Machines)
	for n := range list {
		if err := v.getJSON(machinesBucket, numberKey(uint64(n)), &list[n]); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (v View) contents() (*contents, error) {
	c := new(contents)
	return c, v.getJSON(metaBucket, contentsKey, c)
}

// Entries lists every experiment, oldest first.
func (v View) Entries() ([]Entry, error) {
	c, err := v.contents()
	return c.Experiments, err
}

// Find returns the entry of the experiment with a name, or ErrNoExperiment.
func (v View) Find(name string) (Entry, error) {
	entries, err := v.Entries()
	if err != nil {
		return Entry{}, err
	}
	var names []string
	for _, entry := range entries {
		if entry.Name == name {
			return entry, nil
		}
		names = append(names, entry.Name)
	}
	const mostNames = 10
	hint := "there are none yet"
	if len(names) > mostNames {
		hint = "brood status lists them"
	} else if len(names) > 0 {
		hint = "the store holds " + strings.Join(names, ", ")
	}
	return Entry{}, fmt.Errorf("%w is named %q; %s", ErrNoExperiment, name, hint)
}

// Experiment reads an experiment.
func (v View) Experiment(entry Entry) (Experiment, error) {
	var e Experiment
	if err := v.getJSON(experimentsBucket, numberKey(entry.ID), &e); err != nil {
		return e, err
	}
	definition, err := v.get(definitionsBucket, numberKey(entry.ID))
	e.Definition = bytes.Clone(definition)
	return e, err
}

// Replications reads those replications of an experiment that have begun.
func (v View) Replications(entry Entry) (map[Key]Replication, error) {
	found := make(map[Key]Replication, entry.Replications)
	prefix := numberKey(entry.ID)
	cursor := v.bucket(replicationsBucket).Cursor()
	for k, record := cursor.Seek(prefix); bytes.HasPrefix(k, prefix); k, record = cursor.Next() {
		value, err := v.checkedValue(replicationsBucket, k, record)
		if err != nil {
			return nil, err
		}
		key := parseKey(k)
		found[key] = parseReplication(key, value)
	}
	if len(found) != entry.Replications {
		return nil, damagef("it holds %d replications of %q, and should hold %d", len(found), entry.Name, entry.Replications)
	}
	return found, nil
}

// replication reads one replication. One that has not begun is empty.
func (v View) replication(key Key) (r Replication, begun bool, err error) {
	if record := v.bucket(replicationsBucket).Get(key.bytes()); record != nil {
		value, err := v.checkedValue(replicationsBucket, key.bytes(), record)
		if err != nil {
			return r, false, err
		}
		return parseReplication(key, value), true, nil
	}
	for _, s := range []list{history, saved} {
		if v.bucket(listBuckets[s]).Get(key.record(0)) != nil {
			return r, false, missing(replicationsBucket)
		}
	}
	return Replication{Key: key}, false, nil
}

// list returns all the values of a list, which die with the transaction.
func (v View) list(r Replication, s list) ([][]byte, error) {
	values := make([][]byte, r.records[s])
	for n := range values {
		var err error
		if values[n], err = v.get(listBuckets[s], r.Key.record(n)); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// items splits a block into its length-prefixed items.
func items(block []byte) [][]byte {
	var list [][]byte
	for len(block) > 0 {
		item, size := protowire.ConsumeBytes(block)
		list, block = append(list, item), block[size:]
	}
	return list
}

var tableLists = map[broodv1.Table]list{
	broodv1.Table_TABLE_HISTORY:     history,
	broodv1.Table_TABLE_POPULATION:  population,
	broodv1.Table_TABLE_EVALUATIONS: evaluations,
	broodv1.Table_TABLE_TESTS:       tests,
}

// Blocks counts the blocks that hold the replication's rows of a table. In the history, each row is a block.
func (r Replication) Blocks(table broodv1.Table) int {
	s, ok := tableLists[table]
	if !ok {
		return 0
	}
	return r.records[s]
}

// Block reads the rows in one block of a table, with their condition and replication set.
func (v View) Block(r Replication, table broodv1.Table, n int) ([]*broodv1.Row, error) {
	s := tableLists[table]
	block, err := v.get(listBuckets[s], r.Key.record(n))
	if err != nil {
		return nil, err
	}
	var rows []*broodv1.Row
	for _, item := range items(block) {
		row := new(broodv1.Row)
		if s == population || s == evaluations {
			individual := new(broodv1.Individual)
			row.Value = &broodv1.Row_Individual{Individual: individual}
			err = proto.Unmarshal(item, individual)
		} else {
			err = proto.Unmarshal(item, row)
		}
		if err != nil {
			return nil, err
		}
		row.ConditionHash, row.Replication = r.Key.Condition, uint32(r.Key.Replication)
		rows = append(rows, row)
	}
	return rows, nil
}
