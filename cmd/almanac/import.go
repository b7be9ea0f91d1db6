package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"almanac/ingest/table"
	"almanac/internal/text"
	"almanac/schema"
)

// loadTable gives work a source and the warehouse. A new warehouse takes
// its place only once work has succeeded, so that a refused file leaves none.
func loadTable[T any](ctx context.Context, a *app, name string, work func(*schema.DB, table.Source) (T, error)) (T, error) {
	return table.WithSource(ctx, name, a.hub, func(source table.Source) (result T, err error) {
		load := func(path string) (T, error) {
			options := a.options
			options.Path = path
			return schema.With(ctx, schema.Create, options, func(db *schema.DB) (T, error) { return work(db, source) })
		}
		path := a.options.Path
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return load(path)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return result, err
		}
		drafts, err := os.MkdirTemp(filepath.Dir(path), ".almanac-draft-")
		if err != nil {
			return result, err
		}
		defer os.RemoveAll(drafts)
		draft := filepath.Join(drafts, filepath.Base(path))
		if result, err = load(draft); err != nil {
			return result, err
		}
		// Unlike a rename, a link fails if someone else has made the warehouse meanwhile. A stale log is Create's to clear.
		if _, err := os.Lstat(path + ".wal"); err == nil || os.Link(draft, path) != nil {
			return load(path)
		}
		return result, nil
	})
}

func importCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "import SOURCE --table NAME",
		Short: "Load a side table, to join with the capsules",
		Long: `Load CSV, TSV, JSON Lines, Parquet or Arrow, gzipped or not, as imports.NAME.

The source is a file, a folder or a glob, local or under hf://datasets/OWNER/NAME[@REV].
Each file's hash and the commit are recorded. Repeating it changes nothing.`,
		Example: `  almanac import owners.csv --table owners
  almanac import 'hf://datasets/OWNER/NAME/data/*.parquet' --table census
  almanac query "FROM imports.census LIMIT 5"`,
		Args: cobra.ExactArgs(1),
	}
	var name string
	requiredFlag(command, &name, "table", "the table's `name` in the schema imports")
	replace := command.Flags().Bool("replace", false, "replace the table if it holds other content")
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := table.CheckName(name); err != nil {
			return usageError{err}
		}
		imported, err := loadTable(command.Context(), a, args[0], func(db *schema.DB, source table.Source) (table.Imported, error) {
			return table.Import(command.Context(), db, source, name, *replace)
		})
		if err != nil {
			return err
		}
		return report(a, imported, describeImport)
	}
	return command
}

func describeImport(p *page, r table.Imported) {
	label := "Already held"
	if r.HasChanged {
		label = "Imported"
	}
	p.field(label, "%s from %s, as %s", text.Count(r.Rows, "row"), text.Count(r.Files, "file"), r.Table)
	if r.Commit != "" {
		p.field("Commit", "%s", r.Commit)
	}
	columns := text.Table{Header: []string{"column", "type"}}
	for _, column := range r.Columns {
		columns.Add(column.Name, column.Type)
	}
	p.blank()
	p.table(columns)
}
