package controller

import "github.com/brood/brood/pkg/arena"

// A task has what a world decides about the robot's inputs.
type task struct {
	Name           string           `json:"name"`
	NeighbourRange float64          `json:"neighbour_range,omitempty"`
	Variables      []arena.Variable `json:"variables,omitempty"`
}

// describeTasks returns nothing for a single world.
func describeTasks(worlds []arena.World) (tasks []task) {
	if len(worlds) == 1 {
		return nil
	}
	for _, w := range worlds {
		tasks = append(tasks, task{w.Name, w.NeighbourRange(), w.Variables})
	}
	return tasks
}

// Worlds returns the Tasks, or else one without a name.
func (r *robot) Worlds() []task {
	if r.Tasks == nil {
		return []task{{NeighbourRange: r.NeighbourRange, Variables: r.Variables}}
	}
	return r.Tasks
}
