package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"almanac/analytics/reports/reproduce"
	"almanac/internal/text"
)

func reproduceCommand(a *app) *cobra.Command {
	var export string
	command := &cobra.Command{
		Use:   "reproduce [CLAIMS.toml]",
		Short: "Check published figures against a warehouse or an export",
		Long: `Run each claim's query as of its time, and compare the result with the stated
value. The queries can reach no file and no network. The report is Markdown.

With --export it needs no warehouse. It checks the export's files, derives every figure of
api/latest.json and every page again, and takes the export's own claims unless given others.`,
		Example: `  almanac reproduce export/claims.toml
  almanac reproduce --export hf://datasets/my-org/almanac`,
		Args: cobra.MaximumNArgs(1),
	}
	format := choiceFlag(command, "format", "markdown", "the report's format", "markdown", "json")
	exportFlag(command, &export)
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 && export == "" {
			return usagef("name a claims file, an --export, or both")
		}
		a.json = a.json || format.value == "json"
		checked, err := a.jobs().Reproduce(command.Context(), strings.Join(args, ""), export)
		return faultsIf(checked.Verdict != reproduce.Reproduced, reportOr(a, err, checked, describeClaims))
	}
	return command
}

func exportFlag(command *cobra.Command, place *string) {
	command.Flags().StringVar(place, "export", "", "read the export at this `place` instead of the warehouse: a folder, a site's address or hf://")
}

func describeDerived(d reproduce.Derived) string {
	return text.Count(d.Figures, "figure") + " of api/latest.json, and " + text.Count(d.Pages, "file") + " of the site"
}

func describeClaims(p *page, r reproduce.Report) {
	number := func(value *float64) string {
		if value == nil {
			return "null"
		}
		return strconv.FormatFloat(*value, 'g', -1, 64)
	}
	fmt.Fprintf(p, "# %s\n\n%s in %s, by almanac %s", r.Verdict, text.Count(len(r.Claims), "claim"), text.Markdown(r.Source), r.Program)
	if r.Engine != "" {
		p.WriteString(" on DuckDB " + r.Engine)
	}
	p.WriteString(".\n\n")
	if r.Figures > 0 {
		fmt.Fprintf(p, "Derived again from the Parquet files: %s.\n\n", describeDerived(r.Derived))
	}
	for _, unchecked := range r.Unchecked {
		fmt.Fprintf(p, "Unchecked: %s.\n\n", text.Markdown(unchecked))
	}
	for _, fault := range r.Faults {
		fmt.Fprintf(p, "- %s\n", text.Markdown(fault.Error()))
	}
	if len(r.Claims) == 0 {
		return
	}
	results := text.Table{Header: []string{"claim", "stated", "measured", "deviation", "tolerance", "verdict"}}
	for _, c := range r.Claims {
		results.Add(c.Name, number(&c.Stated), number(c.Measured), number(c.Deviation), number(&c.Tolerance), c.Verdict)
	}
	p.WriteString(results.Markdown() + "\n## Queries\n")
	for _, c := range r.Claims {
		// An indented block cannot be closed from inside, as a fenced one can.
		query := strings.ReplaceAll(text.CleanLines(strings.TrimSpace(c.Query)), "\n", "\n    ")
		fmt.Fprintf(p, "\nFor %s, as of %s:\n\n    %s\n", text.Markdown(c.Name), text.Time(c.AsOf), query)
	}
	definitions := text.Table{Header: []string{"definition", "fingerprint"}}
	for _, d := range r.Definitions {
		definitions.Add(d.Name, d.Fingerprint)
	}
	p.WriteString("\n## Definitions\n\n" + definitions.Markdown())
}
