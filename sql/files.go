package sql

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"sync"
)

//go:embed */*.sql queries/*/*.sql columns.sql
var files embed.FS

// File is an embedded statement or query, named without its order prefix and extension.
type File struct {
	Name, Text string
}

// roles maps the folders that hold definitions to their role.
var roles = map[string]Role{"steps": Step, "predictors": Predictor, "kinds": Kinds, "macros": Macro, "scoring": Macro, "trust": Macro}

// BuiltIn is every definition of this release.
var BuiltIn = sync.OnceValue(func() Catalog {
	var definitions []Definition
	for folder, role := range roles {
		for _, file := range Folder(files, folder) {
			definitions = append(definitions, Definition{Name: must(NameOf(file.Name + ".sql")), Role: role, Text: file.Text})
		}
	}
	return must(Link(definitions))
})

// Views are the statements that create the views and the public macros, in order.
func Views() []File { return Folder(files, "views") }

// Audits select bad rows of ours, from the runs between the variables first_run and last_run.
func Audits() []File { return Folder(files, "audits") }

// Defects select what is amiss with the publisher's data, at the time in the variable clock.
func Defects() []File { return Folder(files, "defects") }

// Exports are the tables of an export's days, in the order of the dataset card.
func Exports() []File { return Folder(files, "exports") }

// Query is the text of a file under queries, such as explain/reaction. Callers name constants.
func Query(name string) string { return string(must(files.ReadFile("queries/" + name + ".sql"))) }

// Columns describes the columns that mean the same in every view.
func Columns() map[string]string {
	return ParseHeader(string(must(files.ReadFile("columns.sql")))).Columns
}

// Folder reads the SQL files of an embedded folder, in order.
func Folder(files embed.FS, folder string) []File {
	var found []File
	for _, name := range must(fs.Glob(files, folder+"/*.sql")) {
		stem := strings.TrimLeft(strings.TrimSuffix(path.Base(name), ".sql"), "0123456789_")
		found = append(found, File{Name: stem, Text: string(must(files.ReadFile(name)))})
	}
	return found
}

// must is for embedded files, where an error is a fault of the build that any test shows.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
