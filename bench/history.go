package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// laterDays arrive one at a time after the history: three to time the daily job, and one to time publishing.
const laterDays = 4

const oneMoreDay = "daily, one more day"

// laterDay names the file or folder that holds a later day, counted from 0.
func laterDay(n int) string { return fmt.Sprint("later-", n) }

// history is how a history of either source goes on, once it is loaded.
type history struct {
	// keyFile holds the keys that sign it.
	keyFile string
	// arrive makes a later day ready, and gives the command that takes it in.
	arrive func(day int) (args []string)
}

// timeExport ends a history's main job.
func (t *trial) timeExport(ctx context.Context) {
	t.time(ctx, "export", "export")
	_, gzipped, err := capsulesFiles(t.path("export/archive"))
	if t.failed(err) {
		return
	}
	if warehouse, err := os.Stat(t.path(warehouseFile)); !t.failed(err) {
		t.warehouseBytes, t.gzippedBytes = warehouse.Size(), gzipped
	}
}

// timeHistory times all that can be done with any history.
func (t *trial) timeHistory(ctx context.Context, h history) {
	var daily []string
	for day := range laterDays - 1 {
		daily = h.arrive(day)
		t.time(ctx, oneMoreDay, daily...)
	}
	t.timeRead(ctx, "daily, nothing new", daily...)
	t.timeReads(ctx)
	t.timeViews(ctx)
	t.timeServing(ctx)

	key := " --key " + h.keyFile
	t.writeFile("mine.sql", "SELECT capsule_id, shrink_v1(subject_s, subject_n, 0.8, 4) AS probability FROM prediction_inputs")
	t.timeLines(ctx, "backtest mine.sql", "audit", "reproduce export/claims.toml", "backup saved")
	if !t.isQuick {
		t.timeLines(ctx, "replay", "replay --current", "verify export"+key, "verify saved"+key, "reproduce --export export",
			"restore saved --db restored.duckdb"+key, "restore export --db exported.duckdb"+key, "rebuild --to rebuilt.duckdb", "upgrade")
		t.timePublishing(ctx, func() { t.ask(ctx, h.arrive(laterDays-1)...) })
		t.time(ctx, "backup, one more day", "backup", "saved")
	}
	t.timeLines(ctx, "definitions add mine.sql", "definitions publish mine", "definitions publish subject-hier", "definitions retire mine",
		"definitions show mine", "definitions diff mine subject-hier", "definitions dependencies mine", "definitions history")
}

// read is a command that changes nothing.
type read struct {
	work string
	args []string
}

// everydayReads are those that should feel instant.
func everydayReads(subject, capsuleID string) []read {
	return []read{
		{"query: scoreboard", []string{"query", "FROM scoreboard"}},
		{"query: subjects", []string{"query", "FROM subjects"}},
		{"query: one subject's history", []string{"query", "FROM history WHERE subject_id = '" + strings.ReplaceAll(subject, "'", "''") + "'"}},
		{"explain ID", []string{"explain", capsuleID}},
		{"explain SUBJECT", []string{"explain", subject}},
		{"changes", []string{"changes"}},
		{"changes --next", []string{"changes", "--next"}},
	}
}

// timeReads asks about the subject that was observed most often.
func (t *trial) timeReads(ctx context.Context) {
	found := t.ask(ctx, "query", "--json", "SELECT subject_id FROM subjects ORDER BY n_observations DESC, subject_id LIMIT 1")
	subject := gjson.Get(found, "0.subject_id").Str
	capsuleID := gjson.Get(t.ask(ctx, "explain", subject, "--json"), "timeline.0.capsule_id").Str
	for _, r := range everydayReads(subject, fmt.Sprintf("%.10s", capsuleID)) {
		t.timeRead(ctx, r.work, r.args...)
	}
	for _, line := range []string{"status", "describe", "definitions", "score", "score --by kind"} {
		t.timeRead(ctx, line, strings.Fields(line)...)
	}
	for _, view := range []string{"scoreboard", "subjects"} {
		t.timeRead(ctx, "query --export: "+view, "query", "FROM "+view, "--export", "export")
	}
}

// timeViews reads each public view whole, every column.
func (t *trial) timeViews(ctx context.Context) {
	for _, view := range gjson.Get(t.ask(ctx, "describe", "--json"), "#.name").Array() {
		t.timeRead(ctx, "all of "+view.Str, "query", fmt.Sprintf("SELECT max(hash(*COLUMNS(*))) FROM %q", view.Str))
	}
}

// capsulesFiles lists the gzipped capsules under a folder, with their total size.
func capsulesFiles(dir string) (paths []string, size int64, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".gz" {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			paths, size = append(paths, path), size+info.Size()
		}
		return err
	})
	return paths, size, err
}
