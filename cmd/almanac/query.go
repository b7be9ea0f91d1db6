package main

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"almanac/analytics/reports/query"
	"almanac/internal/text"
	"almanac/schema"
)

// terminalRows is the most rows that a table puts on a terminal unasked.
const terminalRows = 200

func queryCommand(a *app) *cobra.Command {
	var file, export string
	var o query.Options
	command := &cobra.Command{
		Use:   "query [SQL | FILE.sql | -]",
		Short: "Run read-only SQL",
		Long: `Run one read-only query, from the argument, a file or standard input. It may read
local files. ` + "`almanac describe`" + ` lists the views; start from history.`,
		Example: `  almanac query "FROM scoreboard"
  almanac query "FROM history WHERE day = '2026-10-01'" --format csv > day.csv
  almanac query "FROM scoreboard" --as-of 2026-10-05
  almanac query "FROM subjects" --export hf://datasets/my-org/almanac`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeQuery,
	}
	format := choiceFlag(command, "format", "table", "how to write the rows", query.Formats...)
	asOf := a.timeFlag(command, "as-of", "show what the runs up to this time knew")
	command.Flags().StringVarP(&file, "file", "f", "", "read the query from this `file`")
	exportFlag(command, &export)
	command.Flags().BoolVar(&o.Raw, "raw", false, "in csv, do not escape text that a spreadsheet would run as a formula")
	command.Flags().IntVar(&o.MaxRows, "max-rows", 0, "the most `rows` in a table; 0 for all (default: 200 on a terminal)")
	command.RunE = func(command *cobra.Command, args []string) error {
		o.Format, o.Width = format.value, terminalWidth(a.stdout)
		if a.json && !command.Flags().Changed("format") {
			o.Format = "json"
		}
		if o.Width > 0 && !command.Flags().Changed("max-rows") {
			o.MaxRows = terminalRows
		}
		if o.Width > 0 && (o.Format == "parquet" || o.Format == "arrow") {
			return usagef("%s is binary: redirect it to a file", o.Format)
		}
		script, err := a.readQuery(file, args)
		if err != nil {
			return err
		}
		ctx := command.Context()
		ask := func(db *schema.DB) error {
			if err := db.SetAsOf(ctx, asOf.Time); err != nil {
				return err
			}
			if o.Width > 0 && o.Format != "table" {
				return query.Run(ctx, db, script, text.CleanWriter{To: a.stdout}, o)
			}
			return query.Run(ctx, db, script, a.stdout, o)
		}
		if export != "" {
			return a.jobs().QueryExport(ctx, export, script, ask)
		}
		db, err := schema.Read(ctx, a.options)
		if err != nil {
			return err
		}
		defer db.Close()
		return ask(db)
	}
	return command
}

func (a *app) readQuery(file string, args []string) (string, error) {
	argument := strings.Join(args, "")
	switch {
	case file != "" && argument != "":
		return "", usagef("give the query as an argument or with --file, not both")
	case file != "":
		return text.ReadFile(file)
	case strings.HasSuffix(argument, ".sql") && (!strings.Contains(argument, " ") || exists(argument)):
		return text.ReadFile(argument)
	case argument != "" && argument != "-":
		return argument, nil
	}
	if terminal, ok := a.stdin.(io.Writer); ok && argument == "" && terminalWidth(terminal) > 0 {
		return "", usagef("found no query: give it as an argument, a .sql file or on standard input")
	}
	return text.Read(a.stdin)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// completeQuery completes the last word of the SQL with a view's name.
func completeQuery(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	before := typed[:strings.LastIndexByte(typed, ' ')+1]
	var completions []cobra.Completion
	for _, view := range viewNames() {
		if whole := cmp.Or(before, "FROM ") + view; strings.HasPrefix(whole, typed) {
			completions = append(completions, whole)
		}
	}
	return completions, cobra.ShellCompDirectiveNoSpace
}
