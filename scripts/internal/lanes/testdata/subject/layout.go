package main

// Rows is the number of rows in a state.
const Rows = 160

type narrow struct {
	I8  int8
	U8  uint8
	I16 int16
	U16 uint16
	I32 int32
	U32 uint32
}

type state struct {
	Row     [Rows][16]uint32
	Float   [16]float32
	Table   [64]uint32
	Triples [5][3]uint32
	Scalar  [64]int64
	Narrow  narrow
}

type indirect struct {
	State *state
	Table []uint32
}
