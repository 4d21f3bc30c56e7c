package arena

import (
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/pkg/problem"
)

// Sides implements problem.Contest.
func (p *Problem) Sides() (sides problem.Sides) {
	for i, name := range p.GroupNames() {
		g := p.InGroup(i)
		a, controllers := g.Network(), g.Controllers()
		sides = append(sides, problem.Side{
			Name: name, Space: problem.NetworkSpace(a, controllers), FirstGenes: problem.FirstNetworkGenes(a, controllers),
		})
	}
	return sides
}

// readGroups returns the keys that each group of a block gives, in one spelling, so that equal groups hash alike.
func readGroups(s arena.Settings, block *setting.Node) (groups *setting.Node, _ error) {
	for i, name := range s.GroupNames() {
		given := block.Get("groups").Get(name)
		g, err := s.WithGroup(i, given)
		if err != nil {
			return nil, err
		}
		if g.Genes == neural.RealGenes && s.Genes != neural.RealGenes && block.Get("controller") == nil &&
			given.Get("controller") == nil {
			g.Controller, given = neural.Static, given.With("controller", setting.Encode(neural.Static))
		}
		var raw arena.Settings // Resolve has corrected g
		raw.Genes, raw.Topology = g.Genes, g.Topology
		if err := given.Only("genes", "bounds").Decode(&raw); err != nil {
			return nil, err
		}
		if err := problem.CheckNetworkKeys(given, raw.Genes, raw.Topology, raw.Bounds); err != nil {
			return nil, err
		}
		groups = groups.With(name, respelt(given, resolvedKeys(g)))
	}
	return groups, nil
}

// resolvedKeys returns all that a group can set, as its settings have it.
func resolvedKeys(g arena.Settings) *setting.Node {
	return allKeys(g).With("sensors", setting.Encode(g.World.Sensors))
}

// respelt returns a block with the keys that are given, and their resolved values. Vary keeps what it was given,
// since a range of one value resolves to none.
func respelt(given, resolved *setting.Node) *setting.Node {
	block := given
	for _, key := range given.Keys {
		if value := resolved.Get(key); key == "sensors" {
			block = block.With(key, respelt(given.Get(key), value))
		} else if value != nil && key != "vary" {
			block = block.With(key, value)
		}
	}
	return block
}

// unusedKeysOfGroups is unusedKeys for settings with groups. A shared key is unused if no group takes it.
func unusedKeysOfGroups(s arena.Settings) map[string]string {
	unused, reasons := map[string]string{}, map[string][]string{}
	for i, name := range s.GroupNames() {
		own := unusedKeys(s.InGroup(i))
		for key, reason := range own {
			unused["groups."+name+"."+key] = reason
		}
		for key := range s.Groups[name] {
			if key != "vary" && key != "sensors" {
				own[key] = "has no effect, since each group that could use it has its own; set groups.NAME." + key
			}
		}
		for key, reason := range own {
			reasons[key] = append(reasons[key], reason)
		}
	}
	for key, byGroup := range reasons {
		if len(byGroup) == len(s.Groups) {
			unused[key] = byGroup[0]
		}
	}
	unused["robots"] = "has no effect beside groups, which have one robot each by default; set groups.NAME.robots"
	return unused
}
