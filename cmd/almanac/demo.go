package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"almanac/cmd/internal/jobs"
	"almanac/internal/text"
)

const demoDir = "almanac-demo"

func demoCommand(a *app) *cobra.Command {
	var o jobs.DemoOptions
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run the whole job on synthetic data",
		Long: `Generate a signed synthetic archive, run the daily job on it, and print the
scoreboard. Everything goes into one folder, whatever --db and ALMANAC_DB say.`,
		Example: `  almanac demo
  almanac demo --dir big --days 30 --per-day 13000`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if o.Days < 1 || o.Days > 3650 || o.PerDay < 1 {
				return usagef("found --days %d and --per-day %d, wanted from 1 to 3650 days, and 1 or more a day", o.Days, o.PerDay)
			}
			done, err := a.jobs().Demo(command.Context(), o)
			return reportOr(a, err, done, describeDemo)
		},
	}
	command.Flags().StringVar(&o.Dir, "dir", demoDir, "the `folder` for the archive, the warehouse and the export")
	command.Flags().IntVar(&o.Days, "days", 21, "how many days to generate")
	command.Flags().IntVar(&o.PerDay, "per-day", 300, "how many capsules a day")
	command.Flags().Uint64Var(&o.Seed, "seed", 1, "another seed gives other data")
	return command
}

func describeDemo(p *page, r jobs.DemoReport) {
	p.linef("Synthetic data: generated just now, and about no real subject.")
	p.blank()
	describeDaily(p, r.DailyReport)
	p.blank()
	table := text.Table{Header: append([]string{"predictor"}, scoreHeader...)}
	for _, s := range r.Scoreboard {
		table.Add(append([]string{s.Predictor}, scoreCells(s)...)...)
	}
	p.table(table)
	if len(r.Scoreboard) > 0 {
		p.linef("Skill is over the %s: those made after their kind had 30 outcomes.", text.Count(r.Scoreboard[0].NWarm, "warm prediction"))
	}
	p.blank()
	p.linef("Try next:")
	p.linef("  export ALMANAC_DB=%s", shellWord(r.Warehouse))
	p.linef("  almanac score")
	p.linef("  almanac explain %.8s", r.Example)
	p.linef(`  almanac query "FROM state_changes LIMIT 5"`)
	p.linef("  almanac serve --out %s", shellWord(r.Export.Dir))
}

// pointToDemo helps someone who has run the demo, and then a command that finds no warehouse.
func (a *app) pointToDemo() {
	warehouse := filepath.Join(demoDir, "almanac.duckdb")
	if _, err := os.Stat(warehouse); err == nil {
		fmt.Fprintf(a.stderr, "To use the demo's: export ALMANAC_DB=%s\n", warehouse)
	}
}

var plainWord = regexp.MustCompile(`^[\w.,/-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
