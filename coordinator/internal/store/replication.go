package store

import "math"

// A Replication is a replication's own record: its progress, and the length of each of its lists.
type Replication struct {
	Key Key
	Progress
	records [listCount]int
}

// The first byte of a replication's record says which format wrote it. In format 1 it is the top byte of
// the number of evaluations, and so 0.
const (
	format1Record = 0
	format2Record = 2
)

func (r Replication) marshal() []byte {
	b := append(make([]byte, 0, 64+len(r.Machines)), format2Record)
	b = order.AppendUint64(b, math.Float64bits(r.Best))
	b = order.AppendUint32(b, uint32(r.Population))
	b = order.AppendUint64(b, r.Evaluations)
	b = order.AppendUint64(b, math.Float64bits(r.WorkSeconds))
	for _, n := range r.records {
		b = order.AppendUint32(b, uint32(n))
	}
	return append(b, r.Machines...)
}

func parseReplication(key Key, b []byte) (Replication, error) {
	const prefixSize, sumsSize = 13, 16 // what format 2 puts first; the evaluations and the work
	r := Replication{Key: key}
	counts := r.records[:]
	switch {
	case len(b) >= sumsSize+4*int(archive) && b[0] == format1Record:
		counts = counts[:archive]
	case len(b) >= prefixSize+sumsSize+4*len(counts) && b[0] == format2Record:
		r.Best, r.Population = math.Float64frombits(order.Uint64(b[1:])), int(order.Uint32(b[9:]))
		b = b[prefixSize:]
	default:
		return r, malformed(replicationsBucket)
	}
	r.Evaluations, r.WorkSeconds = order.Uint64(b), math.Float64frombits(order.Uint64(b[8:]))
	b = b[sumsSize:]
	for i := range counts {
		counts[i], b = int(order.Uint32(b)), b[4:]
	}
	r.Rows = r.records[history]
	r.Machines = append(r.Machines, b...)
	return r, nil
}

func parseKey(b []byte) (Key, error) {
	if len(b) < 8+1+4 {
		return Key{}, malformed(replicationsBucket)
	}
	return Key{order.Uint64(b), string(b[8 : len(b)-5]), int(order.Uint32(b[len(b)-4:]))}, nil
}
