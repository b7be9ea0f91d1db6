// Package backup copies out what a warehouse cannot derive again, and gives it back.
//
// A backup only gains. It holds objects, each named by its hash (store.go), and
// states, each of which names the objects of the warehouse at one time (state.go).
// Neither is ever changed, and only Remove takes any away.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
)

// Options say where to back up.
type Options struct {
	Dir string
	// CheckBytes is about how much of the backup is read again. Zero means DailyCheck.
	CheckBytes int64
	Progress   progress.Display
}

// Report says what a backup did.
type Report struct {
	Dir   string `json:"dir"`
	State string `json:"state"`
	// Files and Bytes measure that state, and the others what was added for it.
	Files        int   `json:"files"`
	Bytes        int64 `json:"bytes"`
	FilesWritten int   `json:"files_written"`
	BytesWritten int64 `json:"bytes_written"`
	FilesChecked int   `json:"files_checked"`
	// Mended and Lost are the files that were found damaged or missing.
	Mended []string `json:"mended"`
	Lost   []string `json:"lost"`
	// Previous is the state before, if it holds what this one lacks.
	Previous *Listed `json:"previous_state,omitzero"`
}

// Write checks a share of the backup, mends what it can, and adds a state unless the warehouse is as the latest has it.
func Write(ctx context.Context, db *schema.DB, o Options) (report Report, err error) {
	warehouse, err := os.Stat(db.Options.Path)
	if err != nil {
		return report, err
	}
	if err := os.MkdirAll(o.Dir, privateFolder); err != nil {
		return report, err
	}
	s, err := open(ctx, db.Options, o.Dir)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if err := s.claim(ctx, warehouse.Mode().Perm()); err != nil {
		return report, err
	}
	next, err := s.checkShare(ctx, o.CheckBytes)
	if err != nil {
		return report, err
	}
	if report, err = s.addState(ctx, db, warehouse.Mode().Perm(), o.Progress); err != nil {
		return report, err
	}
	if report.Mended, report.Lost, err = s.settleDamage(); err != nil {
		return report, err
	}
	report.Dir, report.FilesChecked, report.FilesWritten, report.BytesWritten = o.Dir, len(s.checked), len(s.written), s.bytesWritten
	return report, s.endShare(next)
}

func (s *store) addState(ctx context.Context, db *schema.DB, mode fs.FileMode, display progress.Display) (report Report, err error) {
	latest, previous := s.latestReadable()
	for _, file := range previous.Files {
		s.expect(objectPath(file.SHA256))
	}
	if err := s.mendFromTwins(); err != nil {
		return report, err
	}
	m, err := folder.DescribeHistory(ctx, db, manifest.Backup)
	if err != nil {
		return report, err
	}
	w := &folder.Writer{Store: s, DB: db, Manifest: m, Previous: previous}
	if err := w.Fill(ctx, display, func(w *folder.Writer) error { return s.plan(ctx, w) }); err != nil {
		return report, err
	}
	m.Files = w.Listed()
	document, err := m.Bytes()
	if err != nil {
		return report, err
	}
	state, err := s.putManifest(m, document, mode)
	if err != nil {
		return report, err
	}
	report = Report{State: latest.Name, Files: state.Files, Bytes: state.Bytes}
	if state.Root == latest.Root && state.Mode == latest.Mode && latest.Name == s.latestName() {
		return report, nil
	}
	extra, err := s.extra(ctx, db, previous, m)
	if err != nil {
		return report, fmt.Errorf("comparing with state %s: %w", latest.Name, err)
	}
	if len(extra) == 0 {
		state.Extends = latest.Name
	} else {
		report.Previous = &Listed{State: latest, Extra: extra}
	}
	report.State, err = s.putState(state, db.Options.Clock())
	return report, err
}

// plan adds what an export's archive lacks: the tables that no run derives, and the kept files.
func (s *store) plan(ctx context.Context, w *folder.Writer) error {
	kept, err := schema.Rows[manifest.File](ctx, w.DB, `
		SELECT 'kept/' || sha256 AS path, sha256, size FROM store.files WHERE sha256 IN (SELECT file_sha256 FROM store.kept)`)
	if err != nil {
		return err
	}
	w.PlanStoredFiles(kept)
	return s.planTables(ctx, w)
}
