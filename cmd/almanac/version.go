package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"almanac/internal/release"
	"almanac/schema"
)

func addVersion(root *cobra.Command, a *app) {
	root.Version = release.Version
	// The engine is asked only when the version is printed.
	cobra.AddTemplateFunc("engine", func() (string, error) {
		ctx := context.Background()
		return schema.With(ctx, schema.Scratch, a.options, func(db *schema.DB) (string, error) {
			return schema.One[string](ctx, db, "SELECT version()")
		})
	})
	root.SetVersionTemplate(fmt.Sprintf("almanac {{.Version}} (DuckDB {{engine}}, warehouse format %d)\n", schema.FormatVersion))
}
