package main

import (
	"github.com/spf13/cobra"

	"almanac/analytics/reports/reproduce"
	"almanac/cmd/internal/jobs"
	"almanac/internal/text"
)

func replayCommand(a *app) *cobra.Command {
	var day dayFlag
	var whatIf bool
	command := &cobra.Command{
		Use:   "replay",
		Short: "Verify the stored bytes and derive every run again",
		Long: `Verify the stored bytes again, derive each run from its own batches, cutoff and
recorded definitions, and compare with what was frozen. It changes nothing.`,
		Example: `  almanac replay
  almanac replay --day 2026-10-01
  almanac replay --current`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if whatIf {
				changed, err := a.jobs().WhatIf(command.Context())
				return reportOr(a, err, changed, describeRebuilt)
			}
			replayed, err := a.jobs().Replay(command.Context(), string(day))
			return faultsIf(replayed.Verdict != reproduce.Reproduced, reportOr(a, err, replayed, describeReplay))
		},
	}
	command.Flags().Var(&day, "day", "compare only the runs of this UTC date")
	command.Flags().BoolVar(&whatIf, "current", false, "show what the current definitions would have changed")
	command.MarkFlagsMutuallyExclusive("day", "current")
	return command
}

func describeReplay(p *page, r jobs.Replayed) {
	p.field("Verified", "%s in %s, and %s", text.Count(r.Stored.Capsules, "capsule"), text.Count(r.Stored.Batches, "batch", "batches"), text.Count(r.Stored.Documents, "signed document"))
	p.field("Replayed", "%s", text.Count(r.Runs, "run"))
	if r.Trust.Cycles > 0 {
		p.field("Trust index", "%s", text.Count(r.Trust.Cycles, "cycle"))
	}
	if r.SkippedControls > 0 {
		p.field("Skipped", "%s made by an older version", text.Count(r.SkippedControls, "control"))
	}
	if len(r.Tables) > 0 {
		table := text.Table{Header: []string{"rows of", "stored", "replayed", "differing"}}
		for _, t := range r.Tables {
			table.Add(t.Table, text.Number(t.Stored), text.Number(t.Replayed), text.Number(t.Differing))
		}
		p.blank()
		p.table(table)
		p.blank()
	}
	for _, fault := range r.Stored.Faults {
		p.field("Fault", "%s", fault)
	}
	for _, d := range r.Differences {
		p.field("Only "+d.Side, "%s", d)
	}
	p.linef("Worst deviation: %g", r.WorstDeviation)
	p.linef("%s", r.Verdict)
}
