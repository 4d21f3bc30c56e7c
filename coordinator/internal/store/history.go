package store

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A key is as long as a row, and bbolt's time goes by records, so the history packs rows into blocks.
// A block's number is that of its first row. Format 1 has one row in each.

// openBlockSize is the size below which a history's last block takes in later rows. Its page is written again anyway.
const openBlockSize = 1 << 10

// historyBlock finds the block that holds row n, and returns its number and its encoded rows.
func (v View) historyBlock(r Replication, n int) (first int, rows [][]byte, err error) {
	b, wanted := listBuckets[history], r.Key.record(n)
	cursor := v.bucket(b).Cursor()
	key, record := cursor.Seek(wanted)
	if key == nil {
		key, record = cursor.Last()
	} else if !bytes.Equal(key, wanted) {
		key, record = cursor.Prev()
	}
	prefix := wanted[:len(wanted)-4]
	if len(key) != len(wanted) || !bytes.HasPrefix(key, prefix) {
		return 0, nil, missing(b)
	}
	block, err := v.checkedValue(b, key, record)
	if err != nil {
		return 0, nil, err
	}
	rows, ok := items(block)
	switch first = int(order.Uint32(key[len(prefix):])); {
	case !ok || first > n || first+len(rows) > r.records[history]:
		return 0, nil, malformed(b)
	case first+len(rows) <= n:
		return 0, nil, missing(b)
	}
	return first, rows, nil
}

// historyFrom returns the encoded rows from number n to the end of its block.
func (v View) historyFrom(r Replication, n int) ([][]byte, error) {
	first, rows, err := v.historyBlock(r, n)
	if err != nil {
		return nil, err
	}
	return rows[n-first:], nil
}

// appendHistory adds an update's rows. It leaves out those that are already stored, as they are after a commit
// that failed only in its last sync.
func (w writer) appendHistory(r *Replication, u Update) error {
	stored := r.records[history]
	rows := u.Rows[min(max(0, stored-(u.Progress.Rows-len(u.Rows))), len(u.Rows)):]
	if len(rows) == 0 {
		return nil
	}
	first, block := stored, make([]byte, 0, min(blockSize, sizeOfRows(rows))+checksumSize)
	if stored > 0 && cap(block) < openBlockSize {
		// A cursor may miss the block if this commit has emptied the pages after it. A new block is as good,
		// and readers report any real damage.
		if at, last, err := w.historyBlock(*r, stored-1); err == nil && len(last)*len(last[0]) < openBlockSize {
			for _, row := range last {
				block = protowire.AppendBytes(block, row)
			}
			first = at
		}
	}
	for i, row := range rows {
		var err error
		block = protowire.AppendVarint(block, uint64(proto.Size(row)))
		if block, err = (proto.MarshalOptions{UseCachedSize: true}).MarshalAppend(block, row); err != nil {
			return err
		}
		if r.records[history]++; len(block) >= blockSize || i == len(rows)-1 {
			if err := w.put(listBuckets[history], r.Key.record(first), block); err != nil {
				return err
			}
			first, block = r.records[history], nil
		}
	}
	return nil
}

// sizeOfRows estimates the size of rows from that of the last.
func sizeOfRows(rows []*broodv1.Row) int {
	const slack = 4 // for its length
	return len(rows) * (proto.Size(rows[len(rows)-1]) + slack)
}
