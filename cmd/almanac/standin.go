package main

import (
	"github.com/spf13/cobra"

	"almanac/ingest/registry"
	"almanac/internal/text"
	"almanac/schema"
)

func standInCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "stand-in OLD NEW --as-of TIME",
		Short: "Give contract parity a first probability from two MCP registry snapshots",
		Long: `Count the servers in both snapshots, and those whose version stayed. Until
contract parity has a scored pair of its own, later runs use (s + 1) / (n + 2).
A snapshot is a saved page of the registry's server list, or a folder of pages.`,
		Example: `  almanac stand-in registry/2026-09-18 registry/2026-09-25 --as-of 2026-09-25`,
		Args:    cobra.ExactArgs(2),
	}
	asOf := a.timeFlag(command, "as-of", "when the newer snapshot was taken; runs with a later cutoff use it")
	_ = command.MarkFlagRequired("as-of") // the flag exists
	command.RunE = func(command *cobra.Command, args []string) error {
		older, err := registry.Read(args[0])
		if err != nil {
			return err
		}
		newer, err := registry.Read(args[1])
		if err != nil {
			return err
		}
		comparison, err := registry.Compare(older, newer)
		if err != nil {
			return err
		}
		added, err := schema.With(command.Context(), schema.Create, a.options, func(db *schema.DB) (registry.StandInReport, error) {
			return registry.AddStandIn(command.Context(), db, comparison, asOf.Time)
		})
		return reportOr(a, err, added, func(p *page, r registry.StandInReport) {
			p.field("Stand-in", "%s of %s kept their version: %.4f, for cutoffs after %s", text.Number(r.Stayed), text.Count(r.InBoth, "server"), r.Probability, text.Time(r.AsOf))
		})
	}
	return command
}
