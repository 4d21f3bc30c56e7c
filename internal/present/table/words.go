package table

import "github.com/brood/brood/internal/base/words"

// Count is [words.Count].
func Count[N int | uint32 | uint64](n N, noun string) string { return words.Count(n, noun) }

// Digits is [words.Digits].
func Digits[N int | uint32 | uint64](n N) string { return words.Digits(n) }

// Round and Printable are those of package words.
var Round, Printable = words.Round, words.Printable
