package arena

import (
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/problem"
)

// Model is the robot's simulator.
var Model = problem.Model{
	Name: "arena", Version: arena.ModelVersion, Cases: cases,
	KnownAnswer: "457dc9cf4544d77d6ecbc73612f558fec7f805aef25002cd8ba41026a1055889",
}

// knownCases has blocks of keys, each followed by the changes under which it runs. Walls and goals are within reach
// of their few cycles, so that most of the answers are not zero.
const knownCases = `cases:
- - {hidden: 2, epochs: 4, cycles: 60}
  - {task: light-switching, controller: static}
  - {task: light-switching, controller: plastic}
  - {task: gradient-grey, controller: static}
  - {task: gradient-grey, controller: plastic}
  - {task: looping-maze, controller: static}
  - {task: looping-maze, controller: plastic}
- - {epochs: 2, cycles: 20, carry_weights: true, clip_learning: true, camera_threshold: 0.5,
     task: {sensors: {infrared: none, camera: 2}, zones: [{fitness: [speed]}],
       walls: [{points: [[0, 0], [200, 0], [0, 200]]}, {points: [[0, 200], [0, 0]], brightness: 0}]}}
  - {clamp_output: false}
  - {clamp_output: true}
- - {epochs: 2, cycles: 30, measures: [collisions, distance, final_x, reached.goal],
     task: {sensors: {infrared: none, reward: true}, walls: [{points: [[0, 0], [200, 0], [0, 200], [0, 0]]}],
       lamps: [{name: open, at: [0, 0], lit: false, toggle_at: [5, 20]}],
       zones: [{fitness: [forward]}, {at: [0, 0], radius: 60, restart: true, fitness: [presence]},
         {name: goal, at: [100, 50], radius: 30, while_lit: [open], finish: true},
         {at: [0, 0], radius: 200, at_end: true, fitness: [nearness]}]}}
  - {controller: static}
- - {task: looping-maze, genes: reals, epochs: 2, cycles: 5, hidden: 1, layers: [3], modulated: true}
  - {network: recurrent, controller: static}
  - {network: recurrent, controller: plastic}
  - {network: feedforward, controller: static}
  - {network: feedforward, controller: plastic}
  - {network: ctrnn, controller: static}
  - {network: ctrnn, controller: plastic}
  - {hidden: 13, epochs: 10, cycles: 2, controller: static} # large enough for the lanes to share it
- - {robots: 3, controller: static, epochs: 1, cycles: 15, measures: [cohesion, collisions],
     task: {sensors: {infrared: pairs, camera: 1, neighbours: 3},
       walls: [{points: [[0, 0], [170, 0], [170, 150], [0, 150], [0, 0]]}],
       zones: [{fitness: [cohesion, speed]}, {at: [0, 0], radius: 130, crowd: 2, fitness: [presence]}]}}
  - {team: clones}
  - {team: mixed}
- - {controller: static, epochs: 2, cycles: 15, motor_noise: 0.1, measures: [largest_cluster], tasks: [light-switching,
     {sensors: {infrared: pairs, ambient: groups, camera: 3}, walls: [{points: [[0, 0], [250, 0], [0, 250], [0, 0]]}],
       lamps: [{at: [0, 0]}], zones: [{fitness: [speed, clearance]}]}],
     vary: {speed: [100, 200], wheel_base: [50, 60], noise: [0, 0.1], sensor_range: [40, 90], wall_brightness: [0.5, 1]}}
  - {robots: 1}
  - {robots: 2, sensor_angles: [60, 0, -60, 180], genes: reals, controller: plastic, eta_range: 0.5}
- - {controller: static, epochs: 1, cycles: 15, signal_gain: 0.8, measures: [load],
     task: {sensors: {infrared: none, signals: 2}, walls: [{points: [[0, 0], [170, 0], [170, 150], [0, 150], [0, 0]]}],
       variables: [{name: load, each_cycle: 0.05, sensed: true, finish_at: 0.7}],
       zones: [{fitness: [load, speed]},
         {at: [0, 0], radius: 130, when: {load: [0.3, 1]}, set: {load: 0.2}, add: {load: -0.1}}]}}
  - {robots: 1}
  - {robots: 2}
- - {controller: static, epochs: 1, cycles: 15, speed: 300, measures: [reached.home],
     task: {sensors: {infrared: pairs, camera: 1, objects: 2},
       walls: [{points: [[0, 0], [220, 0], [220, 200], [0, 200], [0, 0]]}],
       objects: [{name: small, radius: 20, count: 3}, {name: large, radius: 30, needs: 2, brightness: 0.2}],
       zones: [{for: small, at: [0, 0], radius: 300, fitness: [nearness]}, {round: large, radius: 90, fitness: [nearness]},
         {name: home, for: small, at: [0, 0], radius: 70, restart: true},
         {for: small, at: [220, 200], radius: 60, finish: true},
         {at: [220, 0], radius: 45, end: true}]}}
  - {robots: 1}
  - {robots: 3}
- - {epochs: 1, cycles: 15, measures: [cohesion, reached.catch],
     task: {sensors: {infrared: pairs, neighbours: {a: 1, b: 2}},
       walls: [{points: [[0, 0], [220, 0], [220, 200], [0, 200], [0, 0]]}], starts: [{for: a, at: [50, 50]}],
       zones: [{for: b, fitness: [speed]}, {for: a, round: b, radius: 200, fitness: [nearness]},
         {name: catch, for: a, round: b, radius: 55, end: true}]}}
  - {groups: {a: {speed: 72, sensors: {camera: 2}}, b: {robots: 2, diameter: 40, network: feedforward}}}
`

func cases() (all []problem.Case, _ error) {
	root, err := setting.Parse("the known-answer check", []byte(knownCases))
	if err != nil {
		return nil, err
	}
	files := new(setting.Files)
	for _, group := range root.Get("cases").Items {
		for _, changes := range group.Items[1:] {
			p, err := Read(setting.Merge(group.Items[0].Without(changes.Keys...), changes), files)
			if err != nil {
				return nil, err
			}
			all = append(all, problem.RandomGenomes(p))
		}
	}
	return all, nil
}
