package main

import (
	"strings"

	"github.com/spf13/cobra"

	"almanac/cmd/internal/jobs"
	"almanac/internal/text"
)

func restoreCommand(a *app) *cobra.Command {
	var flags sourceFlags
	var options jobs.RestoreOptions
	command := &cobra.Command{
		Use:   "restore SOURCE",
		Short: "Make the same warehouse from a backup or a published export",
		Long: `Verify a backup's or an export's signed files, make each recorded run again, and
require the same commitments. An existing warehouse is never overwritten.

A source cannot vouch for its own keys, so pass any but councilof.ai's with --key.
A history that you observed needs none from a backup, or with ALMANAC_KEY set.`,
		Example: `  almanac restore /mnt/backup/almanac
  almanac restore /mnt/backup/almanac --state 000041-5d1c09ae --db earlier.duckdb
  almanac restore hf://datasets/my-org/almanac`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			o, err := flags.options(args)
			if err != nil {
				return err
			}
			options.Keys = o.Keys
			restored, err := a.jobs().RestoreState(command.Context(), args[0], options)
			if err != nil {
				return err
			}
			return faultsIf(len(restored.Faults) > 0, report(a, restored, describeRestore))
		},
	}
	flags.addKey(command)
	command.Flags().StringVar(&options.State, "state", "", "the `name` of a backup's state, as backup --list gives it (default: the latest)")
	command.Flags().BoolVar(&options.Salvage, "salvage", false, "go on past damaged files: restore all that is sound, name the rest, and exit with status 3")
	return command
}

func describeRestore(p *page, r jobs.Restored) {
	p.field("Restored", "%s in %s, and %s, from %s", text.Count(r.Capsules, "capsule"), text.Count(r.Batches, "batch", "batches"), text.Count(r.Runs, "run"), r.Source)
	if r.State != "" {
		p.field("State", "%s", r.State)
	}
	for _, fault := range r.Faults {
		p.field("Fault", "%s", fault)
	}
	for _, what := range r.LeftOut {
		p.field("Left out", "%s", what)
	}
	if len(r.Faults) > 0 && len(r.LeftOut) == 0 {
		p.field("Left out", "nothing")
	}
	for _, other := range r.Others {
		p.field("Not in it", "%s; restore --state %s has that", strings.Join(other.Extra, ", "), other.Name)
	}
}
