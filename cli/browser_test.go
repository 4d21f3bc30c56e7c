//go:build integration

package cli

import (
	"regexp"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (p tab) checkPlayer() {
	const picture, position = `$("canvas").toDataURL()`, `$(".seek").value`
	start := p.text(`(await frames(2), ` + picture + `)`)
	p.do(chromedp.Click(chromedp.CSS(".play")))
	p.await(`document.querySelector(".seek").value > 2`)
	p.expect(`$(".play").textContent`, "Pause")

	p.do(chromedp.Click(chromedp.CSS(".play")))
	paused := p.text(position)
	p.expect(`(await frames(10), `+position+`)`, paused)
	if p.text(picture) == start {
		p.Error("the picture has not moved")
	}

	// A click in the middle of the bar seeks there, and Home goes back.
	p.do(chromedp.Click(chromedp.CSS(".seek")))
	p.expect(`Math.abs(`+position+` / $(".seek").max - 0.5) < 0.05`, "true")
	p.do(chromedp.KeyEvent(kb.Home))
	p.expect(picture, start)

	// While the slider is held, the playback waits.
	p.expect(`await (async () => {
		$(".play").click();
		$(".seek").dispatchEvent(new Event("pointerdown"));
		await frames(20);
		const held = $(".seek").value;
		dispatchEvent(new Event("pointerup"));
		while ($(".seek").value === held) await frames(1);
		$(".play").click();
		return held;
	})()`, "0")
	p.expect(`$(".controls").getBoundingClientRect().bottom - $(".player").getBoundingClientRect().top < innerHeight`, "true")

	// Each scene plays to its end, and stops there.
	p.expect(`await (async () => {
		for (const option of $(".scenes").options) {
			option.selected = true;
			$(".scenes").dispatchEvent(new Event("change"));
			$(".seek").value = $(".seek").max - 1;
			$(".seek").dispatchEvent(new Event("input"));
			$(".play").click();
			while ($(".play").textContent === "Pause") await frames(1);
			const backdrops = document.querySelectorAll(".backdrop:not([hidden])").length;
			if (backdrops !== 1 || !/^(\S+) of \1 s, \w/.test($(".status").value)) return option.text + ": " + $(".status").value;
		}
		return "all";
	})()`, "all")
}

// checkSaving follows each link that saves a figure, short of downloading it.
func (p tab) checkSaving() {
	p.expect(`await (async () => {
		const blobs = new Map();
		const create = URL.createObjectURL;
		URL.createObjectURL = (blob) => { const url = create(blob); blobs.set(url, blob); return url; };
		document.addEventListener("click", (event) => event.preventDefault());
		for (const panel of document.querySelectorAll(".panel")) {
			const svg = panel.querySelector("a");
			svg.click();
			const saved = new DOMParser().parseFromString(await blobs.get(svg.href).text(), "image/svg+xml").documentElement;
			if (!(saved instanceof SVGSVGElement) || saved.textContent !== panel.querySelector("svg").textContent) return svg.download;
		}
		return blobs.size > 0;
	})()`, "true")

	// The PDF link prints one page, as wide as a chart, and the report is then as it was.
	title := p.text(`document.title`)
	top := p.text(`(scrollTo(0, 900), scrollY)`)
	p.expect(`(window.print = () => {}, $("a[data-prints]").click(), document.title === $("a[data-prints]").dataset.prints)`, "true")
	printed, err := chromedp.Call(p.ctx, page.PrintToPDF, page.PrintToPDFParams{PreferCSSPageSize: new(true)})
	if err != nil {
		p.Fatal(err)
	}
	if pages := regexp.MustCompile(`/MediaBox \[0 0 (\d+)`).FindAllSubmatch(printed.Data, -1); len(pages) != 1 || !slices.Contains([]string{"319", "320"}, string(pages[0][1])) {
		p.Errorf("the PDF has the pages %q", pages)
	}
	p.expect(`document.title + $("body > svg")`, title+"null")
	p.expect(`(await frames(2), scrollY)`, top)
}

func TestIntegrationReportsInABrowser(t *testing.T) {
	l := newLab(t)
	l.write("own.yaml", []byte(ownWorld))
	l.write("levels.yaml", []byte(ownEvaluator))
	l.write("levels.sh", []byte(levels))
	l.brood("run", "own.yaml")
	l.brood("run", "levels.yaml", offerLevels)
	l.brood("run", "static-vs-plastic", "--set=replications=2", "--set=evolution.population=10", "--set=evolution.generations=3")
	l.brood("run", "social-entropy", "--set=replications=2", "--set=soccer.games=3")
	l.brood("run", "soccer-census", "--set=census.points=1")
	l.brood("replay", "own", "-o", "brood-data/epochs.html")
	l.brood("replay", "social-entropy", "-o", "brood-data/game.html")

	browser := newBrowser(t)
	for name, has := range map[string]struct{ player, figures bool }{
		"static-vs-plastic": {true, true}, "social-entropy": {true, true}, "soccer-census": {true, true},
		"own": {true, true}, "levels": {figures: true}, "epochs": {player: true}, "game": {player: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := openTab(browser, t, "file://"+l.path("brood-data/"+name+".html"))
			p.look(name)
			p.expect(`document.images.length`, "0")
			if name == "own" {
				p.expect(`$(".lead").textContent`, markup)
			}
			if name == "social-entropy" || name == "soccer-census" {
				p.expect(`$(".scenes").value.endsWith("0:0")`, "false")
			}
			if has.player {
				p.checkPlayer()
			}
			if has.figures {
				p.checkSaving()
			}
		})
	}
}
