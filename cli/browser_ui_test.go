//go:build integration

package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// endlessArchive has an archive, and runs for as long as any test.
const endlessArchive = `
name: endless
description: '` + markup + `'
replications: 1
evolution:
  task: looping-maze
  genes: reals
  optimizer: map-elites
  descriptor: [final_x, final_y]
  archive: {cells: [2, 3], ranges: [[1000, 2000], [-9000, -8000]]}
  population: 50
  generations: 1000000
  epochs: 1`

// smallSweep ends at once, after 3 generations. Its budget would pay for 5.
const smallSweep = `
name: small
replications: 1
evolution: {population: 4, epochs: 1, generations: 3, evaluations: 20}
sweep: {hidden: [1, 2]}`

// A site is a cluster with its live page, and a browser.
type site struct {
	lab
	chromium context.Context
	address  string
}

func (s site) in(t *testing.T) site {
	s.T = t
	return s
}

// open shows the list of experiments, and then follows the links with these texts.
func (s site) open(links ...string) tab {
	s.Helper()
	p := openTab(s.chromium, s.T, s.address)
	p.until(`$(".experiment")`)
	p.follow(links...)
	return p
}

func (p tab) follow(links ...string) {
	p.Helper()
	for _, text := range links {
		p.text(fmt.Sprintf(`[...document.links].find((a) => a.text === %q).click()`, text))
		p.until(`!$("#view").ariaBusy`)
	}
}

// fill types into a field, in place of what it holds.
func (p tab) fill(selector, text string) {
	p.Helper()
	p.text(fmt.Sprintf(`($(%q).focus(), $(%[1]q).select())`, selector))
	p.do(chromedp.KeyEvent(text))
}

// doubleClick waits between its clicks until something has happened, as it may have between a reader's.
func (p tab) doubleClick(selector, happened string) {
	p.Helper()
	var x, y float64
	corner := p.text(fmt.Sprintf(`(({x, y}) => x + " " + y)($(%q).getBoundingClientRect())`, selector))
	if _, err := fmt.Sscan(corner, &x, &y); err != nil {
		p.Fatal(err)
	}
	p.do(chromedp.MouseClickXY(x+20, y+15))
	p.until(happened)
	p.do(chromedp.MouseClickXY(x+20, y+15, chromedp.ClickCount(2)))
	p.until(`!$(".busy") && !$("#view").ariaBusy`)
}

func (p tab) awaitState(state string) {
	p.Helper()
	p.until(`$(".state").textContent === "` + state + `"`)
}

// awaitRows waits until the progress and the view have both changed.
func (p tab) awaitRows() {
	p.Helper()
	p.text(`window.before = [$("progress").value, $("#view").innerHTML]`)
	p.until(`$("progress").value > before[0] && $("#view").innerHTML !== before[1]`)
}

// save clicks the button of a file, and waits until the browser has saved that with some text in it.
func (p tab) save(file, want string) {
	p.Helper()
	folder := p.TempDir()
	_, err := chromedp.Call(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	if err != nil {
		p.Fatal(err)
	}
	p.click(`[data-file="` + file + `"]`)
	path := filepath.Join(folder, p.text(`$("h1").textContent`)+"-"+file)
	for saved := []byte(nil); !strings.Contains(string(saved), want); saved, _ = os.ReadFile(path) {
		if sleep(p.ctx, 20*time.Millisecond) != nil {
			p.Fatalf("%s is %.200q", path, saved)
		}
	}
}

func TestIntegrationTheLivePageInABrowser(t *testing.T) {
	l := newLab(t)
	l.write("endless.yaml", []byte(endlessArchive))
	l.write("small.yaml", []byte(smallSweep))
	coordinator := l.coordinator()
	l.worker("--name=<img src=x>")
	l.brood("submit", "small.yaml", "--wait")
	l.startBrokenEvaluators() // They take a while to fail.
	_, address := l.ui()
	s := site{l, newBrowser(t), address}

	t.Run("proxies", func(t *testing.T) { s.in(t).checkProxies() })
	t.Run("firefox", func(t *testing.T) { s.in(t).checkFirefox() })
	t.Run("figure", func(t *testing.T) { s.in(t).checkFigureForm() })
	t.Run("extend", func(t *testing.T) { s.in(t).checkExtending() })
	t.Run("back", func(t *testing.T) { s.in(t).checkBack() })
	t.Run("evaluators", func(t *testing.T) { s.in(t).checkBrokenEvaluators() })
	l.brood("submit", "endless.yaml")
	t.Run("running", func(t *testing.T) { s.in(t).checkRunning() })
	t.Run("alerts", func(t *testing.T) { s.in(t).checkAlerts(coordinator) })
}

func (s site) checkFigureForm() {
	p := s.open("small", "Figure")
	p.mayFail.Store(true)
	const form = `[...$("#figure-form").querySelectorAll("label")].map((l) => {
		const control = l.control, name = l.closest(".conditions") ? l.nextSibling.value : "";
		return (control.type === "checkbox" ? control.checked || name : control.value) ?
			[l.firstChild.data ?? l.textContent.trim(), control.checked ? "ticked" : "", name].join(" ").trim() : "";
	}).filter(Boolean).join("; ") + "; " + $("[name=size]").value`

	p.click(`[data-ticks=none]`)
	p.until(`$("#trouble").textContent === "Tick at least one condition." && !$(".panel")`)
	p.click(`.conditions label:last-of-type input`)
	p.fill(`[aria-label="The name of hidden=2"]`, "<b>Two")
	p.fill(`[name=size]`, "85")
	const typed = "best ticked; hidden=2 ticked <b>Two; Size in mm; 85"
	p.expect(form, typed)

	p.click(`[data-file="figure.pdf"]`)
	p.until(`$("#refusal").textContent.includes("as in 85x60")`)
	p.expect(form, typed)
	p.follow("Progress", "Figure")
	p.expect(form+` + $("#refusal").textContent`, typed)
	p.do(chromedp.Reload())
	p.until(`$("#figure-form")`)
	p.expect(form, typed)

	// A new condition comes first, and takes neither the name, the tick nor the focus of another.
	p.fill(`[aria-label="The name of hidden=1"]`, "One")
	s.brood("submit", "small.yaml", "--set=sweep.hidden=[0, 2, 1]", "--wait")
	p.until(`$(".conditions label").textContent.includes("hidden=0") && $(".state").textContent === "finished"`)
	p.expect(form, "best ticked; hidden=0 ticked; hidden=2 ticked <b>Two; hidden=1  One; Size in mm; 85")
	p.expect(`document.activeElement.ariaLabel`, "The name of hidden=1")

	p.fill(`[name=size]`, "120x80"+kb.Enter)
	p.until(`$("svg").textContent.includes("<b>Two") && !$("#trouble").textContent`)
	p.look("figure")
	p.save("figure.svg", "&lt;b&gt;Two")
}

func (s site) checkExtending() {
	p := s.open("small")
	total := func() int { return s.status("small").Experiments[0].Total }
	before := total()
	p.click("#extend summary")
	p.fill(`[name="evolution.generations"]`, "50"+kb.Enter)
	p.until(`$("#proposal").textContent.includes("pays for only 5 generations. For 50, raise Evaluations to 200.")`)

	// Neither a second Enter nor a double click gets past the new total.
	p.fill(`[name=replications]`, "100")
	p.expect(`$("#proposal").textContent`, "")
	p.fill(`[name="evolution.generations"]`, "4"+kb.Enter+kb.Enter)
	p.until(`$("#proposal").textContent.includes("Replications from 1 to 100") && !$(".busy")`)
	p.fill(`[name=replications]`, "1")
	p.doubleClick("[value=review]", `$("#proposal b")`)
	p.expect(`$("#proposal b").textContent`, fmt.Sprint(before/3*4, " generations"))
	p.look("extend")
	if total() != before {
		s.Fatalf("the total went from %d to %d unasked", before, total())
	}

	p.doubleClick("[value=extend]", `!$("#extend").open`)
	p.expect(`[$("progress").max, $("#refusal").textContent, $("[aria-current]").text]`, fmt.Sprint(before/3*4, ",,Progress"))
	p.click("#extend summary")
	p.fill(`[name=replications]`, "2"+kb.Enter)
	p.until(`$("#proposal b") && !$(".busy")`)
	p.text(`($("[value=extend]").click(), $("[value=extend]").click())`)
	p.until(fmt.Sprint(`!$(".busy") && $("progress").max === `, before/3*8))
	p.expect(`$("#refusal").textContent`, "")
}

const traceback = "Traceback (most recent call last):\n  File \"sim.py\", line 3\n    run(`x`)\n    ^^^^^^^^\nValueError: no licence"

func (l lab) startBrokenEvaluators() {
	l.write("traceback", []byte(traceback))
	l.write("slow.sh", []byte(`while IFS=:, read -r _ id _; do sleep 0.05; echo "{\"id\":$id,\"fitness\":1}"; done`))
	for _, name := range []string{"served", "waiting", "broken"} {
		l.write(name+".yaml", fmt.Appendf(nil,
			"{name: %s, replications: 1, evolution: {evaluator: %[1]s, genome: {bits: 8}, population: 4, generations: 9999}}", name))
		l.brood("submit", name+".yaml")
	}
	const crash = "=read -r request; cat traceback >&2; exit 1"
	l.worker("--name=sound", "--evaluator=served=sh slow.sh")
	l.worker("--name=unlicensed", "--evaluator=served"+crash, "--evaluator=broken"+crash)
}

func (s site) checkBrokenEvaluators() {
	const notes, blame = `$("#heading").innerText`, `.includes("worker unlicensed is resting")`
	p := s.open("served")
	p.until(notes + blame)
	p.follow("brood")
	p.expect(notes+blame, "true")
	p.follow("waiting")
	p.expect(notes+blame, "false")
	p.expect(notes+`.includes("start one with brood worker --evaluator waiting=COMMAND")`, "true")

	p.follow("brood", "broken")
	p.awaitState("failed")
	// innerText has the spaces that are shown.
	if shown := p.text(notes); !strings.Contains(strings.ReplaceAll(shown, "\n    ", "\n"), "\n  File \"sim.py\", line 3\n    run(`x`)\n    ^") {
		s.Errorf("the traceback is shown as\n%s", shown)
	}
	p.look("failed")
	p.follow("brood")
	p.look("overview")

	p.follow("served")
	s.brood("delete", "served", "waiting", "broken")
	p.until(`$("#view").textContent.includes("deleted")`)
	p.expect(`[$("button, nav a, progress"), $("#alarm").textContent, /brood status/.test(document.body.innerText)]`, ",,false")
	p.look("deleted")
}

func (s site) checkRunning() {
	p := s.open()
	p.until(`$("td").textContent === "<img src=x>"`)
	p.follow("endless")
	p.until(`$(".panel")`)
	p.expect(`$(".lead").textContent + document.images.length`, markup+"0")
	p.look("progress")

	// New rows leave the reader's place, selection and typing alone. The place is the caption's on the screen,
	// since the time left and the advice on idle threads may appear above it meanwhile.
	p.do(chromedp.EmulateViewport(360, 500))
	const reader = `[scrollY > 0, Math.round($("figcaption").getBoundingClientRect().top / 10), getSelection(),
		$("details").open, $("[name=replications]").value]`
	kept := p.text(`($("details").open = true, $("[name=replications]").value = 2, getSelection().selectAllChildren($("figcaption")), $("figcaption").scrollIntoView(), ` + reader + `)`)
	p.awaitRows()
	p.expect(reader, kept)
	p.do(chromedp.EmulateViewport(1280, 900))
	p.text(`($("details").open = false, scrollTo(0, 0))`)

	// Every robot ends to the left of the grid and above it, and so in cell 2, at the top left.
	p.follow("Archive")
	p.look("archive")
	p.text(`(({left, top}) => $("image").dispatchEvent(new MouseEvent("click", {bubbles: true, clientX: left + 5, clientY: top + 5})))($("image").getBoundingClientRect())`)
	p.until(`$(".picked")`)
	p.expect(`$(".picked pre").textContent`, "brood replay endless --cell 2 --replication 0 -o endless-replay.html --data "+s.path("brood-data"))
	p.click(".picked a")
	p.until(`$("#view").textContent.includes("elite in cell 2") && !$(".picked")`)

	// A champion plays on while rows come in.
	p.follow("Replay")
	p.until(`$("#view").textContent.includes("The champion of")`)
	p.look("replay")
	p.text(`(window.player = $(".player"), window.done = $("progress").value, $(".speed").value = 1, $(".play").click())`)
	p.until(`$("progress").value > done && $(".seek").value > 0`)
	p.expect(`$(".player") === player`, "true")

	// Resume takes the place of Pause.
	p.follow("Downloads")
	p.look("downloads")
	p.doubleClick("[value=pause]", `$("[value=resume]")`)
	p.expect(`$(".state").textContent`, "paused")
	for _, step := range [][2]string{{"resume", "running"}, {"cancel", "cancelled"}, {"resume", "running"}} {
		p.click("[value=" + step[0] + "]")
		p.awaitState(step[1])
	}
}

func (s site) checkAlerts(coordinator *process) {
	remote := s
	_, remote.address = s.ui("--join=brood-data/admin.join")
	throughJoin := remote.open("endless")
	throughJoin.mayFail.Store(true)
	throughJoin.until(`$(".panel")`)

	// Without the folder, the page keeps what it shows.
	coordinator.kill()
	throughJoin.until(`$("#alarm").textContent.includes("out of date") && $(".panel")`)
	throughJoin.click("[value=pause]")
	throughJoin.until(`$("#refusal").textContent`)

	// With it, the page goes on reading the store. The alarm is in view however far the reader has scrolled.
	p := s.open("endless")
	p.look("stopped")
	p.do(chromedp.EmulateViewport(360, 500))
	p.expect(`(scrollTo(0, 600), await frames(1), [scrollY > 0, document.elementFromPoint(5, 5).id, document.title])`,
		"true,alarm,Stopped · endless · brood")
	p.expect(`[$("#alarm").textContent.startsWith("No coordinator is running."), $("[value=review]").disabled]`, "true,true")

	s.coordinator()
	p.until(`!$("#alarm").textContent && !$("[value=review]").disabled && document.title === "endless · brood"`)
	throughJoin.show()
	throughJoin.until(`!$("#alarm").textContent && !$("#refusal").textContent`)
	throughJoin.awaitRows()
}

// checkBack chooses a scene of another condition, and returns to a report that the browser has to load again.
func (s site) checkBack() {
	s.brood("report", "small", "-o", "back.html")
	address := "file://" + s.path("back.html")
	p := openTab(s.chromium, s.T, address)
	p.text(`($(".scenes").selectedIndex = $(".scenes").length - 1, $(".scenes").dispatchEvent(new Event("change")), addEventListener("unload", () => {}))`)
	p.do(chromedp.Navigate(address + "?away"))
	p.text(`setTimeout(() => history.back())`)
	p.until(`!location.search`)
	p.expect(`(await frames(3), $(".scenes").selectedOptions[0].parentNode.label === $(".playing").textContent)`, "true")
}
