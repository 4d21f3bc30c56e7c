package experiment

import (
	"strings"
	"testing"
)

func onlyCondition(t *testing.T, keys string) Condition {
	t.Helper()
	return mustResolve(t, source("name: x\nevolution: {"+keys+"}")).Conditions[0]
}

func TestKeysThatMeanTheirAbsenceLeaveTheHashAlone(t *testing.T) {
	want := onlyCondition(t, "genes: reals, controller: plastic").Hash()
	for _, keys := range []string{
		"vary: {}", "vary: {speed: [144, 144]}", "motor_noise: 0", "tasks: [light-switching]", "eta_range: 0.1",
		"sensor_angles: [90, 45, 10, -10, -45, -90, -170, 170]",
	} {
		if onlyCondition(t, "genes: reals, controller: plastic, "+keys).Hash() != want {
			t.Errorf("%s changes the hash", keys)
		}
	}
}

func TestAnOverrideFixesAVariedKeyOrTheTask(t *testing.T) {
	c := onlyCondition(t, "vary: {speed: [100, 200], wall_brightness: [0.5, 1]}, tasks: [light-switching, teams]")
	for set, want := range map[string]string{
		"speed=150":           "speed: 150, vary: {wall_brightness: [0.5, 1]}, tasks: [light-switching, teams]",
		"wall_brightness=1":   "vary: {speed: [100, 200]}, tasks: [light-switching, teams]",
		"vary.speed=[50, 60]": "vary: {speed: [50, 60], wall_brightness: [0.5, 1]}, tasks: [light-switching, teams]",
		"task=teams":          "vary: {speed: [100, 200], wall_brightness: [0.5, 1]}, task: teams",
	} {
		if got, err := c.Sweep([]string{set}); err != nil || len(got) != 1 || got[0].Hash() != onlyCondition(t, want).Hash() {
			t.Errorf("%s does not give %s: %v", set, want, err)
		}
	}
	swept, err := c.Sweep([]string{"speed=[90, 210]"})
	if err != nil || swept[1].Label != "speed=210" || swept[1].robot().Vary.Speed != nil {
		t.Errorf("a sweep gives %v, %v", swept, err)
	}
}

func TestTasksAndRangesAreSweptAndWrittenBack(t *testing.T) {
	e := mustResolve(t, source(evolving("speed: 100")+"\nsweep: {tasks: [[teams], [light-switching, teams]], vary: [{}, {speed: [90, 110]}]}"))
	again := mustResolve(t, source(string(e.File())))
	var labels []string
	for i, c := range e.Conditions {
		if labels = append(labels, c.Label); again.Conditions[i].Hash() != c.Hash() || again.Conditions[i].Label != c.Label {
			t.Errorf("%s is not written back:\n%s", c.Label, e.File())
		}
	}
	if want := "tasks=[light-switching teams],vary=[speed:[90 110]]"; labels[3] != want {
		t.Errorf("the labels are %s", strings.Join(labels, "; "))
	}
}

func TestAnOverrideReplacesASweptKeyThatItLeavesWithoutEffect(t *testing.T) {
	text := evolving("hidden: 0") + "sweep: {task: [teams, light-switching], speed: [100, 120], hidden: [0, 1]}"
	e := mustResolve(t, source(text, "tasks=[teams, light-switching]", "vary.speed=[90, 130]"))
	if len(e.Conditions) != 2 || e.Conditions[1].Label != "hidden=1" || len(e.Conditions[1].robot().Tasks) != 2 {
		t.Errorf("the conditions are %v", e.Conditions)
	}
}

func TestAnOverrideFixesOrVariesAKeyOfAGroup(t *testing.T) {
	keys := func(prey string) string { return "task: pursuit, groups: {predator: {}, prey: {" + prey + "}}" }
	for _, c := range []struct{ prey, set, want string }{
		{"vary: {speed: [100, 200]}", "speed=50", "speed: 50"},
		{"vary: {speed: [100, 200], noise: [0, 0.1]}", "speed=50", "speed: 50, vary: {noise: [0, 0.1]}"},
		{"speed: 50", "vary.speed=[100, 200]", "vary: {speed: [100, 200]}"},
	} {
		set, want := "groups.prey."+c.set, onlyCondition(t, keys(c.want)).Hash()
		if got, err := onlyCondition(t, keys(c.prey)).With([]string{set}); err != nil || got.Hash() != want {
			t.Errorf("%s does not turn a condition's %s into %s: %v", set, c.prey, c.want, err)
		}
		if mustResolve(t, source(evolving("{"+keys(c.prey)+"}"), set)).Conditions[0].Hash() != want {
			t.Errorf("%s does not turn a file's %s into %s", set, c.prey, c.want)
		}
	}
	swept := evolving("{"+keys("")+"}") + "sweep: {groups.prey.speed: [100, 120]}"
	if e := mustResolve(t, source(swept, "groups.prey.vary.speed=[90, 130]")); len(e.Conditions) != 1 {
		t.Errorf("the conditions are %v", e.Conditions)
	}
}
