package main

import (
	"strings"

	"github.com/spf13/cobra"

	"almanac/exports/backup"
	"almanac/internal/text"
	"almanac/schema"
)

func backupCommand(a *app) *cobra.Command {
	var list, checkAll bool
	var remove []string
	command := &cobra.Command{
		Use:   "backup DIR",
		Short: "Save all that cannot be derived again",
		Long: `Add a state to a backup: the signed files, the record of runs, and every imported
table. Only what is new is written, and earlier states stay until you remove them.
Each backup also reads a share of the folder again, and mends what is damaged.
Nothing is withheld, so only you can read the files.`,
		Example: `  almanac backup /mnt/backup/almanac
  almanac backup /mnt/backup/almanac --list
  almanac backup /mnt/backup/almanac --remove 000041-5d1c09ae`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, o := command.Context(), backup.Options{Dir: args[0], Progress: a.progress()}
			switch {
			case list:
				states, err := backup.List(ctx, a.options, o.Dir)
				if err != nil {
					return err
				}
				return report(a, states, describeStates)
			case command.Flags().Changed("remove"):
				if len(remove) == 0 {
					return usagef("--remove needs the name of a state")
				}
				removed, err := backup.Remove(ctx, a.options, o.Dir, remove)
				if err != nil {
					return err
				}
				return report(a, removed, describeRemoved)
			case checkAll:
				o.CheckBytes = backup.FullCheck
			}
			written, err := schema.With(ctx, schema.Read, a.options.Bounded(), func(db *schema.DB) (backup.Report, error) {
				return backup.Write(ctx, db, o)
			})
			if err != nil {
				return err
			}
			return faultsIf(len(written.Lost) > 0, report(a, written, describeBackup))
		},
	}
	command.Flags().BoolVar(&list, "list", false, "list the states, and write nothing")
	command.Flags().StringSliceVar(&remove, "remove", nil, "remove the states with these `names`, and the files that only they need")
	command.Flags().BoolVar(&checkAll, "check-all", false, "read and mend the whole backup, not a share of it")
	command.MarkFlagsMutuallyExclusive("list", "remove", "check-all")
	return command
}

func describeBackup(p *page, r backup.Report) {
	p.field("Backed up", "to %s: %s written, %s", r.Dir, text.Count(r.FilesWritten, "file"), text.Bytes(r.BytesWritten))
	p.field("State", "%s: %s, %s", r.State, text.Count(r.Files, "file"), text.Bytes(r.Bytes))
	if r.Previous != nil {
		p.field("Not in it", "%s; state %s keeps that", strings.Join(r.Previous.Extra, ", "), r.Previous.Name)
	}
	p.field("Checked", "%s", text.Count(r.FilesChecked, "file"))
	for _, name := range r.Mended {
		p.field("Mended", "%s", name)
	}
	for _, name := range r.Lost {
		p.field("Lost", "%s, of an earlier state, is damaged or missing, and the warehouse does not hold it", name)
	}
}

func describeStates(p *page, states []backup.Listed) {
	table := text.Table{Header: []string{"state", "written", "runs", "size", "not in the latest"}}
	for _, s := range states {
		table.Add(s.Name, text.Time(s.WrittenAt), text.Number(s.Runs), text.Bytes(s.Bytes), strings.Join(s.Extra, ", "))
	}
	p.table(table)
}

func describeRemoved(p *page, r backup.Removed) {
	p.field("Removed", "%s: %s, %s", text.Count(len(r.States), "state"), text.Count(r.Files, "file"), text.Bytes(r.Bytes))
}
