//go:build integration

package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"
)

// firefoxSettings keep it off the network, and have it choose a free port for Marionette, its remote control.
var firefoxSettings = map[string]any{
	"marionette.port":                            0,
	"network.dns.disabled":                       true,
	"network.captive-portal-service.enabled":     false,
	"network.connectivity-service.enabled":       false,
	"network.proxy.type":                         0,
	"network.trr.mode":                           5,
	"browser.safebrowsing.update.enabled":        false,
	"datareporting.policy.dataSubmissionEnabled": false,
	"dom.ipc.processPrelaunch.enabled":           false,
	"dom.push.connection.enabled":                false,
	"extensions.update.enabled":                  false,
	"media.gmp-manager.updateEnabled":            false,
}

// A firefox is Debian's, headless and with a fresh profile.
type firefox struct {
	lab
	conn    net.Conn
	answers *bufio.Reader
	calls   int
}

func (l lab) firefox() *firefox {
	var settings []byte
	for name, value := range firefoxSettings {
		settings = fmt.Appendf(settings, "user_pref(%q, %v);\n", name, value)
	}
	l.write("firefox/user.js", settings)
	profile := l.path("firefox")
	p := l.startProgram("env", "HOME="+profile, "firefox-esr", "--headless", "--no-remote", "--marionette", "--profile", profile)
	var port []byte
	p.until(func() bool {
		port, _ = os.ReadFile(l.path("firefox/MarionetteActivePort")) // It is missing at first.
		return len(port) > 0
	})
	conn, err := new(net.Dialer).DialContext(l.Context(), "tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	if err == nil {
		err = conn.SetDeadline(time.Now().Add(patience))
	}
	if err != nil {
		l.Fatal(err)
	}
	f := &firefox{lab: l, conn: conn, answers: bufio.NewReader(conn)}
	l.Cleanup(func() { conn.Close() })
	f.receive(new(any)) // its greeting
	f.call("WebDriver:NewSession", map[string]any{})
	return f
}

// receive reads a message, which is its length, a colon and JSON.
func (f *firefox) receive(message any) {
	f.Helper()
	var length int64
	_, err := fmt.Fscanf(f.answers, "%d:", &length)
	if err == nil {
		err = json.NewDecoder(io.LimitReader(f.answers, length)).Decode(message)
	}
	if err != nil {
		f.Fatal(err)
	}
}

func (f *firefox) call(command string, parameters map[string]any) {
	f.Helper()
	f.calls++
	request, err := json.Marshal([]any{0, f.calls, command, parameters})
	if err == nil {
		_, err = fmt.Fprintf(f.conn, "%d:%s", len(request), request)
	}
	if err != nil {
		f.Fatal(err)
	}
	var answer [4]any // its type, the call's number, an error and a result
	if f.receive(&answer); answer[2] != nil {
		f.Fatalf("%s %v: %v", command, parameters, answer[2])
	}
}

// run opens a page and runs a script in it, in which $ finds an element and until waits for a function to be true.
func (f *firefox) run(address, script string) {
	f.Helper()
	f.call("WebDriver:Navigate", map[string]any{"url": address})
	f.call("WebDriver:ExecuteScript", map[string]any{"args": []any{}, "script": `
		const $ = (selector) => document.querySelector(selector);
		const until = async (met) => {
			for (const end = Date.now() + 25000; !met(); await new Promise(requestAnimationFrame)) {
				if (Date.now() > end) throw new Error("waited in vain for " + met);
			}
		};
		const play = async () => {
			const start = $("canvas").toDataURL();
			$(".play").click();
			await until(() => $(".seek").value > 2 && $("canvas").toDataURL() !== start);
		};
		return (async () => {` + script + `
			await until(() => document.documentElement.scrollWidth <= innerWidth);
		})();`})
}

func (s site) checkFirefox() {
	s.brood("report", "small", "-o", "small.html")
	x := s.newProxy("/user/ada/proxy/7413", true)
	f := s.firefox()
	f.run("file://"+s.path("small.html"), `
		await until(() => $(".panel svg").getBoundingClientRect().height > 100);
		$("a[data-saves=svg]").dispatchEvent(new Event("pointerdown", {bubbles: true}));
		await until(() => $("a[data-saves=svg]").href.startsWith("blob:"));
		await play();`)
	f.run(x.address+"#"+x.token, `
		const follow = async (selector, shown) => {
			await until(() => $(selector));
			$(selector).click();
			await until(() => $(shown) && !$("#view").ariaBusy);
		};
		await follow(".experiment [href*=small]", ".panel svg");
		await follow("nav [data-key=Replay]", ".player");
		await play();
		await follow("nav [data-key=Figure]", ".preview svg");
		$("[name=title]").value = "Mine";
		$("[name=title]").dispatchEvent(new Event("input", {bubbles: true}));
		await follow("nav [data-key=Downloads]", ".downloads");
		await follow("nav [data-key=Figure]", ".preview svg");
		await until(() => $("[name=title]").value === "Mine" && $(".preview svg").textContent.includes("Mine"));
		$("#extend").open = true;
		$("[name=replications]").value = 2;
		await follow("[value=review]", "#proposal b");`)
	f.call("Marionette:Quit", map[string]any{})
}
