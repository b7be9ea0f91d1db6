package main

import (
	"github.com/spf13/cobra"

	"almanac/analytics/audit"
	"almanac/internal/text"
	"almanac/schema"
)

func auditCommand(a *app) *cobra.Command {
	var acknowledge bool
	var note string
	command := &cobra.Command{
		Use:   "audit",
		Short: "Look for rows that should not exist",
		Long: `Run every audit on all history. A fault in what Almanac derived blocks export and
publish until it is acknowledged as an erratum, since frozen rows are never rewritten.
Defects in the signed files, and stale data, are warnings and block nothing.`,
		Example: `  almanac audit
  almanac audit --acknowledge --note "a disk fault; see run 41"`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, open := command.Context(), schema.Opener(schema.Read)
			if acknowledge {
				open = schema.Write
			}
			audited, err := schema.With(ctx, open, a.options.Bounded(), func(db *schema.DB) (audit.Report, error) {
				audited, err := audit.Run(ctx, db, 0, true)
				if err == nil && acknowledge {
					err = audited.Acknowledge(ctx, db, note)
				}
				return audited, err
			})
			return faultsIf(len(audited.Faults) > 0, reportOr(a, err, audited, describeAudit))
		},
	}
	command.Flags().BoolVar(&acknowledge, "acknowledge", false, "record the faults as errata, which exports then carry")
	command.Flags().StringVar(&note, "note", "", "with --acknowledge, a public `explanation`")
	return command
}

func describeAudit(p *page, r audit.Report) {
	p.field("Audited", "%s with %s: %s", text.Count(r.Runs, "run"), text.Count(r.Audits, "audit"), text.Count(len(r.Faults), "fault"))
	for _, f := range r.Faults {
		p.field("Fault", "%s in run %d, %s, such as %s", f.Audit, f.RunID, text.Count(f.Rows, "row"), f.Example)
	}
	for _, f := range r.Errata {
		p.field("Erratum", "%s in run %d, %s", f.Audit, f.RunID, text.Count(f.Rows, "row"))
	}
	for _, f := range r.Defects {
		p.field("Warning", "%s, %s: %s", f.Audit, text.Count(f.Rows, "row"), f.Example)
	}
}
