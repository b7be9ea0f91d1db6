package backup

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"almanac/internal/manifest"
	"almanac/internal/text"
	"almanac/schema"
)

// Listed is a state, and what it holds that another lacks.
type Listed struct {
	State
	Extra []string `json:"extra"`
}

// others gives the states that hold what ours lacks. One that a later state extends is left to that one to stand for.
// ours is the manifest of the named state, and isWhole is false if it has lost files.
func (s *store) others(ctx context.Context, o schema.Options, name string, ours *manifest.Manifest, isWhole bool) ([]Listed, error) {
	var candidates []string
	covered := map[string]bool{name: true}
	for _, other := range slices.Backward(s.stateNames()) {
		if !covered[other] {
			candidates = append(candidates, other)
		}
		if state, err := s.state(other); err == nil && (other != name || isWhole) {
			covered[state.Extends] = true
		}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	return schema.With(ctx, schema.Scratch, o.Bounded(), func(db *schema.DB) (others []Listed, _ error) {
		for _, name := range candidates {
			state, theirs, err := s.load(name)
			extra := []string{"whatever a damaged state held"}
			if err == nil {
				if extra, err = s.extra(ctx, db, theirs, ours); err != nil {
					return nil, err
				}
			}
			if len(extra) > 0 {
				others = append(others, Listed{state, extra})
			}
		}
		return others, nil
	})
}

// extra says what theirs holds and ours lacks.
func (s *store) extra(ctx context.Context, db *schema.DB, theirs, ours *manifest.Manifest) (extra []string, _ error) {
	add := func(n int, noun, plural string) {
		if n > 0 {
			extra = append(extra, text.Count(n, noun, plural))
		}
	}
	// The same run recorded later is another: its scores may be hindcasts.
	shared := 0
	for limit := theirs.SharedRuns(ours); shared < limit && theirs.Runs[shared].RecordedAt.Equal(ours.Runs[shared].RecordedAt); {
		shared++
	}
	add(len(theirs.Runs)-shared, "run", "runs")
	add(extraFiles(theirs, ours), "signed file", "signed files")
	add(countLacking(theirs.Definitions, ours.Definitions, func(a, b manifest.Definition) bool {
		return a.IsBuiltIn || a.Name == b.Name && sameText(theirs, ours, a)
	}), "definition", "definitions")
	add(countLacking(theirs.StandIns, ours.StandIns, equal), "stand-in", "stand-ins")
	add(countLacking(theirs.Errata, ours.Errata, equal), "erratum", "errata")
	add(countLacking(theirs.Supersedes, ours.Supersedes, equal), "supersession", "supersessions")

	theirTables, ourTables := byTable(theirs), byTable(ours)
	for _, name := range slices.Sorted(maps.Keys(theirTables)) {
		rows := s.extraRows(ctx, db, theirTables[name], ourTables[name])
		if add(rows, "row of "+name, "rows of "+name); rows == 0 && ourTables[name] == nil {
			extra = append(extra, "the table "+name)
		}
	}
	return extra, ctx.Err()
}

func equal[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

func sameText(theirs, ours *manifest.Manifest, d manifest.Definition) bool {
	a, _ := theirs.Find(d.Path())
	b, _ := ours.Find(d.Path())
	return a.SHA256 == b.SHA256
}

func countLacking[T any](theirs, ours []T, isHeld func(theirs, ours T) bool) (n int) {
	for _, item := range theirs {
		if !slices.ContainsFunc(ours, func(other T) bool { return isHeld(item, other) }) {
			n++
		}
	}
	return n
}

// extraFiles takes a batch that was zipped another way, and a kept file that has loaded, for held.
func extraFiles(theirs, ours *manifest.Manifest) (n int) {
	for _, file := range theirs.Files {
		if _, isListed := ours.Find(file.Path); !isListed && (file.IsSigned() || strings.HasPrefix(file.Path, "kept/")) && !hasBytes(ours.Files, file) {
			n++
		}
	}
	return n
}

func hasBytes(files []manifest.File, file manifest.File) bool {
	return slices.ContainsFunc(files, func(other manifest.File) bool { return other.SHA256 == file.SHA256 })
}

// extraRows reads only the parts that differ, which as a rule are a log's last.
func (s *store) extraRows(ctx context.Context, db *schema.DB, theirs, ours []manifest.File) int {
	differing := func(files, others []manifest.File) (paths []string, rows int) {
		for _, file := range files {
			if hasBytes(others, file) {
				continue
			}
			if path := s.soundCopy(objectPath(file.SHA256)); path != "" {
				paths, rows = append(paths, path), rows+int(file.Rows)
			}
		}
		return paths, rows
	}
	theirPaths, rows := differing(theirs, ours)
	if rows == 0 {
		return 0
	}
	ourPaths, _ := differing(ours, theirs)
	columns, err := columnNames(ctx, db, fromParquet(theirPaths))
	if err != nil || len(ourPaths) == 0 {
		return rows
	}
	selected := "SELECT " + strings.Join(columns, ", ")
	theirRows := selected + fromParquet(theirPaths)
	if theirs[0].Table == "store.events" {
		theirRows += " WHERE action <> 'migration'" // each backup of an older warehouse upgrades a copy of its own
	}
	lacking, err := schema.One[int](ctx, db, "SELECT count(*) FROM ("+theirRows+" EXCEPT ALL "+selected+fromParquet(ourPaths)+")")
	if err != nil {
		return rows // ours has other columns
	}
	return lacking
}
