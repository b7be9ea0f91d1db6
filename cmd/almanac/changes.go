package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"almanac/analytics/reports/changes"
	"almanac/internal/text"
	"almanac/schema"
)

// A list for people has this many changes unasked, and this many fields of each.
const (
	listedChanges = 20
	listedFields  = 4
)

func changesCommand(a *app) *cobra.Command {
	var of changes.Selection
	var next bool
	command := &cobra.Command{
		Use:   "changes [SUBJECT-GLOB]",
		Short: "List what changed, most surprising first, or what is likeliest to change next",
		Long: `List the changes of state that arrived on the latest run's day, with the fields that differ.
A change is the more surprising, the surer the published prediction was that the state would stay.

For an alert, pass the next_since of one --json report as the --since of the next.`,
		Example: `  almanac changes
  almanac changes --since 2026-10-01 --kind measurement.tool_drift '*.example/*'
  almanac changes --next`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	since := a.timeFlag(command, "since", "list what arrived at or after this time, whenever it was observed")
	type either struct {
		past changes.Report
		next changes.Outlook
	}
	read := readAsOf[either](a, command)
	command.Flags().StringVar(&of.Kind, "kind", "", "list only this `kind`")
	command.Flags().BoolVar(&next, "next", false, "list the subjects that are likeliest to change")
	command.Flags().IntVar(&of.Limit, "limit", 0, fmt.Sprintf("the `most` to list; 0 for all (default: %d, and all with --json)", listedChanges))
	command.MarkFlagsMutuallyExclusive("next", "since")
	command.RunE = func(command *cobra.Command, args []string) error {
		if of.Limit < 0 {
			return usagef("found --limit %d, wanted 0 or more", of.Limit)
		}
		if !a.json && !command.Flags().Changed("limit") {
			of.Limit = listedChanges
		}
		if len(args) > 0 {
			of.Glob = args[0]
		}
		found, err := read(func(db *schema.DB) (found either, err error) {
			if next {
				found.next, err = changes.Next(command.Context(), db, of)
			} else {
				found.past, err = changes.Since(command.Context(), db, since.Time, of)
			}
			return found, err
		})
		if next {
			return reportOr(a, err, found.next, describeOutlook)
		}
		return reportOr(a, err, found.past, describeChanges)
	}
	return command
}

func describeChanges(p *page, r changes.Report) {
	if r.Since.IsZero() {
		p.linef("There is no run yet.")
	} else {
		p.linef("%s arrived since %s.", text.Count(r.Total, "change"), text.Time(r.Since))
	}
	if r.WaitingBatches > 0 {
		p.linef("Not counted: %s without a run; `almanac status` says what is due.", text.Count(r.WaitingBatches, "batch", "batches"))
	}
	for _, c := range r.Changes {
		p.blank()
		p.linef("%s  %s", subjectName(c.Subject), c.Kind)
		p.linef("  %s to %s at %s; %s", c.FromState, c.ToState, text.Time(c.ObservedAt), surprise(c))
		shown := min(len(c.Fields), listedFields)
		for _, field := range c.Fields[:shown] {
			p.linef("    %s: %s to %s", field.Path, briefValue(field.OldValue), briefValue(field.NewValue))
		}
		if more := len(c.Fields) - shown; more > 0 {
			p.linef("    and %s: almanac explain %.12s", text.Count(more, "more field"), c.CapsuleID)
		}
	}
	describeUnlisted(p, r.Total-len(r.Changes))
}

func describeOutlook(p *page, o changes.Outlook) {
	if o.Total == 0 {
		p.linef("No prediction is open.")
		return
	}
	table := text.Table{Header: []string{"PREDICTED to change", "subject", "kind", "state", "since", "changes"}}
	for _, s := range o.Subjects {
		table.Add(fmt.Sprintf("%.4f", 1-s.Probability), subjectName(s.Subject), s.Kind, s.State, text.Time(s.Since), text.Number(s.NChanges))
	}
	p.table(table)
	describeUnlisted(p, o.Total-len(o.Subjects))
}

func describeUnlisted(p *page, n int) {
	if n > 0 {
		p.blank()
		p.linef("and %s more; --limit 0 lists all", text.Number(n))
	}
}

func subjectName(s changes.Subject) string {
	if s.Facet == nil {
		return s.SubjectID
	}
	return s.SubjectID + " (" + *s.Facet + ")"
}

func surprise(c changes.Change) string {
	if c.Probability == nil {
		return "no prediction came before it"
	}
	return fmt.Sprintf("PREDICTED %.4f to stay", *c.Probability)
}

// briefValue cuts a field's value to what fits beside another on a line.
func briefValue(value *string) string {
	const longest = 32
	if whole := []rune(fieldValue(value)); len(whole) > longest {
		return string(whole[:longest-1]) + "…"
	}
	return fieldValue(value)
}

func fieldValue(value *string) string {
	if value == nil {
		return "absent"
	}
	return *value
}
