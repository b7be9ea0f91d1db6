package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"almanac/analytics/trust"
	"almanac/ingest/evidence"
	"almanac/ingest/table"
	"almanac/internal/text"
	"almanac/schema"
)

func trustCommand(a *app) *cobra.Command {
	return parent(&cobra.Command{
		Use:   "trust-index",
		Short: "Compute how fresh, strong and broad the evidence on each subject is, from 0 to 100",
		Long: `The trust index is a function of imported evidence, a coefficient set and a reference
time, in versioned SQL. It never reads capsules, and is no part of the daily job.`,
		Example: `  almanac trust-index import evidence.csv
  almanac trust-index cycle
  almanac trust-index show acme
  almanac trust-index project --days 30,90`,
	}, trustImportCommand(a), trustCycleCommand(a), trustShowCommand(a), trustProjectCommand(a), trustCoefficientsCommand(a))
}

func coefficientsFlag(command *cobra.Command) *string {
	return command.Flags().String("coefficients", "", "a coefficient `set`: its name or a .toml file (default: the latest cycle's, or else default)")
}

// withSet runs work with the warehouse and the set that the user chose. A file is read before the warehouse is touched.
func withSet[T any](ctx context.Context, a *app, open schema.Opener, chosen string, work func(*schema.DB, trust.Set) (T, error)) (result T, err error) {
	var set trust.Set
	if strings.HasSuffix(strings.ToLower(chosen), ".toml") {
		source, err := readUpTo(chosen, trust.MaxSetBytes)
		if err != nil {
			return result, err
		}
		if set, err = trust.ParseSet(chosen, source); err != nil {
			return result, err
		}
	}
	return schema.With(ctx, open, a.options, func(db *schema.DB) (T, error) {
		if set.Name == "" {
			if set, err = trust.FindSet(ctx, db, chosen); err != nil {
				return result, err
			}
		}
		return work(db, set)
	})
}

func trustImportCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Store evidence: subject, family, source, tier, observed_at",
		Long: `Store evidence from CSV, TSV, .xlsx, JSON Lines, Parquet or Arrow, with the columns subject,
family, source, tier and observed_at. The coefficient set must list each family,
source and tier. A file is imported whole or not at all. An item is its five
values, so a repeated row or file changes nothing.`,
		Example: `  almanac trust-index import evidence.csv
  almanac trust-index import evidence.parquet --coefficients mine.toml`,
		Args: cobra.ExactArgs(1),
	}
	chosen := coefficientsFlag(command)
	var options table.Options
	tableFlags(command, &options)
	command.RunE = func(command *cobra.Command, args []string) error {
		imported, err := withSet(command.Context(), a, schema.Create, *chosen, func(db *schema.DB, set trust.Set) (evidence.Report, error) {
			known := evidence.Vocabulary{Set: set.Name, Families: set.FamilyNames(), Sources: set.Sources, Tiers: set.TierNames()}
			return evidence.Import(command.Context(), db, args[0], options, known)
		})
		return reportOr(a, err, imported, describeEvidence)
	}
	return command
}

func trustCycleCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "cycle",
		Short: "Compute and store every subject's index at a reference time",
		Long: `Compute and store every subject's index. The reference time is later than the last
cycle's, and not in the future. An index moves at most 5% in one cycle, so make
cycles at a steady pace. They are never restated.`,
		Example: `  almanac trust-index cycle
  almanac trust-index cycle --at 2026-10-01 --coefficients mine.toml`,
		Args: cobra.NoArgs,
	}
	chosen, at := coefficientsFlag(command), a.timeFlag(command, "at", "the reference time (default: now)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if !command.Flags().Changed("at") {
			at.Time = a.options.Clock().Truncate(time.Second)
		}
		made, err := withSet(command.Context(), a, schema.Write, *chosen, func(db *schema.DB, set trust.Set) (trust.Report, error) {
			cycle, err := trust.MakeCycle(command.Context(), db, set, at.Time)
			if err != nil {
				return trust.Report{}, err
			}
			return trust.Show(command.Context(), db, cycle.ID, trust.Selection{Limit: shownSubjects})
		})
		return reportOr(a, err, made, describeCycle)
	}
	return command
}

const shownSubjects = 10

// selectionFlag adds --limit, and gives what reads it and the optional SUBJECT.
func selectionFlag(command *cobra.Command) func(args []string) trust.Selection {
	command.Args, command.ValidArgsFunction = cobra.MaximumNArgs(1), cobra.NoFileCompletions
	limit := command.Flags().Uint32("limit", shownSubjects, "list this `number` of subjects, highest first; 0 lists all")
	return func(args []string) trust.Selection {
		return trust.Selection{Subject: strings.Join(args, ""), Limit: int(*limit)}
	}
}

func trustShowCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "show [SUBJECT]",
		Short: "Show a cycle, or one subject's families and history",
		Example: `  almanac trust-index show --limit 0
  almanac trust-index show acme --cycle 3`,
	}
	selection, cycle := selectionFlag(command), command.Flags().Int("cycle", 0, "the cycle's `number` (default: the latest)")
	command.RunE = func(command *cobra.Command, args []string) error {
		shown, err := schema.With(command.Context(), schema.Read, a.options, func(db *schema.DB) (trust.Report, error) {
			return trust.Show(command.Context(), db, *cycle, selection(args))
		})
		return reportOr(a, err, shown, describeCycle)
	}
	return command
}

func trustProjectCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "project [SUBJECT]",
		Short: "Give the index at future dates if no evidence arrives",
		Long: `Give the index at dates after the latest cycle if no more evidence is imported, and the
level that the floors hold it to. An index moves at most 5% in a cycle, so cycles are
taken to go on at their median pace so far, or daily if there is only one. Nothing is stored.`,
		Example: `  almanac trust-index project
  almanac trust-index project acme --days 7,14,21,28 --every 7d
  almanac trust-index project --at 2027-01-01 --at 2027-04-01`,
	}
	selection, chosen := selectionFlag(command), coefficientsFlag(command)
	days := command.Flags().IntSlice("days", []int{7, 30, 90}, "`numbers` of days after the latest cycle")
	times := command.Flags().StringSlice("at", nil, "`dates` or times, instead of --days")
	var pace ageFlag
	command.Flags().Var(&pace, "every", "the time between cycles, such as 12h or 7d (default: the pace so far)")
	command.MarkFlagsMutuallyExclusive("days", "at")
	command.RunE = func(command *cobra.Command, args []string) error {
		dates, err := a.projectionDates(*days, *times)
		if err != nil {
			return err
		}
		dates.Pace = pace.Duration
		projection, err := withSet(command.Context(), a, schema.Read, *chosen, func(db *schema.DB, set trust.Set) (trust.Projection, error) {
			return trust.Project(command.Context(), db, set, dates, selection(args))
		})
		return reportOr(a, err, projection, func(p *page, r trust.Projection) { describeProjection(p, r, len(args) == 0) })
	}
	return command
}

func (a *app) projectionDates(days []int, times []string) (dates trust.Dates, err error) {
	const century = 36525
	for _, n := range days {
		if n < 1 || n > century {
			return dates, usagef("found --days %d, wanted from 1 to %d", n, century)
		}
	}
	for _, value := range times {
		at := timeFlag{app: a}
		if err := at.Set(value); err != nil {
			return dates, usagef("--at: %w", err)
		}
		dates.Times = append(dates.Times, at.Time)
	}
	if len(times) == 0 {
		dates.Days = days
	}
	return dates, nil
}

func trustCoefficientsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "coefficients [SET]",
		Short:   "Print a coefficient set as TOML, or check a .toml file",
		Example: "  almanac trust-index coefficients default > mine.toml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			set, err := withSet(command.Context(), a, readOrEmpty, strings.Join(args, ""), func(_ *schema.DB, set trust.Set) (trust.Set, error) { return set, nil })
			return reportOr(a, err, set, func(p *page, set trust.Set) {
				a.notice("coefficient set " + set.Name + ", fingerprint " + set.Fingerprint)
				p.WriteString(text.CleanLines(set.Text))
			})
		},
	}
}

// readOrEmpty lets the default set be read before there is a warehouse.
func readOrEmpty(ctx context.Context, o schema.Options) (*schema.DB, error) {
	db, err := schema.Read(ctx, o)
	if errors.Is(err, schema.ErrNoWarehouse) {
		return schema.Ephemeral(ctx, o)
	}
	return db, err
}
