// Package check derives an export's figures and pages again, and names each that differs from what it states.
package check

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"almanac/exports/folder"
	"almanac/exports/site"
	"almanac/exports/site/lookup"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/internal/text"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// Result says how much was compared, what differs, and what could not be derived.
type Result struct {
	Figures, Pages int
	Faults         []*wire.Fault
	// Unchecked names figures and files, each with the reason.
	Unchecked []string
}

// checker compares one export.
type checker struct {
	db       *schema.DB
	dir      string
	manifest *manifest.Manifest
	// isOurs is false if another release made the export. redefined then names the figures that differ, and that it may have defined otherwise.
	isOurs    bool
	redefined []string
	Result
}

// Export checks the export in dir, whose files must be those that m lists. db is a warehouse that was filled from its Parquet files.
func Export(ctx context.Context, db *schema.DB, dir string, m *manifest.Manifest) (Result, error) {
	c := &checker{db: db, dir: dir, manifest: m, isOurs: m.MadeBy == site.MadeBy()}
	latest, err := c.read(manifest.LatestPath)
	if err != nil {
		return Result{}, err
	}
	stated, err := site.Read(latest)
	if err != nil {
		return Result{Faults: []*wire.Fault{wire.At("", 0, err)}}, nil
	}
	derived, err := c.deriveLatest(ctx, stated)
	if err != nil {
		return Result{}, err
	}
	c.compareFigures("", gjson.ParseBytes(latest), gjson.ParseBytes(derived))
	if !c.isOurs {
		c.Unchecked = append(c.Unchecked, strings.Join(append(c.redefined, "the pages and their files"), ", ")+": another release made them")
		return c.Result, nil
	}
	// Figures that agree may still differ in their last bit, which the pages would show.
	if len(c.Faults) == 0 {
		derived = latest
	}
	if err := c.comparePages(derived); err != nil {
		return Result{}, err
	}
	err = c.compareLookup(ctx)
	return c.Result, err
}

// read gives nothing for a file that the manifest does not list.
func (c *checker) read(path string) ([]byte, error) {
	if _, isListed := c.manifest.Find(path); !isListed {
		return nil, nil
	}
	return os.ReadFile(filepath.Join(c.dir, path))
}

func (c *checker) deriveLatest(ctx context.Context, stated *site.Summary) ([]byte, error) {
	summary, err := schema.One[site.Summary](ctx, c.db, schema.PlannedOnce, sql.Query("site/summary"))
	if err != nil {
		return nil, err
	}
	withheld, err := schema.One[struct{ HasCapsules, HasScores bool }](ctx, c.db, sql.Query("reproduce/withheld"))
	if err != nil {
		return nil, err
	}
	if withheld.HasCapsules {
		c.Unchecked = append(c.Unchecked, strings.Join(summary.TakeWithheld(stated, withheld.HasScores), ", ")+": they need withheld data")
	}
	summary.Complete(c.manifest)
	var derived bytes.Buffer
	err = text.JSON(&derived, summary)
	return derived.Bytes(), err
}

func (c *checker) comparePages(latest []byte) error {
	summary, err := site.Read(latest)
	if err != nil {
		return err
	}
	pages, err := site.Files(summary, c.manifest)
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(pages)) {
		found, err := c.read(path)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		// The card goes on to describe the columns, and states no figure there.
		if path == manifest.CardPath {
			found = found[:min(len(found), len(pages[path]))]
		}
		if err == nil { // a static host does not serve its file of settings
			c.compareText(path, found, pages[path])
		}
	}
	for _, file := range c.manifest.Files {
		if !strings.Contains(file.Path, "/") && pages[file.Path] == nil {
			c.fault(file.Path, 0, errors.New("the export's data give no such page"))
		}
	}
	return nil
}

// compareLookup writes the files of the subject page again.
func (c *checker) compareLookup(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "almanac-lookup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var paths []string
	plan := func(w *folder.Writer) error { return lookup.Plan(ctx, w) }
	finish := func(w *folder.Writer) error {
		for _, file := range slices.Concat(w.Listed(), c.manifest.Files) {
			if strings.HasPrefix(file.Path, lookup.Dir) {
				paths = append(paths, file.Path)
			}
		}
		return nil
	}
	if _, err := folder.Write(ctx, c.db, dir, progress.Display{}, plan, finish); err != nil {
		return err
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		found, err := c.read(path)
		if err != nil {
			return err
		}
		wanted, err := os.ReadFile(filepath.Join(dir, path))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		c.compareText(path, found, wanted)
	}
	return nil
}

func (c *checker) fault(file string, line int, err error) {
	c.Faults = append(c.Faults, wire.At(file, line, err))
}
