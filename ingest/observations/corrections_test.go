package observations_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"almanac/ingest/observations"
	"almanac/ingest/table"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// moments begin the rows of a small file. A version of it is a byte, with two bits for each: no row, or one of states.
var (
	moments = []string{"a,2026-10-01", "a,2026-10-02", "b,2026-10-01", "b,2026-10-02"}
	states  = []string{"", "UP", "DOWN", "SLOW"}
)

func stateIn(version byte, moment int) string { return states[version>>(2*moment)&3] }

// FuzzCorrections reads versions of one file in turn, beside a model: the warehouse's latest word on
// a moment is the last that the file said, and nothing that it said before is lost or stored twice.
func FuzzCorrections(f *testing.F) {
	f.Add([]byte{0b00_01_01_01, 0b10_00_10_01, 0b10_01_01_01})
	f.Add([]byte{0b01, 0b10, 0b00, 0b01}) // corrected, gone, and back as it first was
	f.Fuzz(func(t *testing.T, versions []byte) {
		db, path := schematest.Warehouse(t, schema.Options{}), filepath.Join(t.TempDir(), "rows.csv")
		latest, capsules, previous := make([]string, len(moments)), 0, byte(0)
		for n, version := range versions[:min(len(versions), 4)] {
			text, wanted := "subject,observed_at,state\n", observations.Counts{Capsules: capsules}
			var words []string
			for i, moment := range moments {
				state := stateIn(version, i)
				switch {
				case state == "" && stateIn(previous, i) != "":
					wanted.Disappeared++
				case state == "":
				case latest[i] == "":
					wanted.New++
				case latest[i] == state:
					wanted.Unchanged++
				default:
					wanted.Corrections++
				}
				if state != "" {
					text, latest[i], wanted.Rows = text+moment+","+state+"\n", state, wanted.Rows+1
				}
				if latest[i] != "" {
					words = append(words, moment+","+latest[i])
				}
			}
			capsules, previous = capsules+wanted.New+wanted.Corrections, version

			testkit.WriteFile(t, path, []byte(text))
			report, err := observations.Load(t.Context(), db, observations.Options{
				Source: observations.Source{Address: path}, Files: []table.File{{Name: path, Path: path}}, Key: observations.Key{Warehouse: db.Options.Path},
				Now: time.Date(2026, 11, 1, n, 0, 0, 0, time.UTC), Prepare: func() error { return nil },
			})
			testkit.Check(t, err)
			what := fmt.Sprintf("version %d of %08b", n+1, versions)
			testkit.Equal(t, what+", counts", report.Counts, wanted)
			found, err := schema.Rows[string](t.Context(), db, `
				SELECT concat_ws(',', subject_id, observed_at::DATE, state) FROM store.capsules JOIN store.batches USING (batch_key)
				QUALIFY as_of = max(as_of) OVER (PARTITION BY subject_id, observed_at)`)
			testkit.Check(t, err)
			slices.Sort(found)
			testkit.Equal(t, what+", latest words", strings.Join(found, " "), strings.Join(words, " "))
			testkit.Equal(t, what+", capsules", schematest.Value[int](t, db, "SELECT count(*) FROM store.capsules"), capsules)
		}
	})
}
