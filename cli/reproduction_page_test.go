package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// The script fills the page's opening lines and its tables from the same results, so a page that fits the template agrees with itself.
func TestTheReproductionIsWrittenFromItsTemplate(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile("../" + path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	page := read("docs/design/reproduction.md")
	rest := page
	for _, fixed := range regexp.MustCompile(`\$\w+`).Split(read("scripts/reproduce/page.md"), -1) {
		var found bool
		if _, rest, found = strings.Cut(rest, fixed); !found {
			t.Fatalf("run scripts/reproduce, since the page lacks this part of its template:\n%s", fixed)
		}
	}
	if tally := regexp.MustCompile(`We judged .*`).FindString(page); tally == "" || !strings.Contains(read("README.md"), tally) {
		t.Errorf("the README does not say %q", tally)
	}
}
