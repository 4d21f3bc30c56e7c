// Package record is what passes between a search and a problem, and what both hand to those who show results.
// A search asks for trials, a problem answers each with a score (a broodv1.Score), and the search sums a step up in a row.
// A column says what one of a row's names means.
package record

import "math"

// Trials are evaluations that do not depend on each other. Each is a seed and an input, whose form the problem
// defines: one genome, several, or a game to play.
type Trials struct {
	Inputs [][]byte
	Seeds  []uint64
	// Shared, if not nil, is one input from which the search can derive all of Inputs. A worker gets it once,
	// in their place.
	Shared []byte
	// Parts, if not nil, has for each input what the search needs beside Shared.
	Parts [][]byte
	// Fingerprint, if not nil, tells them from any others. Trials have one if they do not follow from a checkpoint.
	Fingerprint []byte
}

// A Row is named values.
type Row []Value

// A Value is a number with its name. NaN means that there is none.
type Value struct {
	Name   string
	Number float64
}

// Get returns the number with a name, or NaN if there is none.
func (r Row) Get(name string) float64 {
	for _, v := range r {
		if v.Name == name {
			return v.Number
		}
	}
	return math.NaN()
}
