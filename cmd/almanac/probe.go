package main

import (
	"github.com/spf13/cobra"

	"almanac/analytics/controls"
	"almanac/analytics/controls/agentcard"
	"almanac/internal/text"
)

func probeCommand(a *app) *cobra.Command {
	var dir string
	var live bool
	command := &cobra.Command{
		Use:   "probe --from DIR | --live",
		Short: "Settle the scheduled controls of agent cards with a real verifier",
		Long: `Verify the agent cards whose controls are still scheduled. A card counts only if
its hash is the capsule's. The result is a new dated row in the view probes,
which the next run exports; the frozen reaction stays as it was.`,
		Example: `  almanac probe --from saved-cards
  almanac probe --live`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			var source agentcard.Source
			switch {
			case live == (dir != ""):
				return usagef("wanted either --from DIR or --live")
			case live:
				source = agentcard.NewLive()
			default:
				if source, err = agentcard.OpenFolder(dir); err != nil {
					return err
				}
			}
			results, err := a.jobs().Probe(command.Context(), source)
			return reportOr(a, err, results, describeProbes)
		},
	}
	command.Flags().StringVar(&dir, "from", "", "read cards and keys from this `folder`")
	command.Flags().BoolVar(&live, "live", false, "fetch cards and keys from their URLs: https and public addresses only")
	return command
}

func describeProbes(p *page, results []controls.ProbeResult) {
	if len(results) == 0 {
		p.linef("No agent card's control is scheduled.")
		return
	}
	table := text.Table{Header: []string{"capsule", "card", "result", "reason"}, Wrap: true}
	for _, r := range results {
		table.Add(r.CapsuleID[:12], r.SubjectID, r.Result, r.Reason)
	}
	p.table(table)
}
