// Command subject runs generated kernels, and checks the states that they leave against those that plain Go left.
package main

import (
	"bytes"
	_ "embed"
	"encoding/gob"
	"fmt"
	"log"
	"reflect"

	"github.com/brood/brood/pkg/kernel"
)

//go:embed trials.gob
var encoded []byte

func main() {
	var trials map[kernel.Kernel][]struct {
		Function      string
		Before, After state
	}
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&trials); err != nil {
		log.Fatal(err)
	}
	for _, k := range kernel.Available() {
		for _, trial := range trials[k] {
			s := &trial.Before
			functions[trial.Function](k, s, &indirect{s, s.Table[:5]}, s.Table[:0], 3)
			for i, row := range s.Row {
				if row != trial.After.Row[i] {
					log.Fatalf("%s on %s: row %d is\n%08x, want\n%08x", trial.Function, k, i, row, trial.After.Row[i])
				}
			}
			if !reflect.DeepEqual(*s, trial.After) {
				log.Fatalf("%s on %s: scalars are\n%v %v, want\n%v %v", trial.Function, k, s.Scalar, s.Narrow, trial.After.Scalar, trial.After.Narrow)
			}
		}
		fmt.Println("checked", k)
	}
}
