package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"almanac/cmd/internal/jobs"
	"almanac/ingest/observations"
	"almanac/internal/manifest"
	"almanac/schema"
)

func observeCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "observe SOURCE",
		Short: "Predict and score your own history of states, from a table",
		Long: `Sign a table's rows, load them, make the runs that are due, and print the scores.
From then on a bare ` + "`almanac daily`" + ` reads the source again. Repeating it changes nothing.

A source is a file, a folder or a glob, local or under hf://datasets/OWNER/NAME, or -
for standard input. Its columns are subject, observed_at, state and perhaps kind,
unless you name others. With no column of times, each file is a snapshot: its time is
the date in its name, or else when it was written.

The source and its flags are remembered. Rows are never removed, so try out a choice
of columns with a --db that you can delete.`,
		Example: `  almanac observe checks.csv --subject host,port --time checked_at --state status
  almanac observe 'hf://datasets/OWNER/NAME/data/**/*.parquet' --subject endpoint --state verdict --show-subjects
  almanac observe --title "Our uptime" --license cc-by-4.0`,
		Args: cobra.MaximumNArgs(1),
	}
	var o jobs.ObserveOptions
	var every, within ageFlag
	var said manifest.Dataset
	flags, layout := command.Flags(), &o.Source.Layout
	flags.StringSliceVar(&layout.Subject, "subject", nil, "the `columns` that name the subject (default: subject)")
	flags.StringSliceVar(&layout.State, "state", nil, "the `columns` that hold the state (default: state)")
	flags.StringVar(&layout.Time, "time", "", "the `column` of times (default: observed_at)")
	flags.StringVar(&layout.Kind, "kind", "", "the one `kind` of all rows")
	flags.StringVar(&layout.KindColumn, "kind-column", "", "the `column` of kinds (default: kind, if it is there)")
	flags.StringSliceVar(&layout.Keep, "keep", nil, "other `columns` to put in the capsules; the rest stay out")
	flags.StringVar(&layout.Timezone, "timezone", "", "the `zone` of times that name none, such as Europe/Berlin (default: UTC)")
	flags.BoolVar(&o.Source.IsShown, "show-subjects", false, "let exports show this source's subjects and states, for good")
	flags.Var(&every, "every", "the `period` of runs, such as 1h (default: found from the rows)")
	flags.Var(&within, "within", "how `long` a prediction waits for the next observation (default: 400d)")
	flags.StringVar(&said.Title, "title", "", "the export's `title`")
	flags.StringVar(&said.License, "license", "", "the export's licence, as a Hub `identifier` such as cc-by-4.0 (default: none is claimed)")
	flags.StringVar(&said.Credit, "credit", "", "`whom` the export credits for the data")
	forget := flags.String("forget", "", "stop reading this `source`; its rows stay")
	list := flags.Bool("list", false, "list the remembered sources")
	tableFlags(command, &layout.Options)
	command.MarkFlagsMutuallyExclusive("kind", "kind-column")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		o.Every, o.Within = every.Duration, within.Duration
		o.Describe = func(d *manifest.Dataset) {
			for name, field := range map[string][2]*string{"title": {&d.Title, &said.Title}, "license": {&d.License, &said.License}, "credit": {&d.Credit, &said.Credit}} {
				if flags.Changed(name) {
					*field[0] = strings.TrimSpace(strings.ToValidUTF8(*field[1], "\ufffd"))
				}
			}
		}
		changesSettings := slices.ContainsFunc([]string{"every", "within", "title", "license", "credit"}, flags.Changed)
		describesSource := layout.String() != "{}" || o.Source.IsShown
		switch {
		case (*forget != "" || *list) && (len(args) > 0 || changesSettings || describesSource):
			return usagef("--forget and --list take no source and no other setting")
		case *forget != "" || *list:
			return a.listSources(command, *forget)
		case len(args) == 0 && (describesSource || !changesSettings):
			return usagef("name a source: a file, a folder, a glob, an hf:// address, or - for standard input")
		case o.Every != 0 && (o.Every < time.Second || o.Every > 24*time.Hour):
			return usagef("found --every %s, wanted from 1s to 1d; a day without rows has no run, so 1d serves slower readings too", o.Every)
		case o.Within != 0 && (o.Within < time.Second || o.Within > jobs.MaxWithin):
			return usagef("found --within %s, wanted from 1s to 400d", o.Within)
		case !licence.MatchString(said.License):
			return usagef("found --license %q, wanted an identifier such as cc-by-4.0, odbl or mit", said.License)
		case len(args) > 0:
			if o.Source.Address, err = observations.Absolute(args[0]); err != nil {
				return err
			}
		}
		said.License = strings.ToLower(said.License)
		observed, err := a.jobs().Observe(command.Context(), o)
		return reportOr(a, err, observed, describeObserved)
	}
	return command
}

var licence = regexp.MustCompile(`^[A-Za-z0-9.+-]{0,64}$`)

// listSources first forgets one, unless that is empty.
func (a *app) listSources(command *cobra.Command, forgotten string) error {
	open := schema.Opener(schema.Read)
	if forgotten != "" {
		open = schema.Write
	}
	sources, err := schema.With(command.Context(), open, a.options, func(db *schema.DB) ([]observations.Source, error) {
		if forgotten != "" {
			address, err := observations.Absolute(forgotten)
			if err != nil {
				return nil, err
			}
			if err := observations.Forget(command.Context(), db, address); err != nil {
				return nil, err
			}
		}
		return observations.Sources(command.Context(), db)
	})
	return reportOr(a, err, sources, func(p *page, sources []observations.Source) {
		if forgotten != "" {
			p.field("Forgot", "%s; its rows stay", forgotten)
		}
		if len(sources) == 0 {
			p.linef("No source is remembered.")
		}
		for _, source := range sources {
			p.field(map[bool]string{true: "Shown", false: "Withheld"}[source.IsShown], "%s%s", shellWord(source.Address), layoutFlags(source.Layout))
		}
	})
}

// layoutFlags writes a layout as the flags that give it, each after a space.
func layoutFlags(l observations.Layout) string {
	var words strings.Builder
	add := func(flag string, values ...string) {
		if value := strings.Join(values, ","); value != "" {
			words.WriteString(" --" + flag + " " + shellWord(value))
		}
	}
	add("subject", l.Subject...)
	add("time", l.Time)
	add("state", l.State...)
	add("kind", l.Kind)
	add("kind-column", l.KindColumn)
	add("keep", l.Keep...)
	add("timezone", l.Timezone)
	add("sheet", l.Sheet)
	if l.Header > 0 {
		add("header", strconv.Itoa(l.Header))
	}
	for _, line := range l.Skip {
		add("skip", strconv.Itoa(line))
	}
	if l.HasNoHeader {
		words.WriteString(" --no-header")
	}
	if l.KeepsAll {
		words.WriteString(" --all-rows")
	}
	return words.String()
}
