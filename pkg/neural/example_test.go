package neural_test

import (
	"fmt"
	"log"

	"github.com/brood/brood/pkg/neural"
)

// One sensor excites the left motor and inhibits the right. Its reading reaches them a cycle later.
func Example() {
	a := neural.Architecture{
		Inputs: 1, Controller: neural.Static, Encoding: neural.SynapseEncoding,
		Input: neural.Outside, Covariance: neural.Arctan,
	}
	// Of nine genes, the fourth is 01000, or +½, and the seventh 11000, or −½.
	network, err := neural.Develop(a, []byte{0, 0, 0b1000_0000, 0b0000_0011, 0, 0})
	if err != nil {
		log.Fatal(err)
	}
	network.Reset(0)
	for range 2 {
		left, right := network.Step([]float32{1})
		fmt.Printf("%.2f %.2f\n", left, right)
	}
	// Output:
	// 0.50 0.50
	// 0.68 0.32
}
