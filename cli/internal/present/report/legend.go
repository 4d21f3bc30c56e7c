package report

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/brood/brood/internal/setting"
)

// A legend names conditions by what tells them apart.
type legend struct {
	title   string
	entries map[int]string
}

// readable spells a key as words.
func readable(key string) string {
	return strings.ReplaceAll(strings.TrimPrefix(key, "parameters."), "_", " ")
}

// needsKey matches the values that say nothing by themselves.
var needsKey = regexp.MustCompile(`^([-+.\d\[]|true$|false$)`)

// legendOf puts the keys in which some conditions differ in the title, and their values in the entries.
func (b *builder) legendOf(conditions []int) legend {
	_, keys := b.sweptKeys(conditions)
	l := legend{capital(strings.Join(each(keys, readable), ", ")), map[int]string{}}
	for _, i := range conditions {
		var parts []string
		for _, key := range keys {
			if value, ok := b.e.Conditions[i].Swept[key]; ok && len(keys) > 1 && needsKey.MatchString(value) {
				parts = append(parts, readable(key)+" "+setting.Unescape(value))
			} else if ok {
				parts = append(parts, setting.Unescape(value))
			}
		}
		if len(keys) > 0 {
			l.entries[i] = cmp.Or(strings.Join(parts, ", "), "default")
		}
	}
	return l
}
