package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"almanac/analytics/definitions"
	"almanac/internal/text"
	"almanac/schema"
	"almanac/sql"
)

func definitionsCommand(a *app) *cobra.Command {
	var showsAll bool
	list := a.libraryCommand("list", "List the predictors and kinds, with the runs that used them", cobra.NoArgs, 0,
		func(library definitions.Library, _ []definitions.Entry) error {
			return a.listDefinitions(library, showsAll)
		})
	command := parent(&cobra.Command{
		Use:   "definitions",
		Short: "List, show, compare, add and publish the versioned SQL behind every number",
		Long: `Every number comes from versioned, fingerprinted SQL that the warehouse stores, and
each run records the versions that it used. A NAME is a family and a version, such
as subject-hier/0.3; a family alone means its latest version.`,
		Example: `  almanac definitions
  almanac definitions show subject-hier
  almanac definitions add my-predictor_v2.sql
  almanac definitions publish my-predictor
  almanac definitions diff my-predictor
  almanac definitions history my-predictor`,
	},
		list,
		a.libraryCommand("show NAME", "Print a definition's SQL", cobra.ExactArgs(1), 1, a.showDefinition),
		a.libraryCommand("diff [OLD] NEW", "Compare two definitions, or one with its previous version", cobra.RangeArgs(1, 2), 2, a.diffDefinitions),
		a.libraryCommand("dependencies NAME", "List what a definition needs, and what needs it", cobra.ExactArgs(1), 1, a.showDependencies),
		a.libraryCommand("history [NAME]", "Show which runs used which versions", cobra.MaximumNArgs(1), 1, a.showDefinitionHistory),
		addDefinitionCommand(a),
		publishDefinitionCommand(a),
		retireDefinitionCommand(a),
	)
	list.Flags().BoolVar(&showsAll, "all", false, "list the rules, macros and controls too, as --json always does")
	command.Flags().AddFlagSet(list.Flags())
	unknown := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return list.RunE(command, args)
		}
		return unknown(command, args)
	}
	return command
}

func openLibrary(command *cobra.Command, o schema.Options) (definitions.Library, error) {
	return schema.With(command.Context(), schema.Read, o, func(db *schema.DB) (definitions.Library, error) {
		return definitions.Open(command.Context(), db)
	})
}

func (a *app) completeDefinitions(most int) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= most {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		// Completion does not wait for a busy warehouse.
		if library, err := openLibrary(command, schema.Options{Path: a.options.Path}); err == nil {
			return library.Names(), cobra.ShellCompDirectiveNoFileComp
		}
		return sql.BuiltIn().Names(), cobra.ShellCompDirectiveNoFileComp
	}
}

// libraryCommand makes a command whose arguments, up to most, name definitions.
func (a *app) libraryCommand(use, short string, args cobra.PositionalArgs, most int, run func(definitions.Library, []definitions.Entry) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: args, ValidArgsFunction: a.completeDefinitions(most),
		RunE: func(command *cobra.Command, args []string) error {
			library, err := openLibrary(command, a.options)
			if err != nil {
				return err
			}
			named := make([]definitions.Entry, len(args))
			for i, name := range args {
				var found bool
				if named[i], found = library.Find(name); !found {
					return usagef("there is no definition %s%s", name, didYouMean(name, library.Names()))
				}
			}
			return run(library, named)
		},
	}
}

func (a *app) listDefinitions(library definitions.Library, showsAll bool) error {
	entries := slices.Clone(library.Entries)
	for i := range entries {
		entries[i].Text = ""
	}
	return report(a, entries, func(p *page, entries []definitions.Entry) {
		table := text.Table{Header: []string{"name", "role", "runs", "fingerprint", "note"}}
		hidden := 0
		for _, e := range entries {
			if !showsAll && e.Role != sql.Predictor && e.Role != sql.Kinds {
				hidden++
				continue
			}
			var notes []string
			if e.Status != "" {
				notes = append(notes, e.Status)
			}
			if !e.IsBuiltIn {
				notes = append(notes, "added")
			}
			if !e.IsLatest {
				notes = append(notes, "replaced")
			}
			table.Add(e.Name, string(e.Role), runRange(e.FirstRunID, e.LastRunID), fmt.Sprintf("%.12s", e.Fingerprint), strings.Join(notes, ", "))
		}
		p.table(table)
		if hidden > 0 {
			p.blank()
			p.linef("--all lists %d more: the schedule of publication, rules, macros and controls.", hidden)
		}
	})
}

func runRange(first, last int) string {
	switch first {
	case 0:
		return "none"
	case last:
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}

// showDefinition keeps standard output for the text, so that it can be saved and edited.
func (a *app) showDefinition(_ definitions.Library, named []definitions.Entry) error {
	return report(a, named[0], func(p *page, e definitions.Entry) {
		if e.Role == definitions.Control {
			p.linef("%s is a control: part of the program, with no SQL. Runs: %s.", e.Name, runRange(e.FirstRunID, e.LastRunID))
			return
		}
		a.notice(fmt.Sprintf("%s, %s, runs: %s, fingerprint %s", e.Name, e.Role, runRange(e.FirstRunID, e.LastRunID), e.Fingerprint))
		p.WriteString(text.CleanLines(strings.TrimSuffix(e.Text, "\n")) + "\n")
	})
}

type definitionDiff struct {
	Old  string `json:"old"`
	New  string `json:"new"`
	Diff string `json:"diff"`
}

func (a *app) diffDefinitions(library definitions.Library, named []definitions.Entry) error {
	before, after := named[0], named[len(named)-1]
	if before.Role == definitions.Control || after.Role == definitions.Control {
		return usagef("a control is part of the program, and has no SQL to compare")
	}
	if len(named) == 1 {
		var found bool
		if before, found = library.Previous(after); !found {
			return usagef("%s has no earlier version; name two definitions to compare", after.Name)
		}
	}
	changes := diff.Diff(before.Name, []byte(before.Text), after.Name, []byte(after.Text))
	return report(a, definitionDiff{before.Name, after.Name, string(changes)}, func(p *page, d definitionDiff) {
		if d.Diff == "" {
			p.linef("%s and %s have the same text.", d.Old, d.New)
		}
		p.WriteString(text.CleanLines(d.Diff))
	})
}

func (a *app) showDependencies(library definitions.Library, named []definitions.Entry) error {
	return report(a, library.Dependencies(named[0]), func(p *page, d definitions.Dependencies) {
		section := func(title string, others []definitions.Dependency) {
			if len(others) == 0 {
				p.linef("%s %s no other definition.", d.Name, title)
				return
			}
			p.linef("%s %s:", d.Name, title)
			for _, other := range others {
				if other.IsDirect {
					p.linef("  %s", other.Name)
				} else {
					p.linef("  %s (through another)", other.Name)
				}
			}
		}
		section("needs", d.Needs)
		section("is needed by", d.NeededBy)
	})
}

func (a *app) showDefinitionHistory(library definitions.Library, named []definitions.Entry) error {
	family := ""
	if len(named) > 0 {
		family = named[0].Family
	}
	return report(a, library.History(family), func(p *page, h definitions.History) {
		words := func(c definitions.Change, isFirst bool) string {
			if isFirst && family == "" {
				return text.Count(len(c.Added), "definition")
			}
			var parts []string
			for _, name := range c.Added {
				parts = append(parts, "+"+name)
			}
			for _, name := range c.Dropped {
				parts = append(parts, "-"+name)
			}
			if len(parts) == 0 {
				return "not used"
			}
			return strings.Join(parts, " ")
		}
		table := text.Table{Header: []string{"runs", "first cutoff", "last cutoff", "change"}, Wrap: true}
		for i, period := range h.Periods {
			table.Add(runRange(period.FirstRunID, period.LastRunID), text.Time(period.FirstCutoff), text.Time(period.LastCutoff), words(period.Change, i == 0))
		}
		if len(h.Next.Added)+len(h.Next.Dropped) > 0 {
			table.Add("next", "-", "-", words(h.Next, len(h.Periods) == 0))
		}
		p.table(table)
	})
}
