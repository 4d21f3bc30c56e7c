package arena

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena"
)

// readWorlds resolves the key tasks or else task. A flag's task also replaces a file's tasks.
func readWorlds(s *arena.Settings, block *setting.Node, files *setting.Files, groups []string) (err error) {
	task, tasks := block.Get("task"), block.Get("tasks")
	if tasks != nil && tasks.Kind != setting.Null {
		if err := tasks.Expect(setting.List, "a list of worlds, such as [near.yaml, far.yaml]"); err != nil {
			return err
		}
	}
	if tasks == nil || len(tasks.Items) == 0 || task.FromFlag() && !tasks.FromFlag() {
		s.World, err = readWorld(cmp.Or(task, setting.Encode(DefaultTask)), files, groups...)
		return err
	}
	if len(tasks.Items) > arena.MaxTasks {
		return tasks.Errorf("%d worlds are more than the limit of %d", len(tasks.Items), arena.MaxTasks)
	}
	s.Tasks = make([]arena.World, len(tasks.Items))
	for i := 0; i < len(s.Tasks) && err == nil; i++ {
		s.Tasks[i], err = readWorld(tasks.Items[i], files, groups...)
	}
	return err
}

// readWorld resolves the value of the key task, or an entry of tasks.
func readWorld(task *setting.Node, files *setting.Files, groups ...string) (arena.World, error) {
	if task.Kind == setting.Block {
		return inlineWorld(task, groups)
	}
	if err := task.Expect(setting.Scalar, "a built-in world's name, a file's name or a world"); err != nil {
		return arena.World{}, err
	}
	return setting.ParseOnce(files, task, func() (w arena.World, err error) {
		text, ok := arena.WorldFile(task.Text)
		if !ok {
			text, err = files.Read(task)
		}
		if errors.Is(err, fs.ErrNotExist) && path.Ext(task.Text) == "" {
			return w, task.Errorf("%s is neither a built-in world nor a file; %s",
				setting.Quote(task.Text), setting.Suggest(task.Text, arena.Worlds()))
		} else if err != nil {
			return w, task.Locate(err)
		}
		w, err = arena.ParseWorld(task.Text, text, groups...)
		// An edited copy of a world keeps the original's name key, so the file's name is the better one.
		base := setting.BaseName(task)
		w.Name = setting.Escape(strings.TrimSuffix(base, path.Ext(base)))
		return w, err
	})
}

func inlineWorld(task *setting.Node, groups []string) (arena.World, error) {
	var w arena.World
	w.SetDefaults()
	if err := task.Decode(&w); err != nil {
		return w, err
	}
	w.Name = cmp.Or(w.Name, "inline")
	return w, task.Locate(w.ValidateFor(groups))
}

// HasBuiltInWorld reports whether p has one world, whose name is enough to find it again.
func (p *Problem) HasBuiltInWorld() bool {
	builtIn, err := readWorld(setting.Encode(p.World.Name), new(setting.Files))
	return err == nil && len(p.Tasks) == 0 && setting.Encode(builtIn).Equal(setting.Encode(p.World))
}
