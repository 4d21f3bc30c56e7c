//go:build integration

package cli

import (
	"context"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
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
  generations: 100000
  epochs: 1`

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

func TestIntegrationTheLivePageInABrowser(t *testing.T) {
	l := newLab(t)
	l.write("endless.yaml", []byte(endlessArchive))
	coordinator := l.coordinator()
	worker := l.worker("--name=<img src=x>")
	l.brood("submit", "endless.yaml")
	_, root := l.ui("--join=brood-data/admin.join")
	chromium := newBrowser(t)
	p := openTab(chromium, t, root)

	p.until(`$("td").textContent === "<img src=x>"`)
	p.click(".experiment a")
	p.until(`$(".panel")`)
	p.expect(`$(".lead").textContent + document.images.length`, markup+"0")

	// New rows leave the reader's place, selection and typing alone. The place is the caption's on the screen,
	// since the time left and the advice on idle threads may appear above it meanwhile.
	p.do(chromedp.EmulateViewport(360, 500))
	const reader = `[scrollY > 0, Math.round($("figcaption").getBoundingClientRect().top / 10), getSelection(),
		$("details").open, $("[name=replications]").value]`
	kept := p.text(`($("details").open = true, $("[name=replications]").value = 2, getSelection().selectAllChildren($("figcaption")), $("figcaption").scrollIntoView(), ` + reader + `)`)
	p.awaitRows()
	p.expect(reader, kept)
	p.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
	p.do(chromedp.EmulateViewport(1280, 900))

	p.click("[action=extend] button")
	p.until(`$("progress").max === 200000`)
	for _, step := range [][2]string{{"pause", "paused"}, {"resume", "running"}, {"cancel", "cancelled"}, {"resume", "running"}} {
		p.click("[formaction=" + step[0] + "]")
		p.awaitState(step[1])
	}

	// The page says that the coordinator is gone, keeps what it shows, and goes on with the next one.
	coordinator.kill()
	p.until(`$("#trouble").textContent && $(".panel")`)
	l.coordinator()
	p.until(`!$("#trouble").textContent`)
	p.awaitRows()

	// Every robot ends to the left of the grid and above it, and so in cell 2, at the top left.
	p.click(`nav a[href="archive"]`)
	p.until(`$("[data-columns] image")`)
	p.text(`(({left, top}) => $("image").dispatchEvent(new MouseEvent("click", {bubbles: true, clientX: left + 5, clientY: top + 5})))($("image").getBoundingClientRect())`)
	p.until(`$("#view").textContent.includes("elite in cell 2")`)

	// A champion plays on while rows come in.
	p.click(`nav a[href="replay"]`)
	p.until(`$("#view").textContent.includes("The champion of")`)
	p.text(`(window.player = $(".player"), window.done = $("progress").value, $(".speed").value = 1, $(".play").click())`)
	p.until(`$("progress").value > done && $(".seek").value > 0`)
	p.expect(`$(".player") === player`, "true")
	worker.signal(syscall.SIGTERM)

	// After Back, the player shows the clip that it names.
	l.write("own.yaml", []byte(ownWorld))
	l.brood("run", "own.yaml", "--data=other")
	checkBack(chromium, t, "file://"+l.path("other/own.html"))

	p = openTab(chromium, t, root)
	p.do(chromedp.Navigate(root + "experiments/endless/figure"))
	if _, err := chromedp.Call(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: l.dir}); err != nil {
		t.Fatal(err)
	}
	p.text(`($("[name=title]").value = "<b>Mine", $("[value=coverage]").click())`)
	p.click(".draw")
	p.until(`location.search.includes("coverage") && $("svg").textContent.includes("<b>Mine")`)
	p.click(`[formaction="files/figure.svg"]`)
	for saved := []byte(nil); !strings.Contains(string(saved), ">Coverage<"); saved, _ = os.ReadFile(l.path("endless-figure.svg")) {
		if sleep(p.ctx, 50*time.Millisecond) != nil {
			t.Fatalf("the saved figure is %.200q", saved)
		}
	}
}

// checkBack chooses a scene of another condition, and returns to a report that the browser has to load again.
func checkBack(chromium context.Context, t *testing.T, address string) {
	p := openTab(chromium, t, address)
	p.text(`($(".scenes").selectedIndex = 3, $(".scenes").dispatchEvent(new Event("change")), addEventListener("unload", () => {}))`)
	p.do(chromedp.Navigate(address + "?away"))
	p.text(`history.back()`)
	p.until(`!location.search`)
	p.expect(`(await frames(3), $(".scenes").selectedOptions[0].parentNode.label === $(".playing").textContent)`, "true")
}
