package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"almanac/internal/text"
	"almanac/schema"
)

// timeFlag is a time: RFC 3339, a UTC date or date and time, or "now".
type timeFlag struct {
	time.Time
	app *app
}

func (a *app) timeFlag(command *cobra.Command, name, usage string) *timeFlag {
	value := &timeFlag{app: a}
	command.Flags().Var(value, name, usage)
	return value
}

func (f *timeFlag) Type() string { return "time" }

func (f *timeFlag) String() string {
	if f.IsZero() {
		return ""
	}
	return text.Time(f.Time)
}

func (f *timeFlag) Set(value string) (err error) {
	if value == "now" {
		f.Time = f.app.options.Clock()
		return nil
	}
	f.Time, err = text.ParseTime(value)
	return err
}

// readAsOf adds --as-of to a command, and gives the way to read the warehouse under it.
func readAsOf[T any](a *app, command *cobra.Command) func(func(*schema.DB) (T, error)) (T, error) {
	asOf := a.timeFlag(command, "as-of", "use only what was known at this time")
	return func(work func(*schema.DB) (T, error)) (T, error) {
		return schema.With(command.Context(), schema.Read, a.options, func(db *schema.DB) (result T, err error) {
			if err := db.SetAsOf(command.Context(), asOf.Time); err != nil {
				return result, err
			}
			return work(db)
		})
	}
}

// dayFlag is a UTC date, kept as its text.
type dayFlag string

func (f *dayFlag) Type() string   { return "date" }
func (f *dayFlag) String() string { return string(*f) }

func (f *dayFlag) Set(value string) error {
	if _, err := time.Parse(time.DateOnly, value); err != nil {
		return fmt.Errorf("found %q, wanted a date such as 2026-10-01", value)
	}
	*f = dayFlag(value)
	return nil
}

// choice is one word from a list.
type choice struct {
	value   string
	allowed []string
}

// choiceFlag adds a flag that takes one of allowed, lists them in its help and completes them.
func choiceFlag(command *cobra.Command, name, initial, usage string, allowed ...string) *choice {
	c := &choice{value: initial, allowed: allowed}
	command.Flags().Var(c, name, usage+": "+strings.Join(allowed, ", "))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return c
}

func (c *choice) Type() string   { return "word" }
func (c *choice) String() string { return c.value }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("wanted one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// ageFlag is a duration that may also be given in days, as 3d.
type ageFlag struct{ time.Duration }

func (f *ageFlag) Type() string { return "age" }

// String is empty for a flag that is not set, so that help shows no default.
func (f *ageFlag) String() string {
	if f.Duration == 0 {
		return ""
	}
	return f.Duration.String()
}

func (f *ageFlag) Set(value string) (err error) {
	days, inDays := strings.CutSuffix(value, "d")
	if inDays {
		value = days + "h"
	}
	if f.Duration, err = time.ParseDuration(value); err != nil || f.Duration <= 0 {
		return fmt.Errorf("wanted an age such as 36h or 3d")
	}
	if inDays {
		f.Duration *= 24
	}
	return nil
}

// requiredFlag adds a flag of text that must be given.
func requiredFlag(command *cobra.Command, value *string, name, usage string) {
	command.Flags().StringVar(value, name, "", usage)
	_ = command.MarkFlagRequired(name) // the flag exists
}
