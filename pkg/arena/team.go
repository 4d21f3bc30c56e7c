package arena

import (
	"fmt"
	"slices"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena/internal/sim"
	"github.com/brood/brood/pkg/neural"
)

// A Composition says how a team's controllers come from its genome, after Waibel, Keller and Floreano,
// "Genetic Team Composition and Level of Selection in the Evolution of Cooperation". Either kind is selected as a team.
type Composition uint8

// The compositions.
const (
	Clones Composition = iota // the genome is one controller, of which each robot has a copy
	Mixed                     // the genome is a controller for each robot, one after another with no padding
)

var compositionNames = []string{"clones", "mixed"}

// MarshalText returns the word of an experiment file.
func (c Composition) MarshalText() ([]byte, error) {
	if c > Mixed {
		return nil, fmt.Errorf("%d stands for none of %q", c, compositionNames)
	}
	return []byte(compositionNames[c]), nil
}

// UnmarshalText reads that word.
func (c *Composition) UnmarshalText(text []byte) error {
	i := slices.Index(compositionNames, string(text))
	if i < 0 {
		return fmt.Errorf("must be one of %q, not %q", compositionNames, text)
	}
	*c = Composition(i)
	return nil
}

// RobotCount returns the number of robots in all groups. It is 1 where Robots is left at 0.
func (s Settings) RobotCount() (robots int) {
	if len(s.Groups) == 0 {
		return max(1, s.Robots)
	}
	for _, g := range s.GroupSettings() {
		robots += g.RobotCount()
	}
	return robots
}

// Controllers returns how many controllers a genome holds.
func (s Settings) Controllers() int {
	if s.Team == Mixed {
		return s.RobotCount()
	}
	return 1
}

// Split returns the genome of each robot's own controller. With groups, it takes their genomes one after another.
func (s Settings) Split(genome []byte) ([][]byte, error) { return s.splitter()(genome) }

// splitter prepares Split for many genomes.
func (s Settings) splitter() func(genome []byte) ([][]byte, error) {
	if len(s.Groups) > 0 {
		return s.groupSplitter()
	}
	a, controllers, robots := s.Network(), s.Controllers(), s.RobotCount()
	return func(genome []byte) ([][]byte, error) {
		if controllers == 1 {
			return slices.Repeat([][]byte{genome}, robots), nil
		}
		return a.Split(genome, controllers)
	}
}

// checkTeamSize bounds the memory of the kernels, and the length of a mixed team's genome.
func (s Settings) checkTeamSize() error {
	const maxSynapses, maxReals = 200_000, 100_000
	switch a := s.Network(); {
	case s.RobotCount() == 1:
	case s.Robots*a.Synapses() > maxSynapses:
		return setting.Errorf("robots", "%d networks of %d synapses pass the limit of %d in all; use fewer robots or a smaller network", s.Robots, a.Synapses(), maxSynapses)
	case s.Controllers()*a.Reals() > maxReals:
		return setting.Errorf("team", "%d controllers of %d genes pass the limit of %d in all; use clones or a smaller network", s.Robots, a.Reals(), maxReals)
	}
	return nil
}

// networks returns a network for each robot.
func (s Settings) networks() (networks []*neural.Network, _ error) {
	for _, g := range s.GroupSettings() {
		for range g.RobotCount() {
			network, err := neural.New(g.Network())
			if err != nil {
				return nil, err
			}
			networks = append(networks, network)
		}
	}
	return networks, nil
}

// develop returns each robot's network, with its genome loaded.
func (s Settings) develop(genome []byte) ([]*neural.Network, error) {
	parts, err := s.Split(genome)
	if err != nil {
		return nil, err
	}
	networks, err := s.networks()
	for i := 0; i < len(networks) && err == nil; i++ {
		err = networks[i].Load(parts[i])
	}
	return networks, err
}

// NeighbourRange returns the gap at which a valid world's sectors fall to 0, or 0 if it has none.
func (w World) NeighbourRange() float64 {
	if len(w.Sensors.compasses()) > 0 && w.Sensors.NeighbourRange == 0 {
		return w.diagonal()
	}
	return w.Sensors.NeighbourRange
}

// diagonal returns that of the smallest rectangle along the axes that holds the arena.
func (w World) diagonal() float64 {
	var corners []Point
	for _, wall := range w.Walls {
		corners = append(corners, wall.Points...)
	}
	b := around(corners)
	return b.high.distance(b.low)
}

// mates returns the tables by which a robot senses the other discs.
func (s Settings) mates(p *floorPlan) sim.Mates {
	m := sim.Mates{
		Count:    len(p.byRobot) - 1 + len(p.kindOf),
		Cohesion: slices.Contains(s.Measures, cohesion), PerSpread: float32(2 / p.diagonal()),
		Signals: p.Sensors.Signals > 0, SignalGain: float32(s.Gain()),
	}
	rays := p.Sensors.Camera * sim.RaysAPixel
	for ray := range rays {
		m.CameraRays = append(m.CameraRays, towards(float64(s.CameraAngle*(0.5-(float64(ray)+0.5)/float64(rays)))))
	}
	if reach := p.NeighbourRange(); reach > 0 {
		m.NeighbourRate = float32(1 / reach)
	}
	for _, c := range p.Sensors.compasses() {
		m.Compasses = append(m.Compasses, p.simCompass(c))
	}
	return m
}
