//go:build integration

package cli

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
)

// floors has text and small numbers in its labels, and a budget, so that its curves are drawn against evaluations.
const floors = `
name: floors
replications: 3
evolution: {evaluator: bowl, genome: {reals: 2}, optimizer: cma-es, direction: minimize, population: 6, evaluations: 240}
sweep:
  parameters.floor: [pavé, 砂]
  parameters.coefficient_of_rolling_friction: [1.25e-07, 0.000125]`

// bowl has a fitness that falls by many powers of ten, and a metric whose bars reach well below its lines.
const bowl = `
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    fitness, level = sum(x * x for x in request["genome"]), 1 + 3 * (request["seed"] % 3 == 0)
    print(json.dumps({"id": request["id"], "fitness": fitness, "metrics": {"level": level}}), flush=True)`

// broken lists the matches of a pattern, in the text of some elements, that lie on two lines.
func broken(selector, pattern string) string {
	return fmt.Sprintf("(%s)(%q, %s)", findBroken, selector, pattern)
}

const findBroken = `(selector, pattern) => {
	const broken = [], range = new Range();
	for (const block of document.querySelectorAll(selector)) {
		const places = [], walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
		while (walker.nextNode()) {
			for (let i = 0; i < walker.currentNode.length; i++) places.push([walker.currentNode, i]);
		}
		const top = (at) => {
			const [node, i] = places[at];
			range.setStart(node, i);
			range.setEnd(node, i + 1);
			return [...range.getClientRects()].at(-1)?.top;
		};
		for (const {0: match, index} of block.textContent.matchAll(pattern)) {
			if (Math.abs(top(index) - top(index + match.length - 1)) > 5) broken.push(match);
		}
	}
	return broken;
}`

// checkText looks for encoded labels, and at several widths for numbers that a line break divides.
func (p tab) checkText() {
	p.Helper()
	p.text(`document.querySelectorAll("details").forEach((folded) => folded.open = true)`)
	p.expect(`[document.body.innerText.includes("pavé"), document.body.innerText.match(/.*%[C-E]\d.*/)]`, "true,")
	for width := int64(320); width <= 440; width += 12 {
		p.do(chromedp.EmulateViewport(width, 800))
		p.expect(broken("p, td, th, li, dd, figcaption, label", `/\b\d+([.,]\d+)+(e-\d+)?|\b\d+e-\d+\b/g`), "")
	}
	p.do(chromedp.EmulateViewport(1280, 800))
}

// checkLogAxis measures the only chart of the page, whose lines lie above 1.
func (p tab) checkLogAxis() {
	p.Helper()
	p.text(`window.chart = (() => {
		const boxes = (selector) => [...$("svg").querySelectorAll(selector)].map((e) => e.getBoundingClientRect());
		const axis = boxes('path[stroke="#888888"]').sort((a, b) => b.height - a.height)[0];
		const ticks = [...$("svg").querySelectorAll("text")]
			.map((text) => ({value: +text.textContent, box: text.getBoundingClientRect()}))
			.filter(({value, box}) => value > 0 && box.right < axis.left)
			.sort((a, b) => a.value - b.value);
		const decades = ticks.slice(1).map((tick, i) => (ticks[i].box.top - tick.box.top) / Math.log10(tick.value / ticks[i].value));
		const bars = boxes('path[stroke-width="0.8"]');
		const reach = Math.max(...bars.map((bar) => bar.bottom)) - Math.min(...bars.map((bar) => bar.top));
		return {least: ticks[0].value, unevenness: Math.max(...decades) / Math.min(...decades), filled: reach / axis.height};
	})()`)
	p.expect(`chart.least < 1 && chart.unevenness < 1.02 && chart.filled > 0.9 || JSON.stringify(chart)`, "true")
}

func TestIntegrationFiguresInABrowser(t *testing.T) {
	l := newLab(t)
	l.write("floors.yaml", []byte(floors))
	l.write("bowl.py", []byte(bowl))
	l.brood("run", "floors.yaml", "--evaluator=bowl=python3 bowl.py")
	chromium := newBrowser(t)

	report := openTab(chromium, t, "file://"+l.path("brood-data/floors.html"))
	report.checkText()
	report.expect(`[...document.querySelectorAll("figure")]
		.filter((figure) => figure.textContent.includes("Each condition has three lines"))
		.map((figure) => [figure.innerText.match(/Fitness \w+ \w+/), figure.querySelector("svg").textContent.includes("Evaluations")])`,
		"Fitness against evaluations,true")

	// No worker takes the new replications.
	l.coordinator()
	l.brood("submit", "floors.yaml", "--set=replications=10")
	_, address := l.ui()
	p := site{l, chromium, address}.open("floors")
	p.checkText()
	p.follow("Comparison")
	p.checkText()
	p.follow("Figure")
	p.checkText()
	p.expect(`$("figcaption").textContent.endsWith("Each condition shows 3 of its 10 replications.")`, "true")
	p.expect(`$(".preview .note").textContent.startsWith("The font lacks 砂, which a PDF")`, "true")

	draw := func(drawn string, controls ...string) {
		t.Helper()
		for _, control := range controls {
			p.click(fmt.Sprintf(`[name=%q]`, control))
		}
		p.click(".draw")
		p.until(drawn)
	}
	p.expect(`$("svg").textContent.includes("floor:")`, "true")
	draw(`!$("svg").textContent.includes("floor:") && $("svg").textContent.includes("pavé")`, "untitled")
	draw(`/^Best fitness: Lines are medians.* level: Lines are means/i.test($("figcaption").textContent)`, "series.metrics.level")
	p.text(`($("[name=scale]").value = "log", $("[name=scale]").dispatchEvent(new Event("input", {bubbles: true})))`)
	draw(`/level \(log scale/i.test($("svg").textContent) && !$("svg").textContent.includes("Best")`, "series.best")
	p.checkLogAxis()
	p.look("figures")
}
