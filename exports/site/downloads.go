package site

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"almanac/exports/days"
	"almanac/sql"
)

// link is a day's file.
type link struct {
	Name, Path string
	// Download is the name to save it under: its own says only its date, or only its kind.
	Download string
}

func linkTo(file, date string) link {
	name := strings.TrimSuffix(path.Base(file), ".json")
	if table, isTable := strings.CutPrefix(file, "data/"); isTable {
		name, _, _ = strings.Cut(table, "/")
	}
	return link{kindName(name), file, name + "-" + date + path.Ext(file)}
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
			latest := files[len(files)-1].Path
			date := strings.TrimSuffix(path.Base(latest), ".parquet")
			tables = append(tables, table{export.Name, sql.ParseHeader(export.Text).Summary, linkTo(latest, date)})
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
	Parquet, JSON []link
}

// Months lists each day's files, the latest first.
func (h home) Months() (months []month, err error) {
	byDate := map[string]dayLinks{}
	for _, file := range h.manifest.Files {
		parts := days.Path.FindStringSubmatch(file.Path)
		if parts == nil {
			continue
		}
		day := byDate[parts[1]]
		if day.Date = parts[1]; strings.HasPrefix(file.Path, "data/") {
			day.Parquet = append(day.Parquet, linkTo(file.Path, day.Date))
		} else {
			day.JSON = append(day.JSON, linkTo(file.Path, day.Date))
		}
		byDate[day.Date] = day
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
