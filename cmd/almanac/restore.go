package main

import (
	"github.com/spf13/cobra"

	"almanac/cmd/internal/jobs"
	"almanac/internal/text"
)

func restoreCommand(a *app) *cobra.Command {
	var flags sourceFlags
	command := &cobra.Command{
		Use:   "restore SOURCE",
		Short: "Make the same warehouse from a backup or a published export",
		Long: `Verify a backup's or an export's signed files, make each recorded run again, and
require the same commitments. An existing warehouse is never overwritten.
A source cannot vouch for its own keys: pass any but the built-in one with --key.`,
		Example: `  almanac restore /mnt/backup/almanac
  almanac restore hf://datasets/my-org/almanac`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			o, err := flags.options(args)
			if err != nil {
				return err
			}
			restored, err := a.jobs().Restore(command.Context(), args[0], o.Keys)
			if err != nil {
				return err
			}
			return report(a, restored, describeRestore)
		},
	}
	flags.addKey(command)
	return command
}

func describeRestore(p *page, r jobs.Restored) {
	p.field("Restored", "%s in %s, and %s, from %s", text.Count(r.Capsules, "capsule"), text.Count(r.Batches, "batch", "batches"), text.Count(r.Runs, "run"), r.Source)
}
