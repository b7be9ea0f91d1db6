package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"almanac/internal/text"
	"almanac/schema"
	"almanac/sql"
)

func describeCommand(a *app) *cobra.Command {
	var markdown bool
	command := &cobra.Command{
		Use:   "describe [VIEW]",
		Short: "List the views and imported tables, or the columns of one",
		Example: `  almanac describe
  almanac describe history
  almanac describe imports.census`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeView,
		RunE: func(command *cobra.Command, args []string) error {
			views, err := schema.With(command.Context(), schema.Read, a.options, func(db *schema.DB) ([]schema.View, error) {
				views, err := db.Dictionary(command.Context())
				if err != nil || markdown && len(args) == 0 {
					return views, err
				}
				imported, err := db.ImportedTables(command.Context())
				return append(views, imported...), err
			})
			if err != nil {
				return err
			}
			if len(args) == 0 && markdown {
				return report(a, views, writeDictionary)
			}
			if len(args) == 0 {
				return report(a, views, describeViews)
			}
			return describeOne(a, views, args[0])
		},
	}
	command.Flags().BoolVar(&markdown, "markdown", false, "print the whole dictionary as Markdown")
	return command
}

// describeOne takes a view, an imported table with or without its schema, or that schema.
func describeOne(a *app, views []schema.View, name string) error {
	const imports = "imports."
	if strings.EqualFold(name+".", imports) {
		return report(a, slices.DeleteFunc(views, func(v schema.View) bool { return !strings.HasPrefix(v.Name, imports) }), describeViews)
	}
	var names []string
	for _, view := range views {
		if strings.EqualFold(view.Name, name) || strings.EqualFold(view.Name, imports+name) {
			return report(a, view, describeView)
		}
		names = append(names, view.Name)
	}
	return usagef("there is no view %s%s", name, didYouMean(name, names))
}

// completeView finds the names only when it is asked, since every command would wait for them.
func completeView(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return viewNames(), cobra.ShellCompDirectiveNoFileComp
}

// viewNames needs no warehouse, so that completion never waits for one.
func viewNames() (names []string) {
	for _, view := range sql.Views() {
		if strings.Contains(view.Text, "\nCREATE VIEW "+view.Name+" ") {
			names = append(names, view.Name)
		}
	}
	return names
}

func describeViews(p *page, views []schema.View) {
	table := text.Table{Header: []string{"view", "holds"}, Wrap: true}
	for _, view := range views {
		table.Add(view.Name, view.Comment)
	}
	p.table(table)
}

func describeView(p *page, view schema.View) {
	p.prose(view.Name + ": " + view.Comment)
	p.blank()
	p.table(view.Table())
}

func writeDictionary(p *page, views []schema.View) {
	p.WriteString("# Data dictionary\n\nThe public views, in schema `main`. `almanac describe --markdown` writes this page from their comments.\n")
	for _, view := range views {
		p.WriteString("\n## " + view.Name + "\n\n" + text.Markdown(view.Comment) + "\n\n" + view.Table().Markdown())
	}
}
