package main

import (
	"github.com/spf13/cobra"

	"almanac/cmd/internal/jobs"
	"almanac/ingest/table"
	"almanac/internal/text"
	"almanac/schema"
)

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
		imported, err := jobs.LoadTable(command.Context(), a.jobs(), args[0], func(db *schema.DB, source table.Source) (table.Imported, error) {
			return table.Import(command.Context(), db, source, name, *replace)
		})
		return reportOr(a, err, imported, describeImport)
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
