package store

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// The failures that callers tell apart, with errors.Is.
var (
	ErrDamaged      = errors.New("damaged")
	ErrNewer        = errors.New("written by a newer brood")
	ErrNoStore      = errors.New("no store")
	ErrLocked       = errors.New("in use")
	ErrNoExperiment = errors.New("no experiment")
	ErrAddressSpace = errors.New("the address space that this process may use")
	ErrDeleted      = errors.New("was deleted meanwhile")
	ErrNoChampion   = errors.New("no champion")
)

const remedy = "put a backup in its place, or move it away and run the experiments again, which gives the same results"

// A damage says what is wrong with the file. Callers see it as explain wraps it.
type damage string

func (d damage) Error() string { return string(d) }

func damagef(format string, args ...any) error { return damage(fmt.Sprintf(format, args...)) }

// explain adds the file's name and the remedy to a damage, and leaves other errors as they are.
func explain(path string, err error) error {
	if d, ok := errors.AsType[damage](err); ok {
		return fmt.Errorf("%s is %w: %s; %s", path, ErrDamaged, string(d), remedy)
	}
	return err
}

// guard reports a panic or a memory fault in f as damage: bbolt trusts the pages that it maps.
func guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = damagef("a page cannot be read (%v)", cause)
		}
	}()
	return f()
}
