package report

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/pkg/arena"
)

// A Scene is a film that a player offers, under the name of its group.
type Scene struct {
	Group, Name string
	drawing.Film
}

type player struct {
	scenes    []Scene
	maxFrames int // of each scene
}

// A playlist is the data that the page holds for a player.
type playlist struct {
	Backdrops []template.HTML
	Clips     []clip
}

type clip struct {
	Group    string        `json:"group"`
	Name     string        `json:"name"`
	Backdrop int           `json:"backdrop"`
	Guide    drawing.Guide `json:"guide"`
	drawing.Clip
}

// Playlist draws the scenes' stages, each once, and samples their films.
func (p *player) Playlist() (made playlist, err error) {
	drawn := map[*drawing.Stage]int{}
	for _, s := range p.scenes {
		if _, ok := drawn[s.Stage]; !ok {
			svg, err := s.Stage.Backdrop().Encode(figure.SVG)
			if err != nil {
				return made, err
			}
			if backdrop := inline(svg); !slices.Contains(made.Backdrops, backdrop) {
				made.Backdrops = append(made.Backdrops, backdrop)
			}
			drawn[s.Stage] = slices.Index(made.Backdrops, inline(svg))
		}
		made.Clips = append(made.Clips, clip{s.Group, s.Name, drawn[s.Stage], s.Guide(), s.Clip(p.maxFrames)})
	}
	return made, nil
}

// Player returns a page that has nothing but a player.
func Player(title string, scenes []Scene) *Page {
	const framesInAll = 60_000
	return &Page{Title: title, Sections: []*section{{Blocks: []block{{Player: &player{scenes, framesInAll / len(scenes)}}}}}}
}

// AddPlan adds a plan of a world, which names what a player shows of it.
func (p *Page) AddPlan(s arena.Settings) error {
	plan, err := drawing.World(s, figure.Column)
	if err == nil {
		p.figure(strings.TrimSpace("The world "+s.World.Name+". "+s.World.Description), p.panel("world "+s.World.Name, plan))
	}
	return err
}

// Champion names a champion, or the occupant of a cell, in a title.
func Champion(e *results.Experiment, c champion.Champion) string {
	if c.Cell != nil {
		return fmt.Sprintf("%s, replication %d, cell %d", name(e, c.Condition), c.Replication, *c.Cell)
	}
	return fmt.Sprintf("%s, replication %d, generation %d", name(e, c.Condition), c.Replication, c.GetGeneration())
}
