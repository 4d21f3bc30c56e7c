package setting

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Spell writes a value for a label: short, with no comma or equals sign, and nothing that a page
// or a spreadsheet would act on.
func Spell(n *Node) string {
	parts := make([]string, len(n.Items))
	for i, item := range n.Items {
		if parts[i] = Spell(item); n.Kind == Block {
			parts[i] = Escape(n.Keys[i]) + ":" + parts[i]
		}
	}
	text := "[" + strings.Join(parts, " ") + "]"
	if n.Kind == Scalar || n.Kind == Null {
		text = Escape(n.String())
	}
	const longest, kept = 80, 60
	if len(text) > longest {
		sum := sha256.Sum256([]byte(text))
		return fmt.Sprintf("%s~%x", text[:kept], sum[:4])
	}
	return text
}

var unsafeInLabel = regexp.MustCompile(`^[ -]|[^\w ./:%-]| $`)

// Escape percent-encodes what is unsafe in a label.
func Escape(text string) string {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text
	}
	return unsafeInLabel.ReplaceAllStringFunc(text, func(unsafe string) string {
		return "%" + strings.ReplaceAll(fmt.Sprintf("% X", unsafe), " ", "%")
	})
}

var (
	// escapedRune matches what Escape writes for one character: a first byte, and those that continue it.
	escapedRune = regexp.MustCompile(`%[0-7][0-9A-F]|%[C-F][0-9A-F](%[89AB][0-9A-F])+`)
	// cutRune matches the part of a character that Spell may leave before the hash of a long value.
	cutRune = regexp.MustCompile(`(%[C-F][0-9A-F](%[89AB][0-9A-F])*)?(%[0-9A-F]?)?(~[0-9a-f]{8})`)
)

// Unescape returns a label, or a part of one, as people read it. Spaces and characters that do not print stay
// encoded, and so does what [Escape] would not have encoded, since the user typed it so.
func Unescape(label string) string {
	label = escapedRune.ReplaceAllStringFunc(label, func(escaped string) string {
		text, _ := url.PathUnescape(escaped) // the pattern admits nothing that fails
		r, _ := utf8.DecodeRuneInString(text)
		if !utf8.ValidString(text) || !unicode.IsPrint(r) || r == ' ' || !unsafeInLabel.MatchString(text) {
			return escaped
		}
		return text
	})
	return cutRune.ReplaceAllString(label, "$4")
}

// SafeName matches what CheckName admits.
var SafeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckName admits only what is safe in a file name, a label, a command and a spreadsheet.
func CheckName(key, name string) error {
	if SafeName.MatchString(name) {
		return nil
	}
	return Errorf(key, "%s is no name; use up to 64 of A-Z, a-z, 0-9, '.', '_' and '-', starting with a letter or digit", Quote(name))
}
