package site

import (
	html "html/template"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"almanac/internal/manifest"
	"almanac/sql"
)

// link is a day's file.
type link struct {
	Name, Path string
	// Download is the name to save it under: its own says only its date, or only its kind.
	Download string
}

func linkTo(file string) link {
	name := strings.TrimSuffix(path.Base(file), ".json")
	if table, isTable := strings.CutPrefix(file, "data/"); isTable {
		name, _, _ = strings.Cut(table, "/")
	}
	return link{kindName(name), file, name + "-" + manifest.DayOf(file) + path.Ext(file)}
}

// table is an exported table.
type table struct {
	Name, Holds string
	Latest      link
}

// Tables leaves out those without files: on the card, one would break the loading of the others.
func (h home) Tables() (tables []table) {
	for _, export := range sql.Exports() {
		if files := h.manifest.Under("data/" + export.Name + "/"); len(files) > 0 {
			tables = append(tables, table{export.Name, sql.ParseHeader(export.Text).Summary, linkTo(files[len(files)-1].Path)})
		}
	}
	return tables
}

type month struct {
	Name string
	Days []dayLinks
}

type dayLinks struct {
	Date          string
	Parquet, JSON dayFiles
}

// dayFiles are the paths of some files of one day.
type dayFiles []string

// Links writes their anchors. A long history has tens of thousands, and the template would take most of a day's export over them.
func (files dayFiles) Links() html.HTML {
	var markup strings.Builder
	markup.Grow(128 * len(files))
	for _, file := range files {
		l := linkTo(file)
		for _, piece := range [...]string{
			`<a href="`, html.HTMLEscapeString(l.Path), `" download="`, html.HTMLEscapeString(l.Download), `">`, html.HTMLEscapeString(l.Name), "</a> ",
		} {
			markup.WriteString(piece)
		}
	}
	return html.HTML(markup.String())
}

// Months lists each day's files, the latest first.
func (h home) Months() (months []month, err error) {
	byDate := map[string]dayLinks{}
	for _, file := range h.manifest.Files {
		date := manifest.DayOf(file.Path)
		if date == "" {
			continue
		}
		day := byDate[date]
		if day.Date = date; strings.HasPrefix(file.Path, "data/") {
			day.Parquet = append(day.Parquet, file.Path)
		} else {
			day.JSON = append(day.JSON, file.Path)
		}
		byDate[date] = day
	}
	for _, date := range slices.Backward(slices.Sorted(maps.Keys(byDate))) {
		parsed, err := time.Parse(time.DateOnly, date)
		if err != nil {
			return nil, err
		}
		if name := parsed.Format("January 2006"); len(months) == 0 || months[len(months)-1].Name != name {
			months = append(months, month{Name: name})
		}
		last := &months[len(months)-1]
		last.Days = append(last.Days, byDate[date])
	}
	return months, nil
}
