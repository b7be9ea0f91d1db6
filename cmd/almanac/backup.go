package main

import (
	"github.com/spf13/cobra"

	"almanac/exports/backup"
	"almanac/exports/folder"
	"almanac/internal/text"
	"almanac/schema"
)

func backupCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "backup DIR",
		Short: "Write all that cannot be derived again",
		Long: `Write the signed files, the record of runs, and every imported table into a
folder, adding only what is new. Nothing is withheld, so keep it private.`,
		Example: `  almanac backup /mnt/backup/almanac`,
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			written, err := schema.With(command.Context(), schema.Read, a.options.Bounded(), func(db *schema.DB) (folder.Report, error) {
				return backup.Write(command.Context(), db, args[0], a.progress())
			})
			if err != nil {
				return err
			}
			return report(a, written, func(p *page, r folder.Report) {
				p.field("Backed up", "to %s: %s of %s written, %s in all", r.Dir, text.Number(r.FilesWritten), text.Count(r.Files, "file"), text.Bytes(r.Bytes))
			})
		},
	}
}
