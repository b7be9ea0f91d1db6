package site

import (
	"fmt"
	html "html/template"
	"math"
	"regexp"
	"strconv"
	"strings"
	plain "text/template"
	"time"

	"almanac/exports/site/chart"
	"almanac/internal/text"
)

// formats are how figures and names are written on the pages.
var formats = plain.FuncMap{
	"number":     text.Number[int],
	"count":      text.Count[int],
	"score":      func(value float64) string { return text.Score(&value) },
	"maybe":      text.Score,
	"signed":     func(value float64) string { return strings.Replace(fmt.Sprintf("%+.4f", value), "-", "−", 1) },
	"percent":    func(part, whole int) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1))) },
	"chance":     chance,
	"complement": func(p float64) float64 { return 1 - p },
	"square":     func(p float64) float64 { return p * p },
	"infinite":   func(value float64) bool { return math.IsInf(value, 0) },

	"date":   func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
	"minute": minute,
	"moment": moment,
	"age":    func(from, to time.Time) string { return text.Age(to.Sub(from)) },

	"kind":       kindName,
	"brief":      brief,
	"words":      func(name string) string { return strings.ReplaceAll(name, "_", " ") },
	"sentence":   func(s string) string { return strings.TrimRight(s, ". ") + "." },
	"linked":     linked,
	"markdown":   text.Markdown,
	"yaml":       strconv.Quote,
	"hubLicense": hubLicense,
	"isBaseline": isBaseline,
	"chartCSS":   chart.CSS,
}

// chance never rounds a probability to certainty.
func chance(p float64) string {
	switch {
	case p > 0.999:
		return "over 99.9%"
	case p < 0.001:
		return "under 0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*p)
}

func minute(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") + " UTC" }

// moment leaves out a time of midnight, which stands for a date alone.
func moment(t time.Time) string { return strings.TrimSuffix(minute(t), " 00:00 UTC") }

func kindName(kind string) string { return brief(strings.TrimPrefix(kind, "measurement.")) }

// brief cuts a name that would swamp a page.
func brief(name string) string {
	const most = 120
	if runes := []rune(name); len(runes) > most {
		name = string(runes[:most-1]) + "…"
	}
	return text.Clean(name)
}

var address = regexp.MustCompile(`https://[^\s<>"]*[\w/]`)

// linked is plain text in which addresses have become links.
func linked(plain string) html.HTML {
	var markup strings.Builder
	between := address.Split(plain, -1)
	for i, found := range address.FindAllString(plain, -1) {
		fmt.Fprintf(&markup, `%s<a href="%[2]s">%[2]s</a>`, html.HTMLEscapeString(between[i]), html.HTMLEscapeString(found))
	}
	return html.HTML(markup.String() + html.HTMLEscapeString(between[len(between)-1]))
}
