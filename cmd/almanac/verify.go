package main

import (
	"github.com/spf13/cobra"

	"almanac/ingest"
	"almanac/internal/text"
)

func verifyCommand(a *app) *cobra.Command {
	var flags sourceFlags
	command := &cobra.Command{
		Use:  "verify PATH...",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, sources []string) error {
			o, err := flags.options(a, sources)
			if err != nil {
				return err
			}
			r, _, err := ingest.Verify(command.Context(), a.options, o)
			if err != nil {
				return err
			}
			_ = text.Time
			return faultsIf(len(r.Refusals) > 0, report(a, r, describeIngest))
		},
	}
	flags.addKey(command)
	return command
}
