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
		Short: "List the views, or the columns of one",
		Example: `  almanac describe
  almanac describe history`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(viewNames(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(command *cobra.Command, args []string) error {
			views, err := schema.With(command.Context(), schema.Read, a.options, func(db *schema.DB) ([]schema.View, error) {
				return db.Dictionary(command.Context())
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
			i := slices.IndexFunc(views, func(v schema.View) bool { return strings.EqualFold(v.Name, args[0]) })
			if i < 0 {
				return usagef("there is no view %s%s", args[0], didYouMean(args[0], viewNames()))
			}
			return report(a, views[i], describeView)
		},
	}
	command.Flags().BoolVar(&markdown, "markdown", false, "print the whole dictionary as Markdown")
	return command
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
