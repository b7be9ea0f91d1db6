package main

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"almanac/cmd/internal/jobs"
	"almanac/internal/fetch"
	"almanac/internal/text"
	"almanac/schema"
)

// app is the streams, the environment and the global flags.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string

	options     schema.Options
	http        fetch.Options
	json, quiet bool
	// hasStarted is set once the command line has been accepted.
	hasStarted bool
}

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "almanac",
		Short: "Keep a signed history of states, predict each next one, and score the predictions",
		Long: `Almanac keeps a signed history of states in one DuckDB file: the rows of your own
tables, or councilof.ai's measurement capsules. For each it freezes a prediction, later
scores it beside no-skill baselines, and exports each day as Parquet and JSON.

Exit status: 0 done; 1 failed; 2 wrong usage; 3 finished, but an input was newly
refused or a check found a fault.`,
		Example: `  almanac demo
  almanac observe checks.csv --subject host --time checked_at --state status
  almanac daily
  almanac query "FROM scoreboard"`,
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: a.start,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	addVersion(root, a)

	flags := root.PersistentFlags()
	flags.StringVar(&a.options.Path, "db", cmp.Or(a.getenv("ALMANAC_DB"), "almanac.duckdb"), "the warehouse `file`; ALMANAC_DB sets it too")
	flags.BoolVar(&a.json, "json", false, "print the report as JSON")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no progress")
	flags.StringVar(&a.options.Memory, "memory", "", "the engine's memory `limit`, such as 2GB (default: what the work needs)")
	flags.IntVar(&a.options.Threads, "threads", 0, "the `number` of threads (default: all cores)")
	flags.DurationVar(&a.options.Wait, "wait", time.Minute, "how long to wait for a busy warehouse")

	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("The daily job",
		demoCommand(a),
		observeCommand(a),
		dailyCommand(a),
		ingestCommand(a),
		runCommand(a),
		standInCommand(a),
		exportCommand(a),
		publishCommand(a),
		serveCommand(a),
		backupCommand(a),
		restoreCommand(a),
	)
	group("Ask",
		queryCommand(a),
		statusCommand(a),
		describeCommand(a),
		changesCommand(a),
		explainCommand(a),
	)
	group("Score",
		scoreCommand(a),
		backtestCommand(a),
		forecastCommand(a),
	)
	group("Check and reproduce",
		keyCommand(a),
		verifyCommand(a),
		replayCommand(a),
		reproduceCommand(a),
		auditCommand(a),
		rebuildCommand(a),
		probeCommand(a),
		definitionsCommand(a),
	)
	group("Keep and extend",
		trustCommand(a),
		importCommand(a),
		upgradeCommand(a),
	)
	explainArguments(root)
	return root
}

// explainArguments has every command below parent answer a wrong number of arguments with its usage, where cobra gives only counts.
func explainArguments(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		explainArguments(command)
		check := command.Args
		if check == nil {
			continue
		}
		command.Args = func(command *cobra.Command, args []string) error {
			if check(command, args) == nil {
				return nil
			}
			found, hint := "no argument", ""
			if len(args) > 0 {
				found = fmt.Sprintf("%s (%.80s)", text.Count(len(args), "argument"), strings.Join(args, ", "))
			}
			if len(args) > 1 && check(command, args[:1]) == nil {
				hint = "; put a glob, or anything with spaces, in quotes"
			}
			return fmt.Errorf("found %s, wanted `%s %s`%s", found, parent.CommandPath(), command.Use, hint)
		}
	}
}

var memorySize = regexp.MustCompile(`(?i)^\d+(\.\d+)? ?[KMGT]i?B$`)

// start checks what cobra would check only after this hook, so that every mistake in the command line is a usage error.
func (a *app) start(command *cobra.Command, _ []string) error {
	if err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
		return err
	}
	if a.options.Memory != "" && !memorySize.MatchString(a.options.Memory) {
		return usagef("found --memory %s, wanted a size such as 800MB or 2GB", a.options.Memory)
	}
	if a.options.Threads < 0 {
		return usagef("found --threads %d, wanted 1 or more", a.options.Threads)
	}
	a.options.Notice, a.options.Finish = a.notice, jobs.Finisher(a.progress())
	a.http.Notice = a.notice
	a.hasStarted = true
	return nil
}

// parent makes a command that only holds others.
func parent(command *cobra.Command, children ...*cobra.Command) *cobra.Command {
	command.AddCommand(children...)
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return command.Help()
		}
		names := make([]string, len(children))
		for i, child := range children {
			names[i] = child.Name()
		}
		return usagef("unknown command %q%s", args[0], didYouMean(args[0], names))
	}
	return command
}

func didYouMean(typed string, names []string) string {
	if nearest := text.Nearest(typed, names); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
