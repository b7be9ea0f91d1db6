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
		Long: `Load CSV, TSV, .xlsx, JSON Lines, Parquet or Arrow, gzipped or not, as imports.NAME.

The source is a file, a folder or a glob, local or under hf://datasets/OWNER/NAME[@REV].
Each file's hash and the commit are recorded. Repeating it changes nothing.
A column takes a type only if no digit is lost and no two values become one.`,
		Example: `  almanac import owners.csv --table owners
  almanac import prices.xlsx --table prices --sheet 2026 --type 'price=DECIMAL(18,2)'
  almanac import 'hf://datasets/OWNER/NAME/data/*.parquet' --table census
  almanac query "FROM imports.census LIMIT 5"`,
		Args: cobra.ExactArgs(1),
	}
	var request table.Request
	requiredFlag(command, &request.Table, "table", "the table's `name` in the schema imports")
	command.Flags().BoolVar(&request.MayReplace, "replace", false, "replace the table if it holds other content")
	types := command.Flags().StringArray("type", nil, "a column's type, as `COL=TYPE`; may be repeated")
	tableFlags(command, &request.Options)
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := table.CheckName(request.Table); err != nil {
			return usageError{err}
		}
		for _, given := range *types {
			choice, err := table.ParseTypeChoice(given)
			if err != nil {
				return usageError{err}
			}
			request.Types = append(request.Types, choice)
		}
		imported, err := jobs.LoadTable(command.Context(), a.jobs(), args[0], func(db *schema.DB, source table.Source) (table.Imported, error) {
			return table.Import(command.Context(), db, source, request)
		})
		return reportOr(a, err, imported, describeImport)
	}
	command.AddCommand(importDropCommand(a))
	return command
}

func importDropCommand(a *app) *cobra.Command {
	var name string
	command := &cobra.Command{
		Use:     "drop --table NAME",
		Short:   "Remove a side table",
		Long:    "Remove a side table from the warehouse. Backups that were made before keep it.",
		Example: "  almanac import drop --table owners",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			dropped, err := schema.With(command.Context(), schema.Write, a.options, func(db *schema.DB) (table.Dropped, error) {
				return table.Drop(command.Context(), db, name)
			})
			return reportOr(a, err, dropped, func(p *page, r table.Dropped) {
				p.field("Dropped", "%s, with %s", r.Table, text.Count(r.Rows, "row"))
			})
		},
	}
	requiredFlag(command, &name, "table", "the table's `name` in the schema imports")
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
	describeReadings(p, r.Readings...)
	for _, kept := range r.KeptAsText {
		p.field("Kept as text", "%s: %s", kept.Column, kept.Why)
	}
	if len(r.KeptAsText) > 0 {
		p.field("", "--type COL=TYPE gives a column a type all the same")
	}
	columns := text.Table{Header: []string{"column", "type"}}
	for _, column := range r.Columns {
		columns.Add(column.Name, column.Type)
	}
	p.blank()
	p.table(columns)
}
