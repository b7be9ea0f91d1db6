package main

import (
	"errors"

	"github.com/spf13/cobra"

	"almanac/cmd/internal/jobs"
	"almanac/internal/text"
)

func dailyCommand(a *app) *cobra.Command {
	var sources sourceFlags
	var o jobs.DailyOptions
	var repo string
	command := &cobra.Command{
		Use:   "daily [SOURCE...]",
		Short: "Ingest, run, export and, if asked, publish",
		Long: `Ingest, run and export; with --publish, also publish. This is the one command
to put in cron. If you name no source, a warehouse that ` + "`observe`" + ` made reads its
tables again. Any other, or a new one, downloads from councilof.ai: its site and
its two archives on the Hub.

Neither a refused batch nor a source that fails stops it: it finishes the job, and
then exits with status 3 or 1. With --publish and no warehouse, it first restores
the warehouse from the published dataset.`,
		Example: `  almanac daily
  almanac daily --publish my-org/almanac --visibility public
  almanac daily archive --key archive/did.json --show-subjects`,
	}
	sources.add(command)
	cutoff := a.timeFlag(command, "cutoff", cutoffUsage)
	addExportFlags(command, &o.Export, &o.Supersede)
	command.Flags().BoolVar(&o.Probe, "probe", false, "fetch and verify agent cards from their URLs")
	command.Flags().StringVar(&repo, "publish", "", "publish the export to this Hub dataset, as `OWNER/NAME`")
	publishing := addPublishFlags(command)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if repo != "" {
			if o.Publish, err = publishing.options(repo); err != nil {
				return err
			}
		} else if publishing.dryRun || publishing.visibility.value != "" {
			return usagef("--visibility and --dry-run need --publish")
		}
		if o.Ingest, err = sources.options(args); err != nil {
			return err
		}
		o.Cutoff = cutoff.Time
		done, err := a.jobs().Daily(command.Context(), o)
		if done.Ingest == nil && done.Observed == nil {
			return err
		}
		return faultsIf(done.Ingest != nil && done.Ingest.HasNewRefusals(), errors.Join(err, report(a, done, describeDaily)))
	}
	return command
}

func describeDaily(p *page, r jobs.DailyReport) {
	describeIf(p, r.Restore, describeRestore)
	for _, source := range r.Observed {
		describeReading(p, source)
	}
	describeIf(p, r.Ingest, describeIngest)
	if len(r.Probes) > 0 {
		p.field("Probed", "%s", text.Count(len(r.Probes), "agent card"))
	}
	describeIf(p, r.Run, describeRuns)
	describeIf(p, r.Export, describeExport)
	describeIf(p, r.Publish, describePublish)
}

func describeIf[T any](p *page, stage *T, describe func(*page, T)) {
	if stage != nil {
		describe(p, *stage)
	}
}
