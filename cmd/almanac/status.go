package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"almanac/analytics/reports/status"
	"almanac/internal/text"
	"almanac/schema"
)

func statusCommand(a *app) *cobra.Command {
	var maxAge ageFlag
	command := &cobra.Command{
		Use:   "status",
		Short: "Show how current the data is, and what waits",
		Example: `  almanac status
  almanac status --max-age 3d || echo stale`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			status, err := schema.With(command.Context(), schema.Read, a.options, func(db *schema.DB) (status.Status, error) {
				return status.Read(command.Context(), db)
			})
			if err != nil {
				return err
			}
			isTooOld := func(age time.Duration) bool { return maxAge.Duration > 0 && age > maxAge.Duration }
			result := statusReport{Status: status, hasOldBatches: isTooOld(status.BatchAge()), HaveRunsStopped: isTooOld(status.RunAge())}
			result.IsStale = result.hasOldBatches || result.HaveRunsStopped
			return faultsIf(result.IsStale, report(a, result, describeStatus))
		},
	}
	command.Flags().Var(&maxAge, "max-age", "exit with status 3 if the newest verified batch or the last run's cutoff is older than this, such as 36h or 3d")
	return command
}

type statusReport struct {
	status.Status
	IsStale         bool `json:"is_stale"`
	HaveRunsStopped bool `json:"runs_have_stopped"`
	hasOldBatches   bool
}

func describeStatus(p *page, s statusReport) {
	dated := func(t time.Time) string {
		if t.IsZero() {
			return "none"
		}
		return fmt.Sprintf("%s, %s ago", text.Time(t), text.Age(s.CheckedAt.Sub(t)))
	}
	publisher := s.Publisher
	if s.IsSynthetic {
		publisher += " (synthetic data)"
	}
	p.field("Publisher", "%s", cmp.Or(publisher, "none yet"))
	p.field("Indexes", "%s; newest: %s", text.Number(s.Indexes), dated(s.NewestIndex))
	p.field("Batches", "%s verified (%s withheld from exports), %s missing, %s refused; newest: %s", text.Number(s.VerifiedBatches),
		text.Number(s.WithheldBatches), text.Number(s.MissingBatches), text.Number(s.RefusedBatches), dated(s.NewestBatch))
	p.field("Capsules", "%s; newest observation: %s", text.Number(s.Capsules), dated(s.NewestObservation))
	p.field("Runs", "%s; last cutoff: %s", text.Number(s.Runs), dated(s.LastCutoff))
	describeDue(p, s.DueCutoffs)
	if s.UnarrivedBatches > 0 {
		p.field("No run yet", "%s, waiting for the next run", text.Count(s.UnarrivedBatches, "batch", "batches"))
	}
	if s.LateBatches > 0 {
		p.field("Loaded late", "%s: `almanac run --cutoff now` takes them in, and `almanac rebuild` puts them in order", text.Count(s.LateBatches, "batch", "batches"))
	}
	if s.KeptFiles > 0 {
		p.field("Kept", "%s, refused: a new --key or release may load them", text.Count(s.KeptFiles, "file"))
	}
	if len(s.DefaultKinds) > 0 {
		p.field("Unscheduled", "on the default schedule: %s", strings.Join(s.DefaultKinds, ", "))
	}
	if s.IsLoading {
		p.field("Interrupted", "the last ingest did not finish: repeat it")
	}
	if s.FutureIndexes > 0 {
		p.field("Dated ahead", "%s, left out until that time: check this machine's clock", text.Count(s.FutureIndexes, "index", "indexes"))
	}
	if s.hasOldBatches {
		p.field("Stale", "the newest verified batch is older than --max-age")
	}
	if s.HaveRunsStopped {
		p.field("Stopped", "no run has a cutoff within --max-age")
	}
}
