package main

import (
	"github.com/spf13/cobra"

	"almanac/exports"
	"almanac/exports/folder"
	"almanac/internal/text"
)

const supersedeUsage = "replace a history that this warehouse does not extend, and record that"

func addOutFlag(command *cobra.Command, dir *string) {
	command.Flags().StringVar(dir, "out", "export", "the export's `folder`")
}

func addExportFlags(command *cobra.Command, o *exports.Options, supersede *bool) {
	addOutFlag(command, &o.Dir)
	command.Flags().Var((*dayFlag)(&o.Day), "day", "derive this day's files again, even if they look current")
	command.Flags().BoolVar(supersede, "supersede", false, supersedeUsage)
}

func exportCommand(a *app) *cobra.Command {
	var o exports.Options
	var supersede bool
	command := &cobra.Command{
		Use:   "export",
		Short: "Write each day as Parquet and JSON, with the archive and the site",
		Long: `Write the days that are missing or changed, after auditing their runs. Subjects
are withheld unless they were loaded with --show-subjects, or their batch came from
councilof.ai's site or an open Hub dataset.`,
		Example: `  almanac export
  almanac export --out /srv/almanac --day 2026-10-01`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			written, err := a.jobs().Export(command.Context(), o, supersede)
			return reportOr(a, err, written, describeExport)
		},
	}
	addExportFlags(command, &o, &supersede)
	return command
}

func describeExport(p *page, r folder.Report) {
	if r.FilesWritten == 0 {
		p.field("Exported", "nothing: %s is up to date", r.Dir)
	} else {
		p.field("Exported", "%s to %s: %s of %s written, %s in all", text.Count(len(r.Days), "day"), r.Dir,
			text.Number(r.FilesWritten), text.Count(r.Files, "file"), text.Bytes(r.Bytes))
	}
	if r.WithheldBatches > 0 {
		p.field("Withheld", "the subjects of %s; to show them, observe or ingest their source again with --show-subjects", text.Count(r.WithheldBatches, "batch", "batches"))
	}
}
