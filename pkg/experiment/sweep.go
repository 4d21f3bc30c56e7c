package experiment

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	arenaproblem "github.com/brood/brood/pkg/problem/arena"
	soccerproblem "github.com/brood/brood/pkg/problem/soccer"
)

// A sweep is a block and the points at which to vary it.
type sweep struct {
	kind   Kind
	base   *setting.Node
	keys   map[string]bool // the paths that labels have
	points []point
	// overridden is set once --set has replaced swept values. That can make points equal, which is
	// then no error in the file.
	overridden bool
	// hasWith says that points set paths which are not among the keys.
	hasWith bool
}

// withKey holds, in a grid, one value for each of some keys that stay out of the labels.
const withKey = "with"

// A point gives values to some paths of the block.
type point map[string]*setting.Node

// A grid gives lists of values to some paths of the block.
type grid map[string][]*setting.Node

// expand lists the points of a file's sweep, which may be nil, after the overrides.
func expand(kind Kind, block, grids *setting.Node, overrides []override) (*sweep, error) {
	if block.Kind != setting.Null {
		if err := block.Expect(setting.Block, "a block of keys"); err != nil {
			return nil, err
		}
	}
	for i, key := range block.Keys {
		if value := block.Items[i]; value.Kind == setting.List && !takesList(key) && slices.Contains(kind.keys(), key) {
			return nil, value.Errorf("takes one value, not a list; to try several, move the key under sweep")
		}
	}
	s := &sweep{kind: kind, base: block, keys: map[string]bool{}}
	list := []*setting.Node{cmp.Or(grids, &setting.Node{})}
	if grids != nil && grids.Kind == setting.List && len(grids.Items) > 0 {
		list = grids.Items
	}
	for _, n := range list {
		g := grid{}
		if err := s.readGrid(g, "", n); err != nil {
			return nil, err
		}
		points, err := g.cross([]point{{}}, maxConditions-len(s.points), n)
		if err != nil {
			return nil, err
		}
		s.points = append(s.points, points...)
	}
	for _, o := range overrides {
		if err := s.apply(o); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// readGrid adds the keys of n to g, flattening nested blocks into paths.
func (s *sweep) readGrid(g grid, prefix string, n *setting.Node) error {
	if n.Kind == setting.Scalar || n.Kind == setting.List && len(n.Items) > 0 {
		return n.Expect(setting.Block, "a block of keys with their values, such as {hidden: [0, 2]}")
	}
	for i, key := range n.Keys {
		path, values := strings.TrimPrefix(prefix+key, string(s.kind)+"."), n.Items[i]
		var err error
		switch {
		case path == withKey:
			err = s.readWith(g, values)
		case values.Kind == setting.Block && !isNamed(path):
			err = s.readGrid(g, path+".", values)
		default:
			err = s.addAxis(g, path, values)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sweep) readWith(g grid, with *setting.Node) error {
	if err := with.Expect(setting.Block, "a block of keys with one value each, such as {generations: 300}"); err != nil {
		return err
	}
	for i, path := range with.Keys {
		if err := checkPath(s.kind, s.base, path, with.Items[i]); err != nil {
			return err
		}
		if g[path] != nil {
			return with.Items[i].Errorf("duplicate key; remove one of the two")
		}
		g[path], s.hasWith = with.Items[i:i+1], true
	}
	return nil
}

// addAxis adds a path to g, with a list of values or a single one.
func (s *sweep) addAxis(g grid, path string, values *setting.Node) error {
	if slices.Contains(setting.Keys(topKeys{}), path) {
		return values.Errorf("only keys of the %s block can be swept; replications already differ in their random draws", s.kind)
	}
	if err := checkPath(s.kind, s.base, path, values); err != nil {
		return err
	}
	if g[path] != nil {
		return values.Errorf("duplicate key; remove one of the two")
	}
	if s.keys[path] = true; len(s.keys) > maxSweptKeys {
		return values.Errorf("more keys are swept than the limit of %d", maxSweptKeys)
	}
	switch {
	case values.Kind != setting.List:
		g[path] = []*setting.Node{values}
	case len(values.Items) == 0:
		return values.Errorf("has no values; list some, or remove the key")
	default:
		g[path] = values.Items
	}
	return nil
}

// isNamed reports whether a key holds a thing that labels call by name, and whose parts cannot be set.
func isNamed(key string) bool { return key == "task" || key == "tasks" || key == "initial" }

var keyPath = regexp.MustCompile(`^[\w-]{1,64}(\.[\w-]{1,64}){0,7}$`)

// checkPath refuses a path that cannot be set in block. The error has the place of at.
func checkPath(kind Kind, block *setting.Node, path string, at *setting.Node) error {
	key, rest, nested := strings.Cut(path, ".")
	switch {
	case slices.Contains(setting.Keys(topKeys{}), key) && !kind.nests(key):
		return at.Errorf("%s belongs at the top level, not in the %s block", key, kind)
	case !slices.Contains(kind.keys(), key) || !keyPath.MatchString(path):
		return unknownKey(kind, kind.keys(), block, key, at)
	case nested && isNamed(key):
		return at.Errorf("%s can only be replaced as a whole; change a copy of its file, and name that", key)
	case nested && key == "groups" && block.Get(key) != nil:
		if name, _, _ := strings.Cut(rest, "."); block.Get(key).Get(name) == nil {
			return at.Errorf("no group is called %s; %s", setting.Quote(name), setting.Suggest(name, block.Get(key).Keys))
		}
	case nested && key == "parameters" && block.Get(key) != nil:
		name, _, _ := strings.Cut(rest, ".")
		if near, ok := setting.Nearest(name, block.Get(key).Keys); ok && block.Get(key).Get(name) == nil {
			return at.Errorf("unknown parameter; did you mean %q? If not, give it a value under parameters too", near)
		}
	}
	return nil
}

// cross returns each point with each combination of g's values, the last key in the alphabet
// changing fastest. It refuses to make more than room points, with an error at the place of at.
func (g grid) cross(points []point, room int, at *setting.Node) ([]point, error) {
	count := float64(len(points))
	for _, values := range g {
		count *= float64(len(values))
	}
	if count > float64(room) {
		return nil, at.Errorf("%.0f conditions are more than the limit of %d; split the experiment", count+float64(maxConditions-room), maxConditions)
	}
	for _, path := range slices.Sorted(maps.Keys(g)) {
		var crossed []point
		for _, p := range points {
			for _, value := range g[path] {
				crossed = append(crossed, p.with(path, value))
			}
		}
		points = crossed
	}
	return points, nil
}

func (p point) with(path string, value *setting.Node) point {
	q := maps.Clone(p)
	q[path] = value
	return q
}

// on returns the block at this point. Sorting puts a block before the paths within it.
func (p point) on(block *setting.Node) *setting.Node {
	for _, path := range slices.Sorted(maps.Keys(p)) {
		block = block.With(path, p[path])
	}
	return block
}

// apply carries out an override. One value for a key that is not swept changes the block. For a
// swept key it keeps the points that have the value or, if none has, gives it to all of them.
func (s *sweep) apply(o override) error {
	if o.level == topLevel {
		return nil
	}
	if err := checkPath(s.kind, s.base, o.key, o.value); err != nil {
		return err
	}
	if key := replacedBy(o.key); s.keys[key] { // its values would all give the same condition
		s.points, s.overridden = s.pointsWithout(key), true
		delete(s.keys, key)
	}
	several := o.level == sweepLevel || o.value.Kind == setting.List && !takesList(o.key)
	if !several && !s.keys[o.key] {
		s.base = s.base.With(o.key, o.value)
		for i := 0; s.hasWith && i < len(s.points); i++ {
			s.points[i] = s.points[i].with(o.key, o.value)
		}
		return nil
	}
	wasSwept, g := s.keys[o.key], grid{o.key: {o.value}}
	if several {
		clear(g)
		if err := s.addAxis(g, o.key, o.value); err != nil {
			return err
		}
	}
	if wasSwept && o.level == blockLevel && s.narrow(o.key, g[o.key]) {
		return nil
	}
	s.overridden = s.overridden || wasSwept
	var err error
	s.points, err = g.cross(s.pointsWithout(o.key), maxConditions, o.value)
	return err
}

// replacedBy returns the key that an override of path takes the place of, or "".
func replacedBy(path string) string {
	group, own := cutGroup(path)
	if key, varied := strings.CutPrefix(own, "vary."); varied {
		return group + key
	}
	return map[string]string{"tasks": "task", "task": "tasks"}[path]
}

// takesList reports whether a list can be one value of the key at path.
func takesList(path string) bool {
	_, path = cutGroup(path)
	return slices.Contains([]string{"bounds", "opponent", "measures", "layers", "start", "descriptor", "constraints", "archive.cells", "archive.ranges"}, path) ||
		path == "tasks" || path == "sensor_angles" || strings.HasPrefix(path, "vary.") || strings.HasPrefix(path, "parameters.") ||
		strings.HasPrefix(path, "genome.named.") && (strings.HasSuffix(path, ".bounds") || strings.HasSuffix(path, ".choices"))
}

// narrow keeps the points that have one of the values at path, provided that each value has a point.
func (s *sweep) narrow(path string, values []*setting.Node) bool {
	found := map[string]bool{}
	for _, value := range values {
		found[looseSpelling(path, value)] = false
	}
	var kept []point
	for _, p := range s.points {
		spelling := looseSpelling(path, cmp.Or(p[path], s.base.At(path), s.kind.defaultValue(path, p.on(s.base))))
		if _, wanted := found[spelling]; wanted {
			kept, found[spelling] = append(kept, p), true
		}
	}
	if slices.Contains(slices.Collect(maps.Values(found)), false) {
		return false
	}
	s.points = kept
	return true
}

// defaultValue returns the value at a path that a block leaves out, or nil.
func (k Kind) defaultValue(path string, block *setting.Node) *setting.Node {
	if optimizer, err := evolve.Choose(block, evolve.Space{}); err == nil && k == KindEvolution {
		if value := setting.Encode(optimizer.Method).At(path); value != nil {
			return value
		}
	}
	if model := block.Get(soccerproblem.ModelKey); model != nil {
		if c, err := k.build(setting.Merge().With(soccerproblem.ModelKey, model), new(setting.Files)); err == nil {
			return c.block().At(path)
		}
	}
	if path == "task" {
		return setting.Encode(arenaproblem.DefaultTask)
	}
	for _, part := range blockRules[k].defaults() {
		if value := setting.Encode(part).At(path); value != nil {
			return value
		}
	}
	return nil
}

// looseSpelling makes 5e-2 and 0.05 alike, and Static and static, before the key's type is known.
func looseSpelling(path string, n *setting.Node) string {
	text := n.String()
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	if isNamed(path) || path == "evaluator" || path == "descriptor" || path == "constraints" || strings.HasPrefix(path, "parameters") ||
		path == "optimizer" && strings.HasPrefix(text, evolve.OwnPrefix) {
		return text // the user's own words
	}
	return setting.Fold(text)
}

// pointsWithout returns the distinct points that are left when path is no longer swept.
func (s *sweep) pointsWithout(path string) []point {
	var points []point
	for _, p := range s.points {
		delete(p, path)
		if !slices.ContainsFunc(points, func(q point) bool { return maps.Equal(p, q) }) {
			points = append(points, p)
		}
	}
	return points
}

// conditions resolves and labels every point. An error without a place has a key from the top of the file.
func (s *sweep) conditions(files *setting.Files) ([]Condition, error) {
	var (
		conditions []Condition
		total      volume
		keys       = slices.Sorted(maps.Keys(s.keys))
		byHash     = map[string]Condition{}
	)
	for _, p := range s.points {
		c, err := s.kind.build(p.on(s.base), files)
		if err != nil {
			return nil, err
		}
		c = c.labelled(keys)
		hash := c.Hash()
		if earlier, ok := byHash[hash]; ok {
			if (s.overridden || s.networkFromFlag()) && earlier.endsLike(c) {
				continue
			}
			return nil, equalConditions(earlier, c)
		}
		data, err := c.Marshal()
		if err := cmp.Or(err, total.add(data)); err != nil {
			return nil, setting.Within("sweep", err)
		}
		conditions, byHash[hash] = append(conditions, c), c
	}
	return conditions, cmp.Or(s.checkUnusedKeys(conditions), checkLabels(conditions))
}

func equalConditions(a, b Condition) error {
	switch {
	case !a.endsLike(b):
		return setting.Errorf("sweep", "conditions %s and %s differ only in length, so one is the start of the other; keep the longer", a.ShownLabel(), b.ShownLabel())
	case a.Label != b.Label:
		return setting.Errorf("sweep", "conditions %s and %s are equal; remove one", a.ShownLabel(), b.ShownLabel())
	}
	return setting.Errorf("sweep", "condition %s comes twice; remove the repeated value or, if a swept key has no effect on it, use a list of grids", a.ShownLabel())
}

func checkLabels(conditions []Condition) error {
	seen := map[string]bool{}
	for _, c := range conditions {
		if seen[c.Label] {
			return setting.Errorf("sweep", "two different conditions have the label %s; give their worlds or files different names, and their values different spellings", c.ShownLabel())
		}
		seen[c.Label] = true
	}
	return nil
}
