// Package text writes values for people and programs, so that a stranger's
// text stays text in a terminal, in Markdown and in JSON.
package text

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Clean spells out the characters that could drive a terminal or reorder a line.
func Clean(s string) string {
	if isPrintableASCII(s) {
		return s
	}
	isUnsafe := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	if !strings.ContainsFunc(s, isUnsafe) {
		return strings.ToValidUTF8(s, "\ufffd")
	}
	var clean strings.Builder
	for _, r := range s {
		if isUnsafe(r) {
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// CleanLines is Clean for text whose line breaks are its own.
func CleanLines(s string) string {
	lines := strings.Split(strings.ReplaceAll(s, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n")
}

// Markdown escapes text for a paragraph or a table's cell. An underscore inside a word has no meaning there, and stays.
func Markdown(s string) string {
	var escaped strings.Builder
	runes := []rune(Clean(s))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case r == '<':
			escaped.WriteString("&lt;")
		case r == '>':
			escaped.WriteString("&gt;")
		case r == '&':
			escaped.WriteString("&amp;")
		case strings.ContainsRune("\\`*[]|~$", r), r == '_' && (!inWord(i-1) || !inWord(i+1)):
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// JSON writes an indented document. JSON has no infinity, so that is null.
func JSON[T any](w io.Writer, value T) error {
	finite := json.MarshalToFunc(func(encoder *jsontext.Encoder, f float64) error {
		if math.IsInf(f, 0) || math.IsNaN(f) {
			return encoder.WriteToken(jsontext.Null)
		}
		return encoder.WriteToken(jsontext.Float(f))
	})
	err := json.MarshalWrite(w, value, jsontext.WithIndent("  "), json.Deterministic(true), json.WithMarshalers(finite), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, "\n")
	return err
}

// Number groups an integer's digits in threes.
func Number[T int | int64](n T) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count is a number with its noun. The plural is the noun with s, unless given.
func Count[T int | int64](n T, noun string, plural ...string) string {
	if n != 1 {
		noun = cmp.Or(strings.Join(plural, ""), noun+"s")
	}
	return Number(n) + " " + noun
}

// Bytes gives a size in decimal units.
func Bytes(n int64) string {
	size, units := float64(n), []string{"kB", "MB", "GB", "TB"}
	if n < 1000 {
		return Count(n, "byte")
	}
	for size /= 1000; size >= 1000 && len(units) > 1; size /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}

// Score gives a score to four decimals, and a dash where it is undefined.
func Score(value *float64) string {
	switch {
	case value == nil:
		return "-"
	case math.IsInf(*value, 1):
		return "inf"
	}
	return strings.Replace(fmt.Sprintf("%.4f", *value), "-0.0000", "0.0000", 1)
}

// Time is RFC 3339 in UTC, and a dash for none.
func Time(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// ParseTime reads RFC 3339, or less of it: without an offset a time is UTC, and a date is its midnight.
func ParseTime(value string) (time.Time, error) {
	for _, clock := range []string{"T15:04:05Z07:00", "T15:04:05Z07", "T15:04Z07:00", "T15:04:05", "T15:04", ""} {
		if t, err := time.Parse(time.DateOnly+clock, strings.Replace(value, " ", "T", 1)); err == nil {
			return t.UTC().Truncate(time.Microsecond), nil
		}
	}
	return time.Time{}, fmt.Errorf("found %q, wanted a time such as 2026-10-01T08:11:00Z, or a date for its midnight in UTC", value)
}

// Nearest is the name that a mistyped one most likely meant, or empty if none is close.
func Nearest(typed string, names []string) string {
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name))
	}
	if len(names) == 0 {
		return ""
	}
	best := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if distance(best) > max(2, len(typed)/3) {
		return ""
	}
	return best
}

// Age gives a duration in its largest sensible unit.
func Age(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return Count(int(d.Hours()/24), "day")
	case d >= 2*time.Hour:
		return Count(int(d.Hours()), "hour")
	}
	return Count(int(d.Minutes()), "minute")
}
