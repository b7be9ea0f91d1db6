package main

import (
	"github.com/spf13/cobra"

	"almanac/schema"
)

type upgraded struct {
	Warehouse string `json:"warehouse"`
	Format    int    `json:"format_version"`
}

func upgradeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "upgrade",
		Short: "Bring the warehouse up to this release, and make its rollups again",
		Long: `Copy the warehouse, bring the copy's tables, definitions and views up to this
release, and derive its rollups from the frozen rows. If its format was older,
replay every run, and keep the old file beside it. Only then does the copy take
its place. Any command that writes does the same when it is needed.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			done, err := schema.With(command.Context(), schema.Upgrade, a.options, func(*schema.DB) (upgraded, error) {
				return upgraded{a.options.Path, schema.FormatVersion}, nil
			})
			return reportOr(a, err, done, func(p *page, u upgraded) { p.linef("%s is current, in format %d.", u.Warehouse, u.Format) })
		},
	}
}
