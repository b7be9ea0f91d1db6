package sql

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
)

//go:embed *.sql */*.sql */*/*.sql
var files embed.FS

// roles maps the folders that hold definitions to their role. A file that creates a macro is one, wherever it is.
var roles = map[string]Role{
	"rules": Rule, "trust": Rule, "predictors": Predictor, "kinds": Kinds, "publication": Publication,
	"formulas": Macro, "scores": Macro, "forecasts": Macro, "rollups/macros": Macro,
}

// BuiltIn is every definition of this release.
var BuiltIn = sync.OnceValue(func() Catalog {
	var definitions []Definition
	for folder, role := range roles {
		for _, d := range read(folder) {
			if d.Name, d.Role = must(NameOf(d.Name+".sql")), role; strings.Contains(d.Text, "\nCREATE MACRO ") {
				d.Role = Macro
			}
			definitions = append(definitions, d)
		}
	}
	return must(Link(definitions))
})

// Digest is a hash of all the files that an upgrade installs in a warehouse, or fills it with.
var Digest = sync.OnceValue(func() string {
	hash := sha256.New()
	for folder := range strings.FieldsSeq(". rules trust predictors kinds publication formulas scores forecasts views rollups rollups/*") {
		fmt.Fprint(hash, read(folder))
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
})

// The files below have no version, and belong to no run: each release brings its own, bound to its latest macros.

// Views are the statements that create the views and the public macros, in order.
var Views = sync.OnceValue(func() Catalog { return folder("views") })

// Audits select bad rows of ours, as run_id, capsule_key (null for a whole run) and detail. They read what rules read and make.
func Audits() Catalog { return folder("audits") }

// Defects select what is amiss with the publisher's data, at the time in the variable clock.
func Defects() Catalog { return folder("defects") }

// Exports are the tables of an export's days, in the order of the dataset card.
func Exports() Catalog { return folder("exports") }

// Rollups derive caches from frozen rows. Those ByRun are added to their tables, Totals replace theirs, Revised
// ones replace the rows that are stale, and Working ones are not stored.
type Rollups struct {
	ByRun, Totals, Revised, Working Catalog
	// Stale has, for each revised rollup, the condition on the rows that it replaces.
	Stale Catalog
}

// AllRollups are the rollups of this release, whose tables RollupTables creates.
var AllRollups = sync.OnceValue(func() Rollups {
	r := Rollups{ByRun: folder("rollups/by_run"), Totals: folder("rollups/totals"), Working: folder("rollups/working")}
	for _, d := range folder("rollups/revised") {
		var isCondition bool
		if d.Name, isCondition = strings.CutSuffix(d.Name, ".stale"); isCondition {
			r.Stale = append(r.Stale, d)
		} else {
			r.Revised = append(r.Revised, d)
		}
	}
	return r
})

// RollupTables drops the rollups' tables, and makes them again, empty.
func RollupTables() string { return text("rollups/tables.sql") }

// Query is the text of a file under queries, such as explain/reaction. Callers name constants.
func Query(name string) string { return QueryWithNeeds(name).SQL }

// QueryWithNeeds is Query, for an engine that must first be given the macros that it calls.
func QueryWithNeeds(name string) Definition {
	return bind(Definition{Text: text("queries/" + name + ".sql")})
}

// Columns describes the columns that mean the same in every view.
func Columns() map[string]string { return ParseHeader(text("columns.sql")).Columns }

var builtInNames = sync.OnceValue(func() names { return namesOf(BuiltIn()) })

func bind(d Definition) Definition { return must(builtInNames().bind(d)) }

func folder(name string) Catalog {
	found := read(name)
	for i, d := range found {
		found[i] = bind(d)
	}
	return found
}

// read gives the files of a folder in order, named without their order prefix and extension.
func read(folder string) (found Catalog) {
	for _, name := range must(fs.Glob(files, path.Join(folder, "*.sql"))) {
		if stem := strings.TrimSuffix(path.Base(name), ".sql"); !strings.HasSuffix(stem, ".plain") {
			found = append(found, Definition{Name: strings.TrimLeft(stem, "0123456789_"), Text: text(name)})
		}
	}
	return found
}

func text(name string) string { return string(must(files.ReadFile(name))) }

// must is for embedded files, where an error is a fault of the build that any test shows.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
