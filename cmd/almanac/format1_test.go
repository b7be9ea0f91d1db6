package main

import (
	"archive/zip"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
)

// format1 is a warehouse, an export and a backup of synthetic data, as the release of format 1 wrote them.
// They hold four days of its archive, which has two more.
const format1 = "testdata/format1.zip"

var format1Program = flag.String("format1", "", "make "+format1+" again with this build of commit 5c7c731")

// withFormat1 is a desk with those files, a month after they were written.
func withFormat1(t *testing.T) *desk {
	d := newDesk(t)
	files, err := zip.OpenReader(format1)
	testkit.Check(t, err)
	defer files.Close()
	testkit.Check(t, os.CopyFS(d.dir, files))
	d.env = append(d.env, "TEST_NOW=2027-02-01T00:00:00Z")
	return d
}

func TestMakeTheFilesOfFormat1(t *testing.T) {
	if *format1Program == "" {
		t.Skip("only with -format1")
	}
	d, archive := newDesk(t), synth.Archive{Seed: 1, Start: testStart, Days: 6, PerDay: 30}
	testkit.Check(t, archive.Write(t.Context(), filepath.Join(d.dir, "archive")))
	const card = `{"name": "synthetic"}`
	testkit.Check(t, synth.NewPublisher("").Batch("cards", testStart.Add(7*time.Hour), []synth.Capsule{{
		Kind: "measurement.a2a_card_signature", Subject: "https://agent.example/card.json", State: "VERIFIED",
		ObservedAt: testStart.Format(time.RFC3339), Sources: fmt.Sprintf(`{"card_sha256":"%s"}`, wire.Sum([]byte(card))),
	}}).Write(filepath.Join(d.dir, "archive", archive.DayFolder(0), "cards")))
	const server = `{"server": {"name": "%s", "version": "%d"}}`
	for name, content := range map[string]string{
		"cards/agent.example/card.json": card,
		"old.json":                      fmt.Sprintf(`{"servers": [`+server+", "+server+"]}", "a", 1, "b", 1),
		"new.json":                      fmt.Sprintf(`{"servers": [`+server+", "+server+"]}", "a", 1, "b", 2),
		"mine_v1.sql":                   "-- Its subject's record.\nSELECT capsule_id, clamp_v1(shrink_v1(subject_s, subject_n, 0.9, 4), 0.1, 0.95) AS probability FROM prediction_inputs;",
		"cards_v1.sql":                  "SELECT 'measurement.latency' AS kind, 'region' AS facet, 1 AS period_days, 2 AS window_days",
		"owners.csv":                    "subject,owner,since\na,Ann,2026-01-01\nb,Bob,2026-02-01\n",
		"weather.csv":                   "question_id,forecaster,probability,outcome\nq1,A,0.8,1\nq1,B,0.6,1\nq2,A,0.3,0\nq2,B,0.5,0\nq3,A,0.5,\n",
		"evidence.csv":                  "subject,family,source,tier,observed_at\nacme,security,audit,verified,2026-10-01\nglobex,security,monitor,reported,2026-07-01\n",
	} {
		testkit.WriteFile(t, filepath.Join(d.dir, name), []byte(content))
	}
	for command := range strings.Lines(`stand-in old.json new.json --as-of 2026-09-25
		daily archive/2026-09-26 archive/2026-09-27 --key archive/did.json --show-subjects
		definitions add mine_v1.sql
		definitions add cards_v1.sql
		probe --from cards
		import owners.csv --table owners
		forecast import weather.csv --set weather
		trust-index import evidence.csv
		trust-index cycle --at 2026-10-02
		trust-index cycle --at 2026-10-20
		daily archive/2026-09-28 archive/2026-09-29 --show-subjects
		backup backup`) {
		d.must(*format1Program, strings.Fields(command)...)
	}
	file, err := os.Create(format1)
	testkit.Check(t, err)
	defer file.Close()
	zipper := zip.NewWriter(file)
	for _, lock := range []string{"almanac.duckdb.lock", "almanac.duckdb.job"} {
		testkit.Check(t, os.Remove(filepath.Join(d.dir, lock)))
	}
	testkit.Check(t, zipper.AddFS(os.DirFS(d.dir)))
	testkit.Check(t, zipper.Close())
}
