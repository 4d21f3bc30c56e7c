//go:build integration

package cli

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// thirty sweeps 30 conditions, of which those after the 25th are the best: they draw the most genomes, and sigma has no time to act.
const thirty = `
name: thirty
description: Which population and step suit a walker? This description is long, so that it fills the lines that it may have,
  and more. A reader with a phone must still find the answer, and the winner's genes, without scrolling past all of it.
replications: 1
evolution:
  evaluator: walker
  direction: minimize
  generations: 1
  genome: {named: {legs: {bounds: [2, 800], integer: true}, gait: {choices: [walk, trot]}}}
sweep: {population: [2, 3, 4, 5, 6, 60], sigma: [0.001, 0.002, 0.003, 0.004, 0.5]}`

const walker = `while read -r line; do
  field() { value=${line#*\"$1\":}; value=${value%%[,\}]*}; }
  field id; id=$value
  field legs
  echo "{\"id\":$id,\"fitness\":$value}"
done`

// onFirstScreen checks that all the elements that a selector finds are in sight, and returns their text.
func (p tab) onFirstScreen(selector string) (text string) {
	p.Helper()
	for _, size := range [][2]int64{{1280, 800}, {390, 844}} {
		p.do(chromedp.EmulateViewport(size[0], size[1]))
		found := fmt.Sprintf(`[...document.querySelectorAll(%q)]`, selector)
		p.expect(found+`.map((e) => e.getBoundingClientRect()).every((r) => r.height > 0 && r.bottom <= innerHeight && r.right <= innerWidth)`, "true")
		text = p.text(found + `.map((e) => e.innerText).join("\n")`)
	}
	return text
}

// oneLine undoes the wrapping of a text.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestIntegrationTheAnswerIsOnTheFirstScreen(t *testing.T) {
	l := newLab(t)
	l.write("thirty.yaml", []byte(thirty))
	l.write("walker.sh", []byte(walker))
	small := []string{"--set=replications=2", "--set=evolution.population=4", "--set=evolution.generations=1", "--set=evolution.cycles=50"}
	closing := l.brood(append([]string{"run", "static-vs-plastic"}, small...)...)
	swept := l.brood("run", "thirty.yaml", "--evaluator=walker=sh walker.sh")
	if !regexp.MustCompile(`BEST EVER\npopulation=60,sigma=0.001 .*\n(population.*\n){5}\n`).MatchString(swept) {
		t.Errorf("the summary does not list the best 6 conditions alone:\n%s", swept)
	}
	browser := newBrowser(t)

	p := openTab(browser, t, "file://"+l.path("brood-data/static-vs-plastic.html"))
	if tasks := p.onFirstScreen(".verdict h3"); tasks != "light-switching, hidden 0\ngradient-grey" {
		t.Errorf("the tasks are %q", tasks)
	}
	compared := l.brood("compare", "static-vs-plastic")
	for sentence := range strings.SplitSeq(p.onFirstScreen(".verdict p"), "\n") {
		if !strings.Contains(oneLine(closing), sentence) || !strings.Contains(oneLine(compared), sentence) {
			t.Errorf("the report says %q, the run\n%s\nand compare\n%s", sentence, closing, compared)
		}
	}

	// On the phone, a table that has been scrolled to its end still names its rows.
	p.expect(`await (async () => {
		const wide = [...document.querySelectorAll(".table")].filter((t) => t.checkVisibility() && t.scrollWidth > t.clientWidth + 40);
		for (const table of wide) {
			table.scrollIntoView({block: "center"});
			table.scrollLeft = 1e4;
			const name = table.querySelector("td"), {left, top, width, height} = name.getBoundingClientRect();
			const uppermost = document.elementFromPoint(left + width / 2, top + height / 2);
			if (left < 0 || width > innerWidth * 0.55 || name.checkVisibility() && top > 50 && !name.contains(uppermost)) return name.innerText;
		}
		return wide.length > 0;
	})()`, "true")
	// Play lies just under the arena, there and on a desktop.
	const underArena = `(gap => gap >= 0 && gap < 30)($(".play").getBoundingClientRect().top - $(".screen").getBoundingClientRect().bottom)`
	p.expect(underArena, "true")
	p.look("answer")
	p.expect(underArena, "true")

	best := slices.MinFunc(l.records("export", "thirty", "--table=champions"), func(a, b map[string]string) int {
		return int(number(t, a["fitness"]) - number(t, b["fitness"]))
	})
	p = openTab(browser, t, "file://"+l.path("brood-data/thirty.html"))
	if genes := p.onFirstScreen(".found code"); !regexp.MustCompile(`^gait = "(walk|trot)", legs = ` + best["fitness"] + `$`).MatchString(genes) {
		t.Errorf("the genes are %s, and the best champion is %v", genes, best)
	}
	p.expect(`$(".ranking tbody td:nth-child(2)").textContent`, "population 60, sigma 0.001")
	p.expect(`[...document.querySelectorAll(".keys td:first-child")].map((e) => e.innerText).sort()`, "population,sigma")
	p.look("thirty")

	// The live page shows 24 conditions at a time, but ranks them all.
	_, address := l.ui()
	p = site{l, browser, address}.open("thirty", "Comparison")
	p.expect(`[/Choose others with the field above/, /--condition/].map((advice) => advice.test(document.body.innerText))`, "true,false")
	p.expect(`$(".ranking tbody td:nth-child(2)").textContent`, "population 60, sigma 0.001")
}

// records returns the rows of a command's CSV.
func (l lab) records(args ...string) (rows []map[string]string) {
	l.Helper()
	records, err := csv.NewReader(strings.NewReader(l.brood(args...))).ReadAll()
	if err != nil || len(records) < 2 {
		l.Fatalf("%v gave %d lines: %v", args, len(records), err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// pick clicks where a function of the first picker's SVG says, and returns the command that the page then shows.
func (p tab) pick(place string) string {
	p.Helper()
	var x, y float64
	at := p.text(`($(".picked")?.remove(), $("[data-picker]").scrollIntoView({block: "end"}), (` + place + `)($("[data-picker] svg")).join(" "))`)
	if _, err := fmt.Sscan(at, &x, &y); err != nil {
		p.Fatalf("the place is %s", at)
	}
	p.do(chromedp.MouseClickXY(x, y))
	p.until(`$(".picked")`)
	p.expect(fmt.Sprintf(`document.elementFromPoint(%v, %v).closest(".picked")`, x, y), "null")
	return p.text(`$(".picked pre")?.textContent ?? $(".picked").textContent`)
}

// onMap finds a place by its shares of a map's sides, and rightmost finds the last mark of a front by its colour.
const (
	onMap     = `(svg) => (({left, bottom, width, height}) => [left + %v * width, bottom - %v * height])(svg.querySelector("image").getBoundingClientRect())`
	rightmost = `(svg) => [...svg.querySelectorAll('path[stroke="#D55E00"]')].map((mark) => mark.getBoundingClientRect())
		.map((r) => [r.left + r.width / 2, r.top + r.height / 2]).sort((a, b) => b[0] - a[0])[0]`
)

func TestIntegrationAPictureLeadsToItsReplay(t *testing.T) {
	const data = "--data=it's $here"
	const robot = "replications: 1, evolution: {task: looping-maze, population: 30, generations: 2, epochs: 1, cycles: 40, "
	const elites = robot + "optimizer: map-elites, descriptor: [final_x, final_y], archive: {ranges: [[-600, 600], [-600, 600]], "
	l := newLab(t)
	for name, keys := range map[string]string{
		"grid": elites + "cells: [5, 7]}}", "voronoi": elites + "centroids: 20}}",
		"front": robot + "objectives: {final_x: maximize, final_y: maximize}}",
	} {
		l.write(name+".yaml", fmt.Appendf(nil, "{name: %s, %s}", name, keys))
		l.brood("run", name+".yaml", data)
	}
	browser := newBrowser(t)
	replays := func(p tab, name, command, cell string) {
		p.Helper()
		if output, err := l.shell("mkdir -p elsewhere; cd elsewhere; " + command); err != nil || !strings.Contains(string(output), "exactly as recorded") {
			p.Fatalf("%s: %v\n%s", command, err, output)
		}
		l.shows("elsewhere/"+name+"-replay.html", `<h1>looping-maze, replication 0, cell `+cell+`, seed \d+</h1>`, "The world looping-maze")
	}
	for _, name := range []string{"grid", "voronoi"} {
		p := openTab(browser, t, "file://"+l.path("it's%20$here/"+name+".html"))
		p.do(chromedp.EmulateViewport(390, 844))
		var command, cell string
		for _, elite := range l.records("export", name, "--table=archive", data) {
			share := func(column string) float64 { return (number(t, elite[column]) + 600) / 1200 }
			command, cell = p.pick(fmt.Sprintf(onMap, share("descriptor.final_x"), share("descriptor.final_y"))), elite["cell"]
			if !strings.Contains(command, " --cell "+cell+" ") {
				t.Errorf("a click on cell %s of %s gives %s", cell, name, command)
			}
		}
		p.expect(`(getSelection().selectAllChildren($(".picked pre")), getSelection().toString().trimEnd())`, command)
		for width := int64(320); width <= 390; width += 10 {
			p.do(chromedp.EmulateViewport(width, 844))
			p.expect(broken(".picked pre", `/--\w+/g`), "")
		}
		replays(p, name, command, cell)
		p.look(name + "-picked")
		if corner := p.pick(fmt.Sprintf(onMap, 0.01, 0.99)); name == "grid" && !strings.HasPrefix(corner, "An empty cell") {
			t.Errorf("outside the maze a click gives %s", corner)
		}
	}

	last := slices.MaxFunc(l.records("export", "front", "--table=front", data), func(a, b map[string]string) int {
		return int(1000 * (number(t, a["metrics.final_x"]) - number(t, b["metrics.final_x"])))
	})
	p := openTab(browser, t, "file://"+l.path("it's%20$here/front.html"))
	p.do(chromedp.EmulateViewport(1280, 800))
	replays(p, "front", p.pick(rightmost), last["cell"])
	p.look("front-picked")

	p = openTab(browser, t, "file://"+l.path("elsewhere/front-replay.html"))
	p.expect(`/the path so far.*infrared rises.*a motor's bar/.test($(".guide").textContent)`, "true")
	p.look("player")
}
