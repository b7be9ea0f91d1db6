package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"almanac/internal/synth"
	"almanac/internal/text"
	"almanac/internal/wire"
)

// archive is a synthetic publisher's signed capsules, each of about 2 KB.
type archive synth.Archive

const (
	archiveKey     = "archive/" + synth.KeyFile
	baselineScript = "the baseline script"
)

const readJSON = `
import duckdb
columns = dict.fromkeys(["capsule_id", "kind", "subject_id", "measurement_state"], "VARCHAR") | {"observed_at": "TIMESTAMPTZ"}
columns |= dict.fromkeys(["claim", "declared", "observed", "differential", "sources", "limitations"], "JSON")
with duckdb.connect("other.duckdb") as db:
    db.execute(f"CREATE TABLE capsules AS FROM read_json('archive/*/*/*/capsules.jsonl.gz', columns = {columns})")
`

func (a archive) write(ctx context.Context, seed uint64, scale float64, later int) (string, error) {
	days, perDay := scaledHistory(a.Days, a.PerDay, scale)
	all := synth.Archive(a)
	all.Seed, all.Start, all.Days, all.PerDay = seed, lastMidnight.AddDate(0, 0, -days), days+later, perDay
	if err := all.Write(ctx, "archive"); err != nil {
		return "", err
	}
	for n := range later {
		if err := os.Rename(filepath.Join("archive", all.DayFolder(days+n)), laterDay(n)); err != nil {
			return "", err
		}
	}
	batches, _, err := capsulesFiles("archive")
	return fmt.Sprintf("%s in %s over %s, seed %d", text.Count(days*perDay, "synthetic capsule"),
		text.Count(len(batches), "batch", "batches"), text.Count(days, "day"), seed), err
}

func (archive) timeMainJob(ctx context.Context, t *trial) {
	const floor, unverified = "gunzip and hashing alone", "read_json, unverified"
	t.time(ctx, "ingest", "ingest", "archive", "--key", archiveKey, "--show-subjects")
	t.time(ctx, "run", "run")
	t.timeExport(ctx)
	if least, err := gunzipAndHash(t.path("archive")); !t.failed(err) {
		t.add(floor, least)
	}
	if t.python != "" {
		t.timeProgram(ctx, unverified, t.python, "-c", readJSON)
		t.remove("other.duckdb")
	}
	if t.baseline != "" {
		t.timeProgram(ctx, baselineScript, t.python, t.baseline, "archive", "other.duckdb")
		t.remove("other.duckdb")
	}
	t.compare("ingest", "run", "export", floor, unverified, baselineScript)
}

func (archive) timeTheRest(ctx context.Context, t *trial) {
	t.timeHistory(ctx, history{
		keyFile: archiveKey,
		arrive:  func(day int) []string { return []string{"daily", laterDay(day), "--show-subjects"} },
	})
	t.timeLines(ctx, "verify archive --key "+archiveKey, "probe --from export/api")
	t.writeFile("old.json", registryPage(100))
	t.writeFile("new.json", registryPage(10))
	t.timeLines(ctx, "stand-in old.json new.json --as-of "+lastMidnight.Format(time.DateOnly))
}

// registryPage lists 20,000 synthetic servers, of which every nth has its second version.
func registryPage(nth int) string {
	servers := make([]string, 20_000)
	for i := range servers {
		servers[i] = fmt.Sprintf(`{"server": {"name": "example/server-%d", "version": "%d"}}`, i, 2-min(1, i%nth))
	}
	return `{"servers": [` + strings.Join(servers, ",") + `]}`
}

// gunzipAndHash is the least that any verifier must do.
func gunzipAndHash(dir string) (cost, error) {
	paths, _, err := capsulesFiles(dir)
	if err != nil {
		return cost{}, err
	}
	started := time.Now()
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, path := range paths {
		workers.Go(func() error {
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			unzipped, err := gzip.NewReader(bufio.NewReader(file))
			if err != nil {
				return err
			}
			lines := bufio.NewScanner(unzipped)
			for lines.Scan() {
				wire.Sum(lines.Bytes())
			}
			return lines.Err()
		})
	}
	err = workers.Wait()
	return cost{wall: time.Since(started)}, err
}
