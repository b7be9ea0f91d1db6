package backup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"almanac/internal/manifest"
	"almanac/schema"
)

// LoadTables puts back the tables and kept files that no run derives, and counts the tables.
func (t *Tree) LoadTables(ctx context.Context, db *schema.DB) (int, error) {
	var kept []schema.File
	for _, file := range t.Manifest.Under("kept/") {
		kept = append(kept, schema.File{SHA256: file.SHA256, Path: filepath.Join(t.Dir, file.Path)})
	}
	tables := byTable(t.Manifest)
	for name, files := range tables {
		if err := db.InOrder(ctx, func() error { return t.loadTable(ctx, db, name, files) }); err != nil {
			return 0, fmt.Errorf("%s: %w", name, err)
		}
	}
	return len(tables), db.Transact(ctx, func() error {
		if err := db.PutFiles(ctx, kept); err != nil {
			return err
		}
		// A rebuilt or salvaged history may have fewer runs than a probe waits for, and a salvaged one may lack a kept file.
		return db.Exec(ctx, `
			UPDATE store.probes SET run_id = (SELECT count(*) + 1 FROM store.runs) WHERE run_id > (SELECT count(*) + 1 FROM store.runs);
			UPDATE store.kept SET file_sha256 = NULL WHERE file_sha256 NOT IN (SELECT sha256 FROM store.files)`)
	})
}

// loadTable matches columns by name, since our own tables may have gained some. Inserting casts each to its type.
func (t *Tree) loadTable(ctx context.Context, db *schema.DB, name string, files []manifest.File) error {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = filepath.Join(t.Dir, file.Path)
	}
	table, rows := schema.TableName(name), fromParquet(paths)
	var prepare string
	switch owner, _, _ := strings.Cut(name, "."); {
	case owner == "forecast" || owner == "trust" || slices.Contains(schema.LedgerTables, name):
		prepare = "DELETE FROM " + table
	case owner == "imports":
		columns, err := columnNames(ctx, db, rows)
		if err != nil {
			return err
		}
		for i, column := range columns {
			if i >= len(files[0].Types) || !isOneType(files[0].Types[i]) {
				return fmt.Errorf("found no type for the column %s", column)
			}
			columns[i] = fmt.Sprintf("CAST(NULL AS %s) AS %s", files[0].Types[i], column)
		}
		prepare = "CREATE TABLE " + table + " AS SELECT " + strings.Join(columns, ", ") + " LIMIT 0"
	default:
		return errors.New("a backup may not fill this table")
	}
	return db.Exec(ctx, prepare+"; INSERT INTO "+table+" BY NAME SELECT *"+rows)
}

func fromParquet(paths []string) string {
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = schema.Literal(schema.ExactPath(path))
	}
	return " FROM read_parquet([" + strings.Join(quoted, ", ") + "], hive_partitioning = false)"
}

// columnNames gives them quoted.
func columnNames(ctx context.Context, db *schema.DB, from string) ([]string, error) {
	names, err := schema.Rows[string](ctx, db, "SELECT column_name FROM (DESCRIBE"+from+")")
	for i, name := range names {
		names[i] = schema.Identifier(name)
	}
	return names, err
}

var (
	// quoted is a field's name or an enum's label, where a type can have one.
	quoted    = regexp.MustCompile(`(\(|, )(?:(?:"[^"]*")+|(?:'[^']*')+)`)
	innermost = regexp.MustCompile(`\([\w ,\[\]]*\)`)
	outermost = regexp.MustCompile(`^\w[\w \[\]]*$`)
)

// isOneType keeps a manifest, which may be a stranger's, from reaching outside the cast that its text is put in.
func isOneType(text string) bool {
	text = quoted.ReplaceAllString(text, "${1}name")
	for innermost.MatchString(text) {
		text = innermost.ReplaceAllString(text, "")
	}
	return outermost.MatchString(text)
}
