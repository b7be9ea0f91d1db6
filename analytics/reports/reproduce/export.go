package reproduce

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/tidwall/gjson"

	"almanac/internal/claims"
	"almanac/internal/manifest"
	"almanac/internal/release"
	"almanac/internal/wire"
	"almanac/schema"
)

// Checked says what was checked in an export, and what is wrong with it.
type Checked struct {
	Files int `json:"files"`
	Runs  int `json:"runs"`
	// Scores counts the scores that were derived again from predictions and outcomes.
	Scores int `json:"scores"`
	Derived
	Faults []*wire.Fault `json:"faults"`
}

// Derived says which of an export's statements were derived again.
type Derived struct {
	// Figures are those of api/latest.json that agree.
	Figures int `json:"figures,omitzero"`
	Pages   int `json:"pages,omitzero"`
	// Unchecked names what could not be derived, and says why.
	Unchecked []string `json:"unchecked,omitzero"`
}

// Deriver derives the figures and pages of an export whose files are intact, and gives those that differ.
type Deriver func(ctx context.Context, dir string, m *manifest.Manifest) (Derived, []*wire.Fault, error)

// export is an export's tables as views, in an engine without a warehouse.
type export struct {
	db       *schema.DB
	dir      string
	manifest *manifest.Manifest
	// paths are the intact files of each table.
	paths map[string][]string
	Checked
}

// CheckExport checks an export's hashes, row counts, commitment chain, scores and pages, or a backup's hashes.
func CheckExport(ctx context.Context, db *schema.DB, dir string, derive Deriver) (Checked, error) {
	e, err := openExport(ctx, db, dir, derive)
	if err != nil {
		return Checked{}, err
	}
	return e.Checked, nil
}

// InExport checks claims against an export, after checking the export. db has no warehouse.
func InExport(ctx context.Context, db *schema.DB, dir, name, file string, stated []claims.Claim, derive Deriver) (Report, error) {
	e, err := openExport(ctx, db, dir, derive)
	if err != nil {
		return Report{}, err
	}
	r := Report{Source: name, Verdict: Differs, Program: release.Version, Faults: e.Faults, Derived: e.Derived}
	for _, d := range e.manifest.Definitions {
		isUsed := func(set manifest.DefinitionSet) bool { return slices.Contains(set.Names, d.Name) }
		if slices.ContainsFunc(e.manifest.DefinitionSets, isUsed) {
			r.Definitions = append(r.Definitions, Definition{d.Name, d.Fingerprint})
		}
	}
	if len(e.Faults) > 0 {
		return r, nil
	}
	if err := db.Exec(ctx, "SET GLOBAL allowed_paths = "+list(slices.Concat(slices.Collect(maps.Values(e.paths))...), filepath.Clean)); err != nil {
		return r, err
	}
	return measure(ctx, db, file, stated, r)
}

func list(paths []string, spell func(string) string) string {
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = schema.Literal(spell(path))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func openExport(ctx context.Context, db *schema.DB, dir string, derive Deriver) (_ *export, err error) {
	e := &export{db: db, paths: map[string][]string{}}
	if e.manifest, err = manifest.Read(dir); errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("found no %s in %s, wanted an export", manifest.Name, dir)
	} else if err != nil {
		return nil, wire.At("", 0, err)
	}
	e.dir, e.Files = dir, len(e.manifest.Files)
	if err := e.checkFiles(ctx); err != nil {
		return nil, err
	}
	// Figures from files that are not the listed ones would only repeat that fault.
	if len(e.Faults) > 0 || e.manifest.Format != manifest.Export {
		return e, nil
	}
	for _, check := range []func(context.Context) error{e.createViews, e.checkChain, e.checkScores} {
		if err := check(ctx); err != nil {
			return nil, err
		}
	}
	var faults []*wire.Fault
	e.Derived, faults, err = derive(ctx, dir, e.manifest)
	// Tables that are at fault already may not even load.
	if e.Faults = append(e.Faults, faults...); len(e.Faults) > 0 {
		return e, ctx.Err()
	}
	return e, err
}

func (e *export) fault(file string, err error) { e.Faults = append(e.Faults, wire.At(file, 0, err)) }

func (e *export) checkFiles(ctx context.Context) error {
	for _, file := range e.manifest.Files {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A static host reads this file of settings, and does not serve it.
		if _, err := os.Stat(filepath.Join(e.dir, file.Path)); err != nil && file.Path == "_headers" {
			continue
		}
		if err := file.Check(e.dir); err != nil {
			e.fault(file.Path, err)
			continue
		}
		path := filepath.Join(e.dir, file.Path)
		if rows, err := countRows(path); err != nil {
			e.fault(file.Path, err)
		} else if rows != file.Rows {
			e.fault(file.Path, wire.Mismatch("number of rows", rows, file.Rows))
		}
		if parts := strings.Split(file.Path, "/"); parts[0] == "data" && len(parts) > 2 {
			e.paths[parts[1]] = append(e.paths[parts[1]], path)
		}
	}
	// A glob over the data would take in a file that nobody vouches for.
	unlisted, _ := fs.Glob(os.DirFS(e.dir), "data/*/*/*/*.parquet") // the pattern is valid
	for _, path := range unlisted {
		if _, found := e.manifest.Find(path); !found {
			e.fault(path, errors.New("the manifest does not list it"))
		}
	}
	return nil
}

// countRows counts the rows of Parquet and of a day's JSON. Other files have none.
func countRows(path string) (int64, error) {
	isDay := strings.HasSuffix(filepath.Dir(filepath.Dir(path)), filepath.Join("api", "days"))
	if !isDay && filepath.Ext(path) != ".parquet" {
		return 0, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if isDay {
		data, err := io.ReadAll(file)
		return gjson.GetBytes(data, "predictions.#").Int() + gjson.GetBytes(data, "scores.#").Int(), err
	}
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	table, err := parquet.OpenFile(file, info.Size())
	if err != nil {
		return 0, err
	}
	return table.NumRows(), nil
}

func (e *export) createViews(ctx context.Context) error {
	return e.db.OpenExport(ctx, e.dir, e.manifest, everyTable)
}
