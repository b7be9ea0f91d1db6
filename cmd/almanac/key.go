package main

import (
	"github.com/spf13/cobra"

	"almanac/internal/text"
	"almanac/internal/wire"
	"almanac/schema"
)

func keyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "key",
		Short: "Print the public keys with which `observe` signs",
		Long: `Print the public document of this warehouse's keys, which --key takes whole. With it
and the export, a stranger can verify your history.

The private key is the file beside the warehouse that ends in .key, or else the text of
ALMANAC_KEY. If it is lost, a new one is made under the same identity.`,
		Example: `  almanac key > did.json
  almanac verify export --key did.json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// Writing holds off a job that would make a key of its own meanwhile.
			keys, err := schema.With(command.Context(), schema.Write, a.options, func(db *schema.DB) (wire.Keys, error) {
				return a.jobs().Key().Public(command.Context(), db)
			})
			if err != nil {
				return err
			}
			return text.JSON(a.stdout, wire.DIDDocumentOf(keys...))
		},
	}
}
