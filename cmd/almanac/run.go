package main

import (
	"github.com/spf13/cobra"

	"almanac/analytics/run"
	"almanac/internal/text"
)

const cutoffUsage = "make the runs due up to this time without waiting, and one at this time (or now)"

func runCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "run",
		Short: "Freeze new predictions and score earlier ones",
		Long: `Make every run that is due: one for each index's time. A run freezes a prediction
for each new capsule and scores earlier predictions. Runs are never restated.

A cutoff waits, for up to seven days, while its index lists a new batch that is
missing. A batch loaded after its run waits for the next one.`,
		Example: `  almanac run
  almanac run --cutoff now`,
		Args: cobra.NoArgs,
	}
	cutoff := a.timeFlag(command, "cutoff", cutoffUsage)
	command.RunE = func(command *cobra.Command, _ []string) error {
		made, err := a.jobs().Run(command.Context(), run.Options{Cutoff: cutoff.Time})
		return reportOr(a, err, made, describeRuns)
	}
	return command
}

func describeRuns(p *page, r run.Report) {
	if len(r.Runs) == 0 {
		p.field("Ran", "nothing: no run is due")
	} else {
		p.field("Ran", "%s up to %s: %s frozen, %s scored", text.Count(len(r.Runs), "run"), text.Time(r.Runs[len(r.Runs)-1].Cutoff),
			text.Count(r.Reactions, "prediction"), text.Number(r.Scored))
	}
	describeDue(p, r.Waiting)
}

func describeDue(p *page, cutoffs []run.DueCutoff) {
	ready := 0
	for _, due := range cutoffs {
		switch {
		case !due.IsWaiting:
			ready++
		case due.AwaitedBatches > 0:
			p.field("Waiting", "cutoff %s, for %s, until %s", text.Time(due.Cutoff), text.Count(due.AwaitedBatches, "batch", "batches"), text.Time(due.WaitsUntil))
		default:
			p.field("Waiting", "cutoff %s, for the cutoff before it", text.Time(due.Cutoff))
		}
	}
	if ready > 0 {
		p.field("Due", "%s: `almanac run` makes them", text.Count(ready, "run"))
	}
}
