package site

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"almanac/exports/days"
	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/sql"
)

// home arranges a Summary for the pages.
type home struct {
	*Summary
	manifest *manifest.Manifest
}

// rival is a row of the headline comparison.
type rival struct {
	Score
	About string
	// Width is the bar's, in percent of the longest.
	Width float64
}

// Rivals are the published series and the baselines.
func (h home) Rivals() []rival {
	var rivals []rival
	longest := 0.0
	for _, row := range h.Scoreboard {
		if about := baselines[family(row.Predictor)]; about != "" || row.Predictor == published {
			rivals, longest = append(rivals, rival{Score: row, About: cmp.Or(about, "the predictions on this site")}), max(longest, row.Brier)
		}
	}
	for i := range rivals {
		rivals[i].Width = 100 * rivals[i].Brier / cmp.Or(longest, 1)
	}
	return rivals
}

type status struct {
	Name, Meaning string
	N             int
}

// Statuses says what became of the predictions.
func (h home) Statuses() []status {
	c := h.Coverage
	return []status{
		{"scored", "a later observation came in time", c.Scored},
		{"open", "the window has not closed", c.Open},
		{"unscored", "none came in time; never counted as right", c.Unscored},
		{"superseded", "a better word on the subject came first", c.Superseded},
		{"ambiguous", "the same moment had two states", c.Ambiguous},
	}
}

// Timing is the scores of live predictions, or of hindcasts; nil if there are none.
func (h home) Timing(hindcast bool) *Part {
	for _, part := range h.ByHindcast {
		if part.IsHindcast != nil && *part.IsHindcast == hindcast {
			return &part
		}
	}
	return nil
}

// controlRow is one kind's counts, by result.
type controlRow struct {
	Kind   string
	Counts map[string]int
}

// ControlRows is the control tally, a row a kind.
func (h home) ControlRows() []controlRow {
	var rows []controlRow
	for _, tally := range h.Controls {
		if len(rows) == 0 || rows[len(rows)-1].Kind != tally.Kind {
			rows = append(rows, controlRow{tally.Kind, map[string]int{}})
		}
		if tally.Control == "negative_control" || tally.Result != "not_applicable" {
			rows[len(rows)-1].Counts[tally.Result] += tally.N
		}
	}
	return rows
}

// IsCouncil reports whether the capsules are councilof.ai's own.
func (h home) IsCouncil() bool { return h.Publisher == wire.Publisher(wire.BoardKey.ID) }

// table is an exported table that has files.
type table struct {
	Name, Holds string
	Latest      string
}

// Tables leaves out those without files: on the card, one would break the loading of the others.
func (h home) Tables() (tables []table) {
	for _, export := range sql.Exports() {
		if files := h.manifest.Under("data/" + export.Name + "/"); len(files) > 0 {
			tables = append(tables, table{export.Name, sql.ParseHeader(export.Text).Summary, files[len(files)-1].Path})
		}
	}
	return tables
}

type dayLinks struct {
	Date          string
	Parquet, JSON []link
}

type link struct{ Name, Path string }

// Days lists each day's files, the latest first.
func (h home) Days() []*dayLinks {
	byDate := map[string]*dayLinks{}
	for _, file := range h.Files {
		date := days.Path.FindStringSubmatch(file)[1]
		if byDate[date] == nil {
			byDate[date] = &dayLinks{Date: date}
		}
		if d := byDate[date]; strings.HasPrefix(file, "data/") {
			d.Parquet = append(d.Parquet, link{strings.Split(file, "/")[1], file})
		} else {
			d.JSON = append(d.JSON, link{strings.TrimPrefix(strings.TrimSuffix(path.Base(file), ".json"), "measurement."), file})
		}
	}
	return slices.SortedFunc(maps.Values(byDate), func(a, b *dayLinks) int { return strings.Compare(b.Date, a.Date) })
}
