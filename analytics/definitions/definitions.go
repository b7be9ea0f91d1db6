// Package definitions shows the method that a warehouse holds, with the runs
// that used each version, and checks and stores the definitions that users add.
package definitions

import (
	"context"
	"slices"
	"time"

	"almanac/schema"
	"almanac/sql"
)

// Control is the role of a control's version. It has no text: controls are Go.
const Control sql.Role = "control"

// Entry is a row of the view definitions.
type Entry struct {
	Name        string    `json:"name"`
	Family      string    `json:"family"`
	Role        sql.Role  `json:"role"`
	IsLatest    bool      `json:"is_latest"`
	IsBuiltIn   bool      `json:"is_built_in"`
	AddedAt     time.Time `json:"added_at,omitzero"`
	Runs        int       `json:"n_runs"`
	FirstRunID  int       `json:"first_run_id,omitzero"`
	LastRunID   int       `json:"last_run_id,omitzero"`
	Fingerprint string    `json:"fingerprint,omitzero"`
	Text        string    `json:"text,omitzero"`
	// Status is published or retired, if runs to come treat the predictor so. The view does not have it.
	Status string `json:"status,omitzero"`
}

// Library is all of a warehouse's definitions, by role, family and version.
type Library struct {
	Entries []Entry
	catalog sql.Catalog
	periods []Period
}

// Open reads the library. A definition that is missing, or is not what runs recorded, is an error.
func Open(ctx context.Context, db *schema.DB) (l Library, err error) {
	if l.catalog, err = db.Definitions(ctx); err != nil {
		return l, err
	}
	if l.periods, err = readPeriods(ctx, db); err != nil {
		return l, err
	}
	l.Entries, err = schema.Rows[Entry](ctx, db, `
		FROM definitions
		ORDER BY list_position(['predictor', 'kinds', 'publication', 'rule', 'macro', 'control'], role), family, string_split(split_part(name, '/', 2), '.')::INTEGER[]`)
	schedule := l.catalog.Schedule()
	var last time.Time
	if len(l.periods) > 0 {
		last = l.periods[len(l.periods)-1].LastCutoff
	}
	for i, e := range l.Entries {
		if slices.Contains(schedule.Retired, e.Name) && e.IsLatest {
			l.Entries[i].Status = "retired"
		} else if e.IsLatest && slices.ContainsFunc(schedule.From(last), func(turn sql.Turn) bool { return turn.Family == e.Family }) {
			l.Entries[i].Status = "published"
		}
	}
	return l, err
}

// Find gives the definition of that name. A family alone means its latest version.
func (l Library) Find(name string) (Entry, bool) {
	i := slices.IndexFunc(l.Entries, func(e Entry) bool { return e.Name == name || e.Family == name && e.IsLatest })
	if i < 0 {
		return Entry{}, false
	}
	return l.Entries[i], true
}

// Names is all that Find knows.
func (l Library) Names() (names []string) {
	for _, e := range l.Entries {
		if names = append(names, e.Name); e.IsLatest {
			names = append(names, e.Family)
		}
	}
	return names
}

// Previous gives the version before e.
func (l Library) Previous(e Entry) (Entry, bool) {
	i := slices.Index(l.Entries, e)
	if i < 1 || l.Entries[i-1].Family != e.Family {
		return Entry{}, false
	}
	return l.Entries[i-1], true
}

// Dependency is a definition at the other end of a chain of needs.
type Dependency struct {
	Name string `json:"name"`
	// IsDirect means that one's text names the other.
	IsDirect bool `json:"is_direct"`
}

// Dependencies are what a definition's fingerprint covers, and whose fingerprints cover it.
type Dependencies struct {
	Name     string       `json:"name"`
	Needs    []Dependency `json:"needs"`
	NeededBy []Dependency `json:"needed_by"`
}

// Dependencies follows e's needs in both directions, to their ends.
func (l Library) Dependencies(e Entry) Dependencies {
	found := Dependencies{Name: e.Name}
	self, _ := l.catalog.Find(e.Name)
	needed := l.catalog.WithNeeds(e.Name)
	for _, name := range l.catalog.Names() {
		if name == e.Name {
			continue
		}
		if _, ok := needed.Find(name); ok {
			found.Needs = append(found.Needs, Dependency{name, slices.Contains(self.Needs, name)})
		}
		if _, ok := l.catalog.WithNeeds(name).Find(e.Name); ok {
			other, _ := l.catalog.Find(name)
			found.NeededBy = append(found.NeededBy, Dependency{name, slices.Contains(other.Needs, e.Name)})
		}
	}
	return found
}
