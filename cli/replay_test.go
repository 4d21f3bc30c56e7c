package cli

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/brood/brood/pkg/experiment"
)

// columns reads CSV into its columns, by name.
func (l lab) columns(text string) map[string][]string {
	l.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		l.Fatal(err)
	}
	columns := map[string][]string{}
	for _, row := range rows[1:] {
		for i, name := range rows[0] {
			columns[name] = append(columns[name], row[i])
		}
	}
	return columns
}

func (l lab) float(text string) float64 {
	l.Helper()
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		l.Fatal(err)
	}
	return x
}

func TestReplayedChampionsScoreTheirRecord(t *testing.T) {
	t.Parallel()
	for _, preset := range experiment.Presets() {
		if text, _ := experiment.PresetFile(preset); !bytes.Contains(text, []byte("\nevolution:")) {
			continue
		}
		t.Run(preset, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			// A coordinator and a worker write no report, which at this size would take longer than the run.
			l.coordinator()
			l.worker()
			l.brood("submit", preset, "--wait", "--set=replications=2", "--set=evolution.population=20", "--set=evolution.generations=3", "--set=evolution.epochs=3")
			recorded, scoring := l.columns(l.brood("export", preset, "--table=generations")), 0
			// Every condition has six rows, so this stride meets each at another replication or generation.
			for i := 0; i < len(recorded["best"]); i += 5 {
				var replayed struct {
					Fitness    float64
					AgainstAll float64 `json:"against_all"`
				}
				args := []string{
					"replay", preset, "--json", "--condition", recorded["condition"][i],
					"--replication", recorded["replication"][i], "--generation", recorded["generation"][i],
				}
				groups := recorded["group"]
				if groups != nil {
					args = append(args, "--group", groups[i])
				}
				if err := json.Unmarshal([]byte(l.brood(args...)), &replayed); err != nil {
					t.Fatal(err)
				}
				if groups != nil {
					replayed.Fitness = replayed.AgainstAll
				}
				if replayed.Fitness != l.float(recorded["best"][i]) {
					t.Errorf("row %d: replayed %v, recorded %s", i, replayed.Fitness, recorded["best"][i])
				}
				if replayed.Fitness > 0 {
					scoring++
				}
			}
			if scoring < min(3, (len(recorded["best"])+4)/5) {
				t.Errorf("only %d champions scored at all", scoring)
			}
		})
	}
}

func TestTheTableOfAReplayFollowsTheRobot(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.write("a.yaml", []byte("{name: a, replications: 1, evolution: {task: gradient-grey, hidden: 1, population: 10, generations: 1, epochs: 1, cycles: 30}}"))
	l.brood("run", "a.yaml")
	table := l.columns(l.brood("replay", "a", "--start=20,-10,90", "--format=csv"))
	if len(table) != 7+9+2+12*12 || len(table["cycle"]) < 15 {
		t.Fatalf("%d columns and %d cycles", len(table), len(table["cycle"]))
	}
	// The wheels reach 14.4 mm a cycle, 53 mm apart; the robot turns, and then advances.
	x, y, heading := 20.0, -10.0, math.Pi/2
	for cycle := range 15 {
		at := func(column string) float64 { return l.float(table[column][cycle]) }
		left, right := 28.8*(at("motor_left")-0.5), 28.8*(at("motor_right")-0.5)
		heading += (right - left) / 53
		x, y = x+math.Cos(heading)*(left+right)/2, y+math.Sin(heading)*(left+right)/2
		earned := max(0, 1-math.Hypot(x, y)/100)
		if math.Hypot(at("x")-x, at("y")-y) > 0.1 || math.Abs(at("fitness")-earned) > 1e-3 || math.Cos(at("heading")*math.Pi/180-heading) < 0.9999 {
			t.Fatalf("cycle %d: at %v, %v earning %v, where its motors lead to %v, %v earning %v", cycle, at("x"), at("y"), at("fitness"), x, y, earned)
		}
	}
	learning := 0
	for name, values := range table {
		if strings.HasPrefix(name, "w_") && len(slices.Compact(slices.Clone(values))) > 1 {
			learning++
		}
	}
	if learning < 12*12/2 { // one rate in four is 0
		t.Errorf("only %d plastic weights change", learning)
	}
}

func TestReplayedTeamsAreTheLearnedOnes(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.write("a.yaml", []byte("{name: a, replications: 2, soccer: {games: 3, points: 2, reward: local}}"))
	l.brood("run", "a.yaml")
	policies := l.columns(l.brood("export", "a"))["policies"]
	learned := l.brood("replay", "a", "--replication=0", "--game=1", "--opponent=a", "--opponent-replication=1", "--seed=7", "--json")
	typed := []string{"replay", "--team", policies[1], "--opponent", policies[5], "--points=2", "--seed=7"}
	if got := l.brood(append(typed, "--json")...); got != learned {
		t.Errorf("the typed teams give %s and the learned ones %s", got, learned)
	}
	table := l.columns(l.brood(append(typed, "--format=csv")...))
	last := len(table["step"]) - 1
	for _, want := range []string{`"scored":` + table["scored"][last], `"conceded":` + table["conceded"][last], fmt.Sprintf(`"steps":%d,`, last)} {
		if !strings.Contains(learned, want) {
			t.Errorf("the table ends with %s, and the game is %s", want, learned)
		}
	}
}
