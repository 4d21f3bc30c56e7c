package figure

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gonum.org/v1/plot/vg"
)

// printable replaces what XML would refuse.
func printable(label string) []rune {
	return []rune(strings.Map(func(r rune) rune {
		if r == 0xfffe || r == 0xffff || unicode.IsControl(r) {
			return '?'
		}
		return r
	}, label))
}

// Fit makes a user's text safe to draw, and cuts out its middle if it is wider than the room.
func Fit(label string, size, room vg.Length) string { return fitAll([]string{label}, size, room)[0] }

// fitAll is Fit for labels that are read together. Each keeps its ends, and the places where it first differs from the others.
func fitAll(labels []string, size, room vg.Length) []string {
	const longestReach = 100
	fitted := make([]string, len(labels))
	for i, label := range labels {
		runes := printable(label)
		kept := []int{0, len(runes) - 1}
		for _, other := range labels {
			if other != label {
				kept = append(kept, commonPrefix(runes, printable(other)))
			}
		}
		fitted[i] = string(runes)
		for reach := min(len(runes)/2, longestReach); reach >= 0 && Text(size, 0).Width(fitted[i]) > room; reach-- {
			fitted[i] = excerpt(runes, kept, reach)
		}
	}
	return fitted
}

func commonPrefix(a, b []rune) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// excerpt returns the runes within reach of some places, with an ellipsis for each gap.
func excerpt(runes []rune, places []int, reach int) string {
	var text []rune
	for i, r := range runes {
		if slices.ContainsFunc(places, func(place int) bool { return max(i-place, place-i) <= reach }) {
			text = append(text, r)
		} else if text[len(text)-1] != '…' {
			text = append(text, '…')
		}
	}
	return string(text)
}

// numeral matches a number, with its sign, separators and exponent.
var numeral = regexp.MustCompile(`[-+]?\d+([.,]\d+)*(e[-+]?\d+)?`)

// breakAt returns where to break a word of which n runes fit: there, or before the number that this would divide.
func breakAt(word []rune, n int) int {
	text, cut := string(word), len(string(word[:n]))
	for _, span := range numeral.FindAllStringIndex(text, -1) {
		if 0 < span[0] && span[0] < cut && cut < span[1] {
			return utf8.RuneCountInString(text[:span[0]])
		}
	}
	return n
}

// wrap breaks a title into lines, at its spaces and within any word that is too long for one. Only a title
// of more than six lines loses a part.
func wrap(title string, size, room vg.Length) (lines []string) {
	const maxLines = 6
	fits := func(line string) bool { return Text(size, 0).Width(line) <= room }
	for _, word := range strings.Fields(title) {
		runes := printable(word)
		if last := len(lines) - 1; last == maxLines-1 || last >= 0 && fits(lines[last]+" "+string(runes)) {
			lines[last] += " " + string(runes)
			continue
		}
		for len(runes) > 0 {
			n := 1
			for n < len(runes) && (len(lines) == maxLines-1 || fits(string(runes[:n+1]))) {
				n++
			}
			n = breakAt(runes, n)
			lines, runes = append(lines, string(runes[:n])), runes[n:]
		}
	}
	for i, line := range lines {
		lines[i] = Fit(line, size, room)
	}
	return lines
}
