package store

import (
	"bytes"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

var tableLists = map[broodv1.Table]list{
	broodv1.Table_TABLE_HISTORY:     history,
	broodv1.Table_TABLE_POPULATION:  population,
	broodv1.Table_TABLE_EVALUATIONS: evaluations,
	broodv1.Table_TABLE_TESTS:       tests,
	broodv1.Table_TABLE_ARCHIVE:     archive,
}

// numbers yields the numbers of a list's records, from the number from on. It ends with an error if a whole
// archive has another number of cells than it should.
func (v View) numbers(r Replication, l list, from int) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for l == history && from < r.records[l] {
			rows, err := v.historyFrom(r, from)
			if !yield(from, err) || err != nil {
				return
			}
			from += len(rows)
		}
		if l != archive || r.records[l] == 0 {
			for n := from; n < r.records[l] && yield(n, nil); {
				n++
			}
			return
		}
		if from == 0 && v.countCells(r) != r.records[l] {
			yield(0, missing(listBuckets[l]))
			return
		}
		for n := range v.cellNumbers(r, from) {
			if !yield(n, nil) {
				return
			}
		}
	}
}

func (v View) cellNumbers(r Replication, from int) iter.Seq[int] {
	return func(yield func(int) bool) {
		prefix, cursor := r.Key.bytes(), v.bucket(listBuckets[archive]).Cursor()
		for key, _ := cursor.Seek(r.Key.record(from)); len(key) == len(prefix)+4 && bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
			if !yield(int(order.Uint32(key[len(prefix):]))) {
				return
			}
		}
	}
}

func (v View) countCells(r Replication) (count int) {
	for range v.cellNumbers(r, 0) {
		count++
	}
	return count
}

// values returns all the values of a list. They are valid only within the transaction.
func (v View) values(r Replication, l list) (values [][]byte, err error) {
	for n, err := range v.numbers(r, l, 0) {
		if err != nil {
			return nil, err
		}
		value, err := v.get(listBuckets[l], r.Key.record(n))
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// items splits a block into its length-prefixed items, of which it must have at least one.
func items(block []byte) (list [][]byte, ok bool) {
	for len(block) > 0 {
		item, size := protowire.ConsumeBytes(block)
		if size < 0 {
			return nil, false
		}
		list, block = append(list, item), block[size:]
	}
	return list, len(list) > 0
}

// Blocks yields the numbers of the blocks that hold a replication's rows of a table, from the number from on.
// In the archive each row is a block. In the history, any row's number stands for the rows from it to the end of its block.
func (v View) Blocks(r Replication, table broodv1.Table, from int) iter.Seq2[int, error] {
	return v.numbers(r, tableLists[table], from)
}

// Block reads the rows in one block of a table, with their condition and replication set. There is at least one.
func (v View) Block(r Replication, table broodv1.Table, n int) ([]*broodv1.Row, error) {
	return v.rows(r, tableLists[table], n)
}

func (v View) encodedRows(r Replication, l list, n int) ([][]byte, error) {
	if l == history {
		return v.historyFrom(r, n)
	}
	block, err := v.get(listBuckets[l], r.Key.record(n))
	if err != nil {
		return nil, err
	}
	encoded, ok := items(block)
	if !ok {
		return nil, malformed(listBuckets[l])
	}
	return encoded, nil
}

func (v View) rows(r Replication, l list, n int) ([]*broodv1.Row, error) {
	encoded, err := v.encodedRows(r, l, n)
	if err != nil {
		return nil, err
	}
	rows := make([]*broodv1.Row, len(encoded))
	for i, item := range encoded {
		row := new(broodv1.Row)
		var into proto.Message = row
		if l == population || l == evaluations {
			individual := new(broodv1.Individual)
			row.Value, into = &broodv1.Row_Individual{Individual: individual}, individual
		}
		if proto.Unmarshal(item, into) != nil {
			return nil, malformed(listBuckets[l])
		}
		row.ConditionHash, row.Replication = r.Key.Condition, uint32(r.Key.Replication)
		rows[i] = row
	}
	return rows, nil
}

// Table reads all of a replication's rows of a table.
func (v View) Table(r Replication, table broodv1.Table) (rows []*broodv1.Row, err error) {
	for n, err := range v.Blocks(r, table, 0) {
		if err != nil {
			return nil, err
		}
		block, err := v.Block(r, table, n)
		if err != nil {
			return nil, err
		}
		rows = append(rows, block...)
	}
	return rows, nil
}

// packedMark begins a population that is an Update's Packed, in pieces. No block begins so, since no individual is empty.
const packedMark = 0

// Packed returns a replication's population if it is stored as a PackedPopulation, which Block cannot read, and else nil.
func (v View) Packed(r Replication) ([]byte, error) {
	if r.records[population] == 0 {
		return nil, nil
	}
	first, err := v.get(listBuckets[population], r.Key.record(0))
	if err != nil || !bytes.HasPrefix(first, []byte{packedMark}) {
		return nil, err
	}
	pieces, err := v.values(r, population)
	if err != nil {
		return nil, err
	}
	return slices.Concat(pieces...)[1:], nil
}
