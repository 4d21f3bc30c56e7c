package arena

import (
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena/internal/sim"
)

// A measure reads one number of behaviour from a robot's epoch.
type measure func(e *sim.Ending, robot int) float32

// The measures that need more than an outcome, or for which the simulators do extra work.
const (
	distance       = "distance"
	collisions     = "collisions"
	cohesion       = "cohesion"
	largestCluster = "largest_cluster"
	reached        = "reached." // followed by a zone's name
)

var ownMeasures = map[string]func(*sim.Outcome) float32{
	"final_x":  func(o *sim.Outcome) float32 { return o.X },
	"final_y":  func(o *sim.Outcome) float32 { return o.Y },
	distance:   func(o *sim.Outcome) float32 { return o.Distance },
	collisions: func(o *sim.Outcome) float32 { return o.Collisions },
	cohesion:   func(o *sim.Outcome) float32 { return 1 - o.Scatter/float32(o.Cycles) },
}

func (s Settings) checkMeasures() error {
	known, named := append(slices.Sorted(maps.Keys(ownMeasures)), largestCluster), false
	for _, w := range s.Worlds() {
		known = append(known, w.variableNames()...)
		for _, z := range w.Zones {
			if z.Name != "" && !slices.Contains(known, reached+z.Name) {
				known, named = append(known, reached+z.Name), true
			}
		}
	}
	for _, name := range s.Measures {
		switch zone, isZone := strings.CutPrefix(name, reached); {
		case isZone && !named:
			return setting.Errorf("measures", "no zone is called %s; give one of the world's zones that name", setting.Quote(zone))
		case !slices.Contains(known, name):
			return setting.Errorf("measures", "the robot has no measure %s; %s", setting.Quote(name), setting.Suggest(name, known))
		}
	}
	return nil
}

// measure returns the i-th of the valid measures, in the group's one world. One that only another task has reads 0.
func (s *preparedGroup) measure(i int) measure {
	name := s.Measures[i]
	if of := ownMeasures[name]; of != nil {
		return func(e *sim.Ending, robot int) float32 { return of(&e.Robots[robot]) }
	}
	if variable := s.World.variable(name); variable >= 0 {
		return func(e *sim.Ending, robot int) float32 { return e.Robots[robot].Variables[variable] }
	}
	if name == largestCluster {
		return func(e *sim.Ending, robot int) float32 {
			if robot > s.first { // the mean over the robots turns the first one's count into a share
				return 0
			}
			return float32(largestClusterOf(e.Robots[s.first:s.end], s.Diameter))
		}
	}
	return func(e *sim.Ending, robot int) float32 {
		count := int(e.Robots[robot].Reached >> i & 1)
		if e.Field != nil {
			count += e.Field.Reached(i)
		}
		return float32(count)
	}
}

// largestClusterOf counts the robots in the largest group that is joined by near neighbours.
// Two robots are near if a third would not fit between them.
func largestClusterOf(team []sim.Outcome, diameter float64) (largest int) {
	at := func(robot int) Point { return Point{float64(team[robot].X), float64(team[robot].Y)} }
	for loose := uint64(1)<<len(team) - 1; loose != 0; {
		size := 0
		for frontier := loose & -loose; frontier != 0; size++ {
			robot := bits.TrailingZeros64(frontier)
			loose, frontier = loose&^(1<<robot), frontier&^(1<<robot)
			for other := range team {
				if loose>>other&1 != 0 && at(robot).distance(at(other)) < 2*diameter {
					frontier |= 1 << other
				}
			}
		}
		largest = max(largest, size)
	}
	return largest
}
