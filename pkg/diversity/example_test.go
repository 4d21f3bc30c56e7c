package diversity_test

import (
	"fmt"
	"log"

	"github.com/brood/brood/pkg/diversity"
)

// The three assemblages, and the policies of the paper's Figure 2: not behind the ball, then behind it.
const (
	moveToBall = iota
	getBehindBall
	moveToBackField
	assemblages
)

var (
	forward = diversity.Robot{Actions: diversity.OneHot(assemblages, getBehindBall, moveToBall)}
	goalie  = diversity.Robot{Actions: diversity.OneHot(assemblages, getBehindBall, moveToBackField)}
)

// The two teams of the paper's section 5: the control team, and four forwards.
func Example() {
	for _, team := range [][]diversity.Robot{
		{forward, forward, forward, goalie},
		{forward, forward, forward, forward},
	} {
		society, err := diversity.FromRobots(team)
		if err != nil {
			log.Fatal(err)
		}
		castes, err := society.Castes(0, diversity.Cliques)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("castes %v, homogeneous %t, entropy %.3f\n", castes, society.Homogeneous(0), diversity.Entropy(castes))
	}
	// Output:
	// castes [[0 1 2] [3]], homogeneous false, entropy 0.811
	// castes [[0 1 2 3]], homogeneous true, entropy 0.000
}

// The goalie and the forward of the paper's section 5 disagree in one state of two.
func ExampleDifference() {
	fmt.Println(diversity.Difference(goalie, forward))
	// Output: 1 <nil>
}

// They disagree only behind the ball, so they differ more if they are mostly there.
func ExampleDifference_measuredShares() {
	fmt.Println(diversity.Difference(
		diversity.Robot{Actions: goalie.Actions, Shares: []float64{0, 1000}},
		diversity.Robot{Actions: forward.Actions, Shares: []float64{500, 500}},
	))
	// Output: 1.5 <nil>
}

// Of three points on a line, the middle one belongs to two castes.
func ExampleSociety_HierarchicEntropy() {
	society, err := diversity.FromVectors([][]float64{{0}, {1}, {2}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(society.Castes(1.5, diversity.Cliques))
	entropy, err := society.HierarchicEntropy(society.DefaultMethod())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", entropy)
	// Output:
	// [[0 1] [1 2]] <nil>
	// 2.584963
}

func ExampleFromMatrix() {
	_, err := diversity.FromMatrix([][]float64{{0, 1}, {2, 0}})
	fmt.Println(err)
	// Output: row 0, column 1: the matrix is not symmetric: 1 here, 2 across the diagonal
}
