//go:build integration

package cli

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// newBrowser starts the Chromium on the PATH.
func newBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// A tab has a page open. Its test fails if the page complains, or asks for anything outside its own address.
type tab struct {
	*testing.T
	ctx context.Context
	// mayFail is set by a test that makes requests fail, of which the browser then complains.
	mayFail *atomic.Bool
}

func openTab(browser context.Context, t *testing.T, address string) tab {
	ctx, stop := chromedp.NewContext(browser)
	var mutex sync.Mutex
	var faults []string
	mayFail := new(atomic.Bool)
	home, _, _ := strings.Cut(address, "#")
	t.Cleanup(func() {
		stop()
		mutex.Lock()
		defer mutex.Unlock()
		if len(faults) > 0 {
			t.Errorf("the page %s", strings.Join(faults, ", and "))
		}
	})
	err := chromedp.Listen(ctx, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := e.Request.URL; !strings.HasPrefix(url, home) && !strings.HasPrefix(url, "data:") && !strings.HasPrefix(url, "blob:") {
				faults = append(faults, "asked for "+url)
			}
		case *runtime.EventConsoleAPICalled:
			faults = append(faults, "wrote to the console")
		case *runtime.EventExceptionThrown:
			faults = append(faults, fmt.Sprint("threw ", e.ExceptionDetails.Exception.Description))
		case *log.EventEntryAdded:
			if !mayFail.Load() || !strings.HasPrefix(e.Entry.Text, "Failed to load resource") {
				faults = append(faults, "was told "+e.Entry.Text)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(ctx, patience/2)
	t.Cleanup(cancel)
	opened := tab{t, ctx, mayFail}
	opened.do(chromedp.Navigate(address))
	opened.show()
	return opened
}

// show brings the tab to the front, since one in the background gets no frames and no updates.
func (p tab) show() {
	p.Helper()
	if _, err := chromedp.Call(p.ctx, page.BringToFront, cdp.Empty{}); err != nil {
		p.Fatal(err)
	}
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

// text evaluates an expression, in which $ finds an element and frames(n) waits for so many to be shown.
func (p tab) text(expression string) string {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](`(async () => {
		const $ = (selector) => document.querySelector(selector);
		const frames = async (n) => { while (n-- > 0) await new Promise(requestAnimationFrame); };
		return String(`+expression+`);
	})()`, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (p tab) expect(expression, want string) {
	p.Helper()
	if got := p.text(expression); got != want {
		p.Errorf("%s is %.200q, want %.200q", expression, got, want)
	}
}

func (p tab) await(condition string) {
	p.Helper()
	if _, err := chromedp.Run(p.ctx, chromedp.Poll[bool](condition, chromedp.WithPollingTimeout(patience))); err != nil {
		p.Fatalf("%s: %v", condition, err)
	}
}

// until waits for an expression to be true, also while the tab goes to another page.
func (p tab) until(condition string) {
	p.Helper()
	for {
		met, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](`{
			const $ = (selector) => document.querySelector(selector);
			document.readyState === "complete" && Boolean(`+condition+`);
		}`))
		if met {
			return
		}
		if sleep(p.ctx, 50*time.Millisecond) != nil {
			p.Fatalf("waited in vain for %s: %v", condition, err)
		}
	}
}

func (p tab) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

var screenshots = flag.String("screenshots", "", "a `folder` for pictures of the pages that the browser tests look at")

// look checks that the page fits a phone and a desktop, and leaves it at the desktop's size.
// With -screenshots it also saves the whole page at both sizes, light and dark.
func (p tab) look(name string) {
	p.Helper()
	for _, width := range []int64{360, 1280} {
		p.do(chromedp.EmulateViewport(width, 800))
		p.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
		if *screenshots != "" {
			p.photograph(fmt.Sprint(name, "-", width), "dark")
			p.photograph(fmt.Sprint(name, "-", width), "light")
		}
	}
}

func (p tab) photograph(name, scheme string) {
	p.Helper()
	p.text(`scrollTo(0, 0)`) // What sticks to the top of the window would otherwise cover the page's middle.
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	if err != nil {
		p.Fatal(err)
	}
	picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), picture, 0o600)
	}
	if err != nil {
		p.Fatal(err)
	}
}
