package main

import (
	"github.com/spf13/cobra"

	"almanac/exports/site"
)

func serveCommand(a *app) *cobra.Command {
	var dir string
	var port uint16
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the export on this machine",
		Long: `Serve the files that the export's manifest lists, on loopback only, until
interrupted. Pages on any origin may read the data.`,
		Example: `  almanac serve
  almanac serve --out almanac-demo/export --port 0`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			type serving struct {
				URL string `json:"url"`
			}
			return site.Serve(command.Context(), dir, port, func(url string) error {
				return report(a, serving{url}, func(p *page, s serving) { p.linef("Serving %s at %s (Ctrl-C stops it)", dir, s.URL) })
			})
		},
	}
	addOutFlag(command, &dir)
	command.Flags().Uint16Var(&port, "port", 8080, "the `port`; 0 takes any that is free")
	return command
}
