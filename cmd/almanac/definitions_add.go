package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"almanac/analytics/definitions"
	"almanac/internal/text"
	"almanac/schema"
)

func addDefinitionCommand(a *app) *cobra.Command {
	var name string
	command := &cobra.Command{
		Use:   "add FILE",
		Short: "Store a predictor, or the schedule and facet of a new kind, from the next run on",
		Long: `Store a predictor, or the schedule and facet of a new kind. It applies from the next
run on; earlier runs stay as they are. The name and version come from the file's
name, and a file with no version is version 1. A stored version never changes.

A predictor gives a probability from each row of prediction_inputs alone:

  SELECT capsule_id, shrink_v1(subject_s, subject_n, 0.9, 4) AS probability
  FROM prediction_inputs

A kinds file is constants:

  SELECT 'measurement.latency' AS kind, 'region' AS facet, 1 AS period_days, 2 AS window_days`,
		Example: `  almanac definitions add my-predictor_v1.sql
  almanac definitions add draft.sql --name my-predictor/2`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			source, err := readUpTo(args[0], definitions.MaxBytes)
			if err != nil {
				return err
			}
			if name == "" {
				if name, err = definitions.NameOfFile(args[0]); err != nil {
					return usagef("%w; rename it, or use --name", err)
				}
			} else if !strings.Contains(name, "/") {
				name += "/1"
			}
			added, err := schema.With(command.Context(), schema.Write, a.options, func(db *schema.DB) (definitions.Added, error) {
				return definitions.Add(command.Context(), db, name, source)
			})
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return report(a, added, describeAddedDefinition)
		},
	}
	command.Flags().StringVar(&name, "name", "", "the `name` and version, such as my-predictor/2 (default: from the file's name)")
	return command
}

// readUpTo reads a text file, and stops once it is sure to hold more than limit bytes, even as UTF-16.
func readUpTo(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return text.Read(io.LimitReader(file, 4*limit+8))
}

func describeAddedDefinition(p *page, added definitions.Added) {
	if added.IsNew {
		p.field("Added", "%s (%s), from the next run on", added.Name, added.Role)
	} else {
		p.field("Unchanged", "%s (%s) is stored already", added.Name, added.Role)
	}
	if added.Replaces != "" {
		p.field("Replaces", "%s, which earlier runs keep", added.Replaces)
	}
	p.field("Fingerprint", "%s", added.Fingerprint)
}
