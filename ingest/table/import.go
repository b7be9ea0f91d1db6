package table

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"almanac/schema"
	"almanac/sql"
)

// Imported describes a table in the schema imports.
type Imported struct {
	Table      string           `json:"table"`
	Commit     string           `json:"commit,omitzero"`
	Files      int              `json:"files"`
	Rows       int              `json:"rows"`
	Columns    []ImportedColumn `json:"columns"`
	HasChanged bool             `json:"has_changed"`
}

// ImportedColumn is a column with the type that it was given.
type ImportedColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

var tableName = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,62}$`)

// CheckName requires a name that SQL takes without quotation marks.
func CheckName(name string) error {
	if !tableName.MatchString(name) {
		return fmt.Errorf("found the table name %q, wanted lower-case letters, digits and underscores, such as mcp_census", name)
	}
	return nil
}

// Import loads a source as imports.name, unless that holds the same files already. Other content needs replace.
func Import(ctx context.Context, db *schema.DB, source Source, name string, replace bool) (Imported, error) {
	report := Imported{Table: "imports." + name, Commit: source.Commit, Files: len(source.Files)}
	var hashes []string
	for _, file := range source.Files {
		hashed, err := schema.HashFile(file.Path)
		if err != nil {
			return report, err
		}
		hashes = append(hashes, hashed.SHA256.String())
	}
	held, err := schema.Rows[string](ctx, db, "SELECT sha256 FROM store.imports WHERE name = ? QUALIFY imported_at = max(imported_at) OVER () ORDER BY sha256", name)
	if err != nil {
		return report, err
	}
	if report.Columns, err = importedColumns(ctx, db, name); err != nil {
		return report, err
	}
	isTaken := len(report.Columns) > 0
	report.HasChanged = !isTaken || !slices.Equal(held, slices.Sorted(slices.Values(hashes)))
	if report.HasChanged {
		if isTaken && !replace {
			return report, fmt.Errorf("%s holds other content than %s; choose another --table, or add --replace", report.Table, source.Name)
		}
		if err := load(ctx, db, source, name, hashes); err != nil {
			return report, err
		}
		if report.Columns, err = importedColumns(ctx, db, name); err != nil {
			return report, err
		}
	}
	report.Rows, err = schema.One[int](ctx, db, "SELECT count(*) FROM imports."+schema.Identifier(name))
	return report, err
}

func importedColumns(ctx context.Context, db *schema.DB, name string) ([]ImportedColumn, error) {
	return schema.Rows[ImportedColumn](ctx, db, sql.Query("table/imported_columns"), name)
}

func load(ctx context.Context, db *schema.DB, source Source, name string, hashes []string) error {
	var tables []*Table
	for _, file := range source.Files {
		t, err := Open(ctx, db, file.Path, file.Name)
		if err != nil {
			return err
		}
		defer t.Close()
		tables = append(tables, t)
	}
	query, err := typedQuery(ctx, tables)
	if err != nil {
		return err
	}
	// The latest time marks the files that the table holds, so it must rise even if the clock does not.
	micros, err := schema.One[int64](ctx, db, "SELECT greatest(?, max(epoch_us(imported_at)) + 1) FROM store.imports WHERE name = ?", db.Options.Clock().UnixMicro(), name)
	if err != nil {
		return err
	}
	records := make([]schema.Row, len(hashes))
	for i, file := range source.Files {
		records[i] = schema.Row{name, source.Name, schema.Null(source.Commit), file.Name, hashes[i], time.UnixMicro(micros)}
	}
	return db.Transact(ctx, func() error {
		if err := db.Exec(ctx, "CREATE OR REPLACE TABLE imports."+schema.Identifier(name)+" AS "+query); err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
		if err := db.Append("store.imports", records); err != nil {
			return err
		}
		return db.Log(ctx, "import", source.Name+" as imports."+name, nil)
	})
}
