package evolve

import (
	"encoding/binary"
	"errors"
	"slices"
)

// A checkpoint is this version, the generation as a uint64, the strategy's state, and then the
// entries of the archive, if there is one. All numbers are little-endian.
const (
	checkpointVersion = 1
	checkpointHeader  = 1 + 8
)

var errCheckpoint = errors.New("the checkpoint is damaged, or comes from other settings or a later version")

// entryHeader comes before an entry's descriptor and genome in a checkpoint.
type entryHeader struct {
	Cell, Individual uint32
	Fitness          float64
}

// State returns a checkpoint without the archive. A caller that keeps each Outcome.Archived
// therefore never has to write the whole archive again.
func (o *Search) State() ([]byte, error) {
	state := make([]byte, 0, o.stateSize())
	state = binary.LittleEndian.AppendUint64(append(state, checkpointVersion), o.generation)
	return appendParts(state, o.strategy.state()...)
}

// Restore resumes from what State returned, and from the latest entry of each cell of the archive.
// The Search must have been made with the same arguments.
func (o *Search) Restore(state []byte, entries []Entry) error {
	if len(state) != o.stateSize() || state[0] != checkpointVersion {
		return errCheckpoint
	}
	if a := o.archive(); a != nil {
		if slices.ContainsFunc(entries, func(e Entry) bool {
			return e.Cell < 0 || e.Cell >= len(a.cells) || len(e.Descriptor) != len(o.settings.Descriptors()) || o.space.check(e.Genome) != nil
		}) {
			return errCheckpoint
		}
		clear(a.cells)
		a.put(entries)
	}
	o.generation, o.genomes = binary.LittleEndian.Uint64(state[1:]), nil
	_, err := decodeParts(state[checkpointHeader:], o.strategy.state()...)
	return err
}

// MarshalBinary returns a whole checkpoint.
func (o *Search) MarshalBinary() ([]byte, error) {
	checkpoint, err := o.State()
	for _, e := range o.Archive() {
		if err == nil {
			checkpoint, err = appendParts(checkpoint, entryHeader{uint32(e.Cell), uint32(e.Individual), e.Fitness}, e.Descriptor, e.Genome)
		}
	}
	return checkpoint, err
}

// UnmarshalBinary resumes from the whole checkpoint of a Search made with the same arguments.
func (o *Search) UnmarshalBinary(checkpoint []byte) error {
	size := o.stateSize()
	if len(checkpoint) < size || len(checkpoint) > size && o.archive() == nil {
		return errCheckpoint
	}
	var entries []Entry
	for rest := checkpoint[size:]; len(rest) > 0; {
		var h entryHeader
		descriptor, genome := make([]float64, len(o.settings.Descriptors())), make([]byte, o.space.Size())
		var err error
		if rest, err = decodeParts(rest, &h, descriptor, genome); err != nil {
			return errCheckpoint
		}
		entries = append(entries, Entry{int(h.Cell), int(h.Individual), h.Fitness, descriptor, genome})
	}
	return o.Restore(checkpoint[:size], entries)
}

func (o *Search) stateSize() int {
	size := checkpointHeader
	for _, part := range o.strategy.state() {
		size += binary.Size(part)
	}
	return size
}

func appendParts(data []byte, parts ...any) (_ []byte, err error) {
	for _, part := range parts {
		if data, err = binary.Append(data, binary.LittleEndian, part); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func decodeParts(data []byte, parts ...any) (rest []byte, err error) {
	for _, part := range parts {
		n, err := binary.Decode(data, binary.LittleEndian, part)
		if err != nil {
			return nil, err
		}
		data = data[n:]
	}
	return data, nil
}
