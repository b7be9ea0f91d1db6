package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"almanac/internal/synth"
	"almanac/internal/text"
	"almanac/schema"
)

// laterDays are loaded one at a time after the history, three to time the daily job and one to time publishing.
const laterDays = 4

// run times one shape, prints its table, and gives the time of one more day.
func (b *bench) run(ctx context.Context, s shape) (daily time.Duration, err error) {
	b.table = text.Table{Header: []string{"work", "seconds", "peak MiB", "ratio"}}
	later := b.generate(ctx, s)
	files, gzipped, err := capsulesFiles(filepath.Join(b.dir, "archive"))
	if b.failed(err) {
		return 0, b.err
	}
	ingest := b.time(ctx, "ingest", "ingest", "archive", "--key", "archive/"+synth.KeyFile, "--show-subjects")
	b.alternatives(ctx, files, ingest)
	run := b.timeAgainst(ctx, ingest, "run")
	b.timeAgainst(ctx, ingest, "export")
	warehouse, err := os.Stat(filepath.Join(b.dir, "almanac.duckdb"))
	if b.failed(err) {
		return 0, b.err
	}
	if !b.quick {
		replay, _ := b.execute(ctx, b.program, "replay")
		b.add("replay", replay, fmt.Sprintf("%.2f x ingest and run", replay.time.Seconds()/(ingest.time+run.time).Seconds()))
	}
	if s.everything {
		daily = b.dailies(ctx, later[:laterDays-1])
		b.reads(ctx)
		b.rest(ctx)
		if !b.quick {
			b.publish(ctx, later[laterDays-1])
		}
	}
	fmt.Printf("%s: %s in %s, seed %d. The warehouse is %s, %.2f times the gzipped capsules.\n\n%s\n", s.name,
		text.Count(s.Days*s.PerDay, "synthetic capsule"), text.Count(len(files), "batch", "batches"), s.Seed,
		text.Bytes(warehouse.Size()), float64(warehouse.Size())/float64(gzipped), b.table.Render(0))
	return daily, b.err
}

// generate writes the history to archive/, and the later days beside it. A process of
// its own does it, since a child's peak memory is counted from its parent's.
func (b *bench) generate(ctx context.Context, s shape) (later []string) {
	history := s.Days
	if s.everything {
		s.Days += laterDays
	}
	description, err := json.Marshal(s.Archive)
	if b.failed(err) || b.failed(os.MkdirAll(b.dir, 0o755)) {
		return nil
	}
	b.execute(ctx, b.self, generateFlag, string(description))
	for n := history; n < s.Days && b.err == nil; n++ {
		later = append(later, s.DayFolder(n))
		b.failed(os.Rename(filepath.Join(b.dir, "archive", s.DayFolder(n)), filepath.Join(b.dir, s.DayFolder(n))))
	}
	return later
}

const generateFlag = "-generate"

func generateHere(ctx context.Context, description string) error {
	var archive synth.Archive
	if err := json.Unmarshal([]byte(description), &archive); err != nil {
		return err
	}
	return archive.Write(ctx, "archive")
}

const readJSON = `
import duckdb
columns = dict.fromkeys(["capsule_id", "kind", "subject_id", "measurement_state"], "VARCHAR") | {"observed_at": "TIMESTAMPTZ"}
columns |= dict.fromkeys(["claim", "declared", "observed", "differential", "sources", "limitations"], "JSON")
with duckdb.connect("other.duckdb") as db:
    db.execute(f"CREATE TABLE capsules AS FROM read_json('archive/*/*/*/capsules.jsonl.gz', columns = {columns})")
`

func (b *bench) alternatives(ctx context.Context, files []string, ingest cost) {
	compare := func(what string, c cost) {
		b.add("  "+what, c, fmt.Sprintf("ingest is %.2f x as fast", c.time.Seconds()/ingest.time.Seconds()))
		b.failed(os.RemoveAll(filepath.Join(b.dir, "other.duckdb")))
	}
	if least, err := floor(files); !b.failed(err) {
		compare("gunzip and hashing alone", least)
	}
	if b.python != "" {
		unverified, _ := b.execute(ctx, b.python, "-c", readJSON)
		compare("read_json, unverified", unverified)
	}
	if b.python != "" && b.baseline != "" {
		script, _ := b.execute(ctx, b.python, b.baseline, "archive", "other.duckdb")
		compare("the baseline script", script)
	}
}

func (b *bench) dailies(ctx context.Context, days []string) time.Duration {
	costs := make([]cost, len(days))
	for i, day := range days {
		costs[i], _ = b.execute(ctx, b.program, "daily", day, "--show-subjects")
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
	b.add("daily, one more day", costs[len(costs)/2], "")
	return costs[len(costs)/2].time
}

// reads times what analysts do. Each view is read whole, every column.
func (b *bench) reads(ctx context.Context) {
	const subject = "https://tools-7.example/mcp"
	_, timeline := b.execute(ctx, b.program, "explain", subject, "--json")
	b.timeRead(ctx, "query: scoreboard", "query", "FROM scoreboard")
	b.timeRead(ctx, "query: one subject's history", "query", "FROM history WHERE subject_id = '"+subject+"'")
	b.timeRead(ctx, "explain ID", "explain", fmt.Sprintf("%.10s", gjson.Get(timeline, "timeline.0.capsule_id").Str))
	b.timeRead(ctx, "explain SUBJECT", "explain", subject)
	for _, command := range []string{"status", "describe", "score", "definitions"} {
		b.timeRead(ctx, command, command)
	}
	_, dictionary := b.execute(ctx, b.program, "describe", "--json")
	for _, view := range gjson.Get(dictionary, "#.name").Array() {
		b.timeRead(ctx, "all of "+view.Str, "query", "SELECT max(hash(*COLUMNS(*))) FROM "+schema.Identifier(view.Str))
	}
}

// rest times the other commands that read capsules.
func (b *bench) rest(ctx context.Context) {
	const predictor = "SELECT capsule_id, shrink_v1(subject_s, subject_n, 0.8, 4) AS probability FROM prediction_inputs"
	b.failed(os.WriteFile(filepath.Join(b.dir, "mine.sql"), []byte(predictor), 0o644))
	key := " --key archive/" + synth.KeyFile
	commands := []string{"backtest mine.sql", "probe --from export/api", "audit", "reproduce export/claims.toml", "backup saved", "verify archive" + key}
	if !b.quick {
		commands = append(commands, "verify export"+key, "restore saved --db restored.duckdb"+key, "rebuild --to rebuilt.duckdb")
	}
	for _, command := range commands {
		what, _, _ := strings.Cut(command, " --")
		b.time(ctx, what, strings.Fields(command)...)
	}
}
