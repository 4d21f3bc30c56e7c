package diversity

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
)

// MaxRobots is the size of the largest society. Hierarchic entropy takes time in proportion to
// the cube of the size.
const MaxRobots = 2000

// rounding is the relative error that is forgiven in a difference, so that 0.1 and 0.3 count as
// 0.2 apart and no less, and a matrix that another tool computed twice over is symmetric.
const rounding = 1e-12

// A Society is a set of robots, numbered from 0, with the behavioural difference of each pair. It
// never changes, and is safe for concurrent use.
type Society struct {
	difference [][]float64
	// greedyOrder returns the groups of clones in canonical order, which takes longer to find than one ε's castes.
	greedyOrder func() [][]int
}

// FromRobots returns the society of robots that have the same states and outputs. Its differences
// are those of [Difference].
func FromRobots(robots []Robot) (*Society, error) {
	if err := checkSize(len(robots)); err != nil {
		return nil, err
	}
	scaled := make([]Robot, len(robots))
	for i, robot := range robots {
		if err := checkActions(robot.Actions, robots[0].Actions); err != nil {
			return nil, fmt.Errorf("robot %d: %w", i, err)
		}
		shares, err := robot.scaledShares()
		if err != nil {
			return nil, fmt.Errorf("robot %d: %w", i, err)
		}
		scaled[i] = Robot{robot.Actions, shares}
	}
	return newSociety(len(robots), func(a, b int) float64 { return difference(scaled[a], scaled[b]) })
}

// FromVectors returns the society of robots that are each described by one vector. Their
// difference is Manhattan distance, which is equation 1 for a single state.
func FromVectors(vectors [][]float64) (*Society, error) {
	if err := checkSize(len(vectors)); err != nil {
		return nil, err
	}
	for i, vector := range vectors {
		if err := checkVector(vector, vectors[0]); err != nil {
			return nil, fmt.Errorf("robot %d: %w", i, err)
		}
	}
	return newSociety(len(vectors), func(a, b int) float64 { return manhattan(vectors[a], vectors[b]) })
}

// A CellError is a fault in one cell of a matrix of differences.
type CellError struct {
	Row, Column int // from 0
	Problem     string
}

func (e *CellError) Error() string {
	return fmt.Sprintf("row %d, column %d: %s", e.Row, e.Column, e.Problem)
}

// FromMatrix returns the society with the given differences. The matrix must be square, finite
// and, but for rounding, not negative and symmetric with a diagonal of 0. A fault is a [*CellError].
func FromMatrix(matrix [][]float64) (*Society, error) {
	n := len(matrix)
	if err := checkSize(n); err != nil {
		return nil, err
	}
	largest := 0.0
	for i, row := range matrix {
		if len(row) != n {
			return nil, &CellError{i, min(len(row), n), fmt.Sprintf("the row has %d cells, but the matrix has %d rows", len(row), n)}
		}
		for j, d := range row {
			if notFinite(d) {
				return nil, notADifference(i, j, d)
			}
			largest = max(largest, d)
		}
	}
	slack := float64(largest * rounding)
	for i, row := range matrix {
		if j := slices.IndexFunc(row, func(d float64) bool { return d < -slack }); j >= 0 {
			return nil, notADifference(i, j, row[j])
		}
	}
	for i, row := range matrix {
		if row[i] > slack {
			return nil, &CellError{i, i, fmt.Sprintf("the diagonal holds %v, but a robot differs from itself by 0", row[i])}
		}
		for j := i + 1; j < n; j++ {
			if math.Abs(row[j]-matrix[j][i]) > slack {
				return nil, &CellError{i, j, fmt.Sprintf("the matrix is not symmetric: %v here, %v across the diagonal", row[j], matrix[j][i])}
			}
		}
	}
	return newSociety(n, func(a, b int) float64 { return max(0, min(matrix[a][b], matrix[b][a])) })
}

func notADifference(row, column int, d float64) error {
	return &CellError{row, column, fmt.Sprintf("%v is not a difference, which is finite and not negative", d)}
}

func checkSize(n int) error {
	if n == 0 {
		return errors.New("a society needs at least one robot")
	}
	if n > MaxRobots {
		return fmt.Errorf("%d robots are more than the limit of %d", n, MaxRobots)
	}
	return nil
}

func newSociety(n int, between func(a, b int) float64) (*Society, error) {
	// Entropy is below 16 bits, so the hierarchic entropy of such differences is finite.
	const largest = math.MaxFloat64 / 16
	matrix := make([][]float64, n)
	for a := range n {
		matrix[a] = make([]float64, n)
		for b := range a {
			d := between(a, b)
			if math.IsNaN(d) || d > largest {
				return nil, fmt.Errorf("the difference of robots %d and %d overflows", b, a)
			}
			matrix[a][b], matrix[b][a] = d, d
		}
	}
	s := &Society{difference: matrix}
	s.greedyOrder = sync.OnceValue(func() [][]int { return s.canonicalOrder(s.clones()) })
	return s, nil
}

// Len returns the number of robots.
func (s *Society) Len() int { return len(s.difference) }

// Difference returns the behavioural difference of robots a and b.
func (s *Society) Difference(a, b int) float64 { return s.difference[a][b] }

// Matrix returns a copy of all differences.
func (s *Society) Matrix() [][]float64 {
	matrix := make([][]float64, s.Len())
	for i, row := range s.difference {
		matrix[i] = slices.Clone(row)
	}
	return matrix
}

// Equivalent reports whether robots a and b are ε-equivalent (the paper's definition 1): whether
// they differ by less than epsilon, or not at all. A difference within one part in 10¹² of epsilon
// counts as equal to it.
func (s *Society) Equivalent(a, b int, epsilon float64) bool {
	d := s.difference[a][b]
	return d == 0 || d < epsilon*(1-rounding)
}

// Homogeneous reports whether the society is ε-homogeneous (definition 3): whether all its robots
// are ε-equivalent. If not, it is ε-heterogeneous (definition 4).
func (s *Society) Homogeneous(epsilon float64) bool {
	for a := range s.Len() {
		for b := range a {
			if !s.Equivalent(a, b, epsilon) {
				return false
			}
		}
	}
	return true
}

// clones groups the robots that differ from everyone by the same amounts. Such robots always share
// their castes, so a search needs only one of each group.
func (s *Society) clones() [][]int {
	var groups [][]int
	for robot, row := range s.difference {
		i := slices.IndexFunc(groups, func(group []int) bool {
			return row[group[0]] == 0 && slices.Equal(row, s.difference[group[0]])
		})
		if i < 0 {
			groups = append(groups, []int{robot})
		} else {
			groups[i] = append(groups[i], robot)
		}
	}
	return groups
}
