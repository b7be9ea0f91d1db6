package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"almanac/ingest/table"
	"almanac/internal/text"
)

// tableFlags adds the options of the reader of tables.
func tableFlags(command *cobra.Command, o *table.Options) {
	flags := command.Flags()
	flags.StringVar(&o.Sheet, "sheet", "", "the `name` of the workbook's sheet, if it has several")
	flags.Func("header", "the `line` that names the columns, if that cannot be told", func(value string) (err error) {
		if o.Header, err = strconv.Atoi(value); err != nil || o.Header < 1 {
			return fmt.Errorf("wanted a line's number, from 1")
		}
		return nil
	})
	flags.BoolVar(&o.HasNoHeader, "no-header", false, "no line names the columns: call them column_1, column_2 and so on")
	flags.IntSliceVar(&o.Skip, "skip", nil, "`lines` to pass over")
	flags.BoolVar(&o.KeepsAll, "all-rows", false, "take rows that look like units, totals or comments as data")
	command.MarkFlagsMutuallyExclusive("header", "no-header")
}

// describeReadings says which line was each file's header, and what was passed over. Files that were read alike share a line.
func describeReadings(p *page, readings ...table.Reading) {
	var ways []string
	files := map[string][]string{}
	for _, reading := range readings {
		if way := reading.String(); reading.File != "" {
			if files[way] = append(files[way], reading.File); len(files[way]) == 1 {
				ways = append(ways, way)
			}
		}
	}
	for _, way := range ways {
		switch names := files[way]; {
		case len(ways) == 1:
			p.field("Header", "%s", way)
		case len(names) == 1:
			p.field("Header", "%s, in %s", way, names[0])
		default:
			p.field("Header", "%s, in %s and %s", way, names[0], text.Count(len(names)-1, "other file"))
		}
	}
}
