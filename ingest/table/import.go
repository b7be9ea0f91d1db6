package table

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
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
	// Readings has one for each file of delimited text or workbook.
	Readings   []Reading `json:"readings"`
	KeptAsText []Kept    `json:"kept_as_text"`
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

// Request says what to import a source as.
type Request struct {
	Options
	// Table is the name in the schema imports.
	Table string
	// Types overrides the types of columns.
	Types []TypeChoice
	// MayReplace allows other content under a name that is taken.
	MayReplace bool
}

// Import loads a source as a table, unless that holds the same already.
func Import(ctx context.Context, db *schema.DB, source Source, r Request) (Imported, error) {
	report := Imported{Table: "imports." + r.Table, Commit: source.Commit, Files: len(source.Files)}
	var tables []*Table
	var hashes []string
	for _, file := range source.Files {
		t, err := r.Open(ctx, db, file.Path, file.Name)
		if err != nil {
			return report, err
		}
		defer t.Close()
		hashed, err := schema.HashFile(file.Path)
		if err != nil {
			return report, err
		}
		if tables, hashes = append(tables, t), append(hashes, hashed.SHA256.String()); t.IsText() {
			report.Readings = append(report.Readings, t.Reading)
		}
	}
	query, kept, err := typedQuery(ctx, db, tables, r.Types)
	if err != nil {
		return report, err
	}
	isTaken, isSame, err := compareHeld(ctx, db, r.Table, hashes, query)
	switch {
	case err != nil:
		return report, err
	case isTaken && !isSame && !r.MayReplace:
		return report, fmt.Errorf("%s holds other content than %s; choose another --table, or add --replace", report.Table, source.Name)
	case !isSame:
		if err := db.InOrder(ctx, func() error { return load(ctx, db, source, r.Table, hashes, query) }); err != nil {
			return report, err
		}
	}
	report.HasChanged, report.KeptAsText = !isSame, kept
	if report.Columns, err = schema.Rows[ImportedColumn](ctx, db, sql.Query("table/imported_columns"), r.Table); err != nil {
		return report, err
	}
	report.Rows, err = schema.One[int](ctx, db, "SELECT count(*) FROM imports."+schema.Identifier(r.Table))
	return report, err
}

func tableNames(ctx context.Context, db *schema.DB) ([]string, error) {
	return schema.Rows[string](ctx, db, "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database() AND schema_name = 'imports' ORDER BY ALL")
}

// compareHeld looks at the rows as well as the files, since options and the names of folders bear on what is read from those.
func compareHeld(ctx context.Context, db *schema.DB, name string, hashes []string, query string) (isTaken, isSame bool, err error) {
	names, err := tableNames(ctx, db)
	if err != nil || !slices.Contains(names, name) {
		return false, false, err
	}
	held, err := schema.Rows[string](ctx, db, "SELECT sha256 FROM store.imports WHERE name = ? QUALIFY imported_at = max(imported_at) OVER () ORDER BY sha256", name)
	if err != nil || !slices.Equal(held, slices.Sorted(slices.Values(hashes))) {
		return true, false, err
	}
	digest := sql.Query("table/digest")
	isSame, err = schema.One[bool](ctx, db, fmt.Sprintf("SELECT (%s) = (%s)", fmt.Sprintf(digest, "FROM imports."+schema.Identifier(name)), fmt.Sprintf(digest, query)))
	return true, isSame, err
}

func load(ctx context.Context, db *schema.DB, source Source, name string, hashes []string, query string) error {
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

// Dropped describes a table that was removed.
type Dropped struct {
	Table string `json:"table"`
	Rows  int    `json:"rows"`
}

// Drop removes a table from the schema imports. The record of its files stays.
func Drop(ctx context.Context, db *schema.DB, name string) (Dropped, error) {
	dropped := Dropped{Table: "imports." + name}
	names, err := tableNames(ctx, db)
	if err != nil {
		return dropped, err
	}
	if !slices.Contains(names, name) {
		return dropped, fmt.Errorf("found no table %s; the imported tables are: %s", dropped.Table, cmp.Or(strings.Join(names, ", "), "none"))
	}
	if dropped.Rows, err = schema.One[int](ctx, db, "SELECT count(*) FROM imports."+schema.Identifier(name)); err != nil {
		return dropped, err
	}
	return dropped, db.Transact(ctx, func() error {
		if err := db.Exec(ctx, "DROP TABLE imports."+schema.Identifier(name)); err != nil {
			return err
		}
		return db.Log(ctx, "import drop", dropped.Table, nil)
	})
}
