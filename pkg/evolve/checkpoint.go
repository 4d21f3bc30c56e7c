package evolve

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// A checkpoint is the optimiser's version as a byte, the generation as a uint64, and the strategy's state.
// All numbers are little-endian.
const checkpointHeader = 1 + 8

var errCheckpoint = errors.New("the checkpoint is damaged, or comes from other settings or a later version")

// ErrOutdated is the cause of an error for a sound checkpoint that comes from before a correction of its optimiser.
var ErrOutdated = errors.New("the stored run can be read, but not continued")

// State returns a checkpoint without the archive. A caller that keeps each Outcome.Archived
// therefore never has to write the whole archive again.
func (o *Search) State() (state []byte, err error) {
	state = make([]byte, 0, o.stateSize())
	state = binary.LittleEndian.AppendUint64(append(state, byte(o.version)), o.generation)
	for _, part := range o.strategy.state() {
		if state, err = binary.Append(state, binary.LittleEndian, part); err != nil {
			return nil, err
		}
	}
	return state, nil
}

// Restore resumes from what State returned, and from the latest entry of each cell of the archive.
// The Search must have been made with the same arguments.
func (o *Search) Restore(state []byte, entries []Entry) error {
	if len(state) > 0 && state[0] > 0 && int(state[0]) < o.version {
		return fmt.Errorf("%w: it was begun with version %d of %s, and version %d would go on from it differently",
			ErrOutdated, state[0], o.settings.Name(), o.version)
	}
	if len(state) != o.stateSize() || int(state[0]) != o.version {
		return errCheckpoint
	}
	if a := o.archive(); a != nil {
		space := o.space
		if o.settings.Own() != "" {
			space = space.Unbounded()
		}
		if slices.ContainsFunc(entries, func(e Entry) bool {
			return e.Cell < 0 || e.Cell >= len(a.cells) || len(e.Descriptor) != o.settings.DescriptorSize() || space.check(e.Genome) != nil
		}) {
			return errCheckpoint
		}
		if err := o.settings.Grid().checkCells(entries); err != nil {
			return err
		}
		clear(a.cells)
		a.filled = nil
		a.put(entries)
	}
	o.generation, o.genomes = binary.LittleEndian.Uint64(state[1:]), nil
	state = state[checkpointHeader:]
	for _, part := range o.strategy.state() {
		n, err := binary.Decode(state, binary.LittleEndian, part)
		if err != nil {
			return err
		}
		state = state[n:]
	}
	return nil
}

func (o *Search) stateSize() int {
	size := checkpointHeader
	for _, part := range o.strategy.state() {
		size += binary.Size(part)
	}
	return size
}
