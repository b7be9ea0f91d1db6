package main

import (
	"github.com/spf13/cobra"

	"almanac/cmd/internal/jobs"
	"almanac/internal/text"
)

func rebuildCommand(a *app) *cobra.Command {
	var to string
	command := &cobra.Command{
		Use:   "rebuild --to PATH",
		Short: "Derive a new warehouse from the stored bytes, in publication order",
		Long: `Derive a new warehouse as if every batch had come on time, under the current
definitions, and report what differs. This warehouse stays as it is.`,
		Example: `  almanac rebuild --to rebuilt.duckdb`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			rebuilt, err := a.jobs().Rebuild(command.Context(), to)
			if err != nil {
				return err
			}
			return report(a, rebuilt, describeRebuilt)
		},
	}
	requiredFlag(command, &to, "to", "the new warehouse's `file`")
	return command
}

func describeRebuilt(p *page, r jobs.Rebuilt) {
	if r.Path != "" {
		p.field("Rebuilt", "%s: %s, from %s", r.Path, text.Count(r.RunsAfter, "run"), text.Number(r.RunsBefore))
	}
	p.field("Differences", "of %s, %s have another cutoff, %s another probability and %s another outcome", text.Count(r.Reactions, "reaction"),
		text.Number(r.OtherCutoff), text.Number(r.OtherProbability), text.Number(r.OtherOutcome))
	table := text.Table{Header: []string{"predictor", "changed", "worst deviation", "brier before", "brier after"}}
	for _, c := range r.Predictors {
		table.Add(c.Family, text.Number(c.Changed), text.Score(&c.WorstDeviation), text.Score(c.BrierBefore), text.Score(c.BrierAfter))
	}
	p.blank()
	p.table(table)
}
