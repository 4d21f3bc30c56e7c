package cli

import (
	"html"
	"os"
	"regexp"
	"strings"
	"testing"
)

const markup = `</script><script>console.error("ran")</script><img src=x>=1+1`

// ownWorld is an experiment in a user's world, with markup wherever text is free.
const ownWorld = `
name: own
description: '` + markup + `'
replications: 2
evolution:
  population: 4
  generations: 3
  epochs: 2
  task:
    name: '<img src=x></svg>'
    description: '` + markup + `'
    cycles: 200
    walls: [{points: [[-200, -200], [200, -200], [0, 300], [-200, -200]]}]
    lamps: [{name: '<img src=x>', at: [0, 0]}]
    zones: [{name: '<img src=x>', at: [0, 0], radius: 150, fitness: [nearness]}]
    starts: [{at: [0, -100], heading: 0}, {at: [0, 100], heading: 90}]
sweep: {controller: [static, plastic]}`

// ownEvaluator minimises, and half of the individuals of its second condition fail.
const ownEvaluator = `
name: levels
replications: 4
evolution: {evaluator: levels, genome: {reals: 2}, direction: minimize, population: 4, generations: 2, failed_rank_last: true}
sweep: {parameters.level: [1, 99]}`

const offerLevels = "--evaluator=levels=sh levels.sh '<img src=x>'"

// shows checks what a page says, and returns it. A pattern after "!" must not match.
func (l lab) shows(file string, patterns ...string) string {
	l.Helper()
	page := string(l.read(file))
	for _, pattern := range append(patterns, "!<img", `!(src|href)="(http|//)`, "!ZgotmplZ", `![ ,>]NaN[ ,<]`) {
		pattern, absent := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile(pattern).MatchString(page) == absent {
			l.Errorf("%s: finding %q is %v", file, pattern, absent)
		}
	}
	return page
}

func TestTheReportOfARobot(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.write("own.yaml", []byte(ownWorld))
	if output := l.brood("run", "own.yaml"); !strings.Contains(output, "\nReport: brood-data/own.html\n") {
		t.Errorf("no path in:\n%s", output)
	}
	digest := strings.TrimSpace(l.brood("digest", "own"))
	page := l.shows("brood-data/own.html", digest, "arena 1", "brood run own.yaml", "Figures 5 and 7", "Figure 8 of", "Figure 9 of", ">Start 1: fitness",
		"too few replications", "Darker walls", `id="plastic-weights"`, "Hierarchic entropy", `class="player"`, `&lt;script&gt;console`, `!<script>console`,
		"--experiment own --cycles 150", "!application/pdf")
	if tests := l.brood("export", "own", "--table=tests"); strings.Count(tests, "\n") > 1 {
		t.Errorf("the report stored its trials:\n%s", tests)
	}
	fresh := regexp.MustCompile(`controller=plastic +2 +(\S+)`).FindStringSubmatch(l.brood("compare", "own"))[1]
	l.shows("brood-data/own.html", `controller=plastic</span></td><td class="number">2</td><td class="number">`+fresh+`<`)

	listings := regexp.MustCompile(`(?s)<pre[^>]*>(.*?)</pre>`).FindAllStringSubmatch(page, -1)
	l.write("again.yaml", []byte(html.UnescapeString(listings[1][1])))
	if output := l.brood("run", "again.yaml", "--data=again"); !strings.Contains(output, digest) {
		t.Errorf("the report's experiment file gives another digest:\n%s", output)
	}

	l.brood("test", "own", "--set=noise=0.2", "--trials=2")
	l.brood("report", "own", "--condition=controller=static", "--figures=figures")
	l.shows("own.html", "shows 1 of 2 conditions", `noise=<span class="unbroken">0.2</span></span></td>(<td class="number">2</td>){2}`, `!id="plastic-weights"`)
	l.shows("figures/fitness-img-src-x-svg.svg", ">Generation<", ">Fitness<")
	l.shows("figures/path-img-src-x-svg-controller-static-start-1.svg", `>x \(mm\)<`)
	if pdf := l.read("figures/fitness-img-src-x-svg.pdf"); !strings.HasPrefix(string(pdf), "%PDF") {
		t.Error("the figure is no PDF")
	}
	l.start("report", "own", "-o", "own.yaml").exits(2, "would replace")
	l.start("report", "own", "-o", "own.pdf").exits(2, "use --figures")
	l.start("report", "own", "-o", "nowhere/own.html").exits(1, "nowhere/own.html: no such")
}

func TestTheReportOfAnUnfinishedExperiment(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.write("long.yaml", []byte("{name: long, replications: 3, soccer: {games: 100000, points: 1}}"))
	coordinator := l.coordinator()
	l.brood("submit", "long.yaml")
	l.brood("report", "long")
	l.shows("long.html", "it is running, with 0 of 300,000 games", "no results yet", "none until the experiment has finished")
	l.start("replay", "long").exits(1, "no team there yet")

	coordinator.kill()
	l.brood("report", "long")
	l.shows("long.html", "it is stopped", "!running")
}

func TestAReportThatCannotBeWrittenDoesNotFailTheRun(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.write("levels.sh", []byte(levels))
	l.write("levels.yaml", []byte(ownEvaluator))
	if err := os.MkdirAll(l.path("brood-data/levels.html"), 0o700); err != nil {
		t.Fatal(err)
	}
	l.start("run", "levels.yaml", offerLevels).exits(0, "The report was not written")
	l.brood("report", "levels")
	l.shows("levels.html", "Fitness, minimised", "--evaluator levels=", "version &lt;img", "!Lankveld")
	l.start("replay", "levels").exits(2, "add --evaluator")
}
