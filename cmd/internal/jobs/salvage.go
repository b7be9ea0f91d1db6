package jobs

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"almanac/internal/manifest"
	"almanac/internal/text"
	"almanac/schema"
	"almanac/sql"
)

// leaveOut cuts from the manifest what cannot be had without the lost files, and names it.
// Each run follows from the one before, so the first that cannot be made ends the history.
func (r *restorer) leaveOut(ctx context.Context) error {
	if len(r.lost) == 0 {
		return nil
	}
	for _, file := range r.lost {
		if file.Table == "" {
			r.report.LeftOut = append(r.report.LeftOut, file.Path)
		} else {
			r.report.LeftOut = append(r.report.LeftOut, text.Count(file.Rows, "row")+" of "+file.Table)
		}
	}
	held, err := schema.Set(ctx, r.db, "SELECT batch_root FROM store.batches UNION ALL SELECT index_sha256 FROM store.indexes")
	if err != nil {
		return err
	}
	m := *r.manifest
	lostSets := r.leaveOutDefinitions(&m)
	m.Runs = nil
	for _, run := range r.manifest.Runs {
		if lostSets[run.DefinitionSet] || slices.ContainsFunc(run.Batches, func(b manifest.Arrival) bool { return !held[b.Root] }) {
			r.report.LeftOut = append(r.report.LeftOut, fmt.Sprintf("the runs from %d to %d", run.ID, len(r.manifest.Runs)))
			break
		}
		// No prediction depends on an index.
		run.Indexes = slices.DeleteFunc(slices.Clone(run.Indexes), func(hash string) bool { return !held[hash] })
		m.Runs = append(m.Runs, run)
	}
	m.Errata = slices.DeleteFunc(slices.Clone(m.Errata), func(e manifest.Erratum) bool { return e.RunID > len(m.Runs) })
	r.manifest = &m
	return nil
}

// leaveOutDefinitions cuts the first added definition whose text is lost, and the
// later ones, which may use it. It gives the fingerprints of the sets that go with them.
func (r *restorer) leaveOutDefinitions(m *manifest.Manifest) map[string]bool {
	var lostAt []time.Time
	for _, d := range m.Definitions {
		if !d.IsBuiltIn && r.isLost(d.Path()) {
			lostAt = append(lostAt, d.AddedAt)
		}
	}
	names, sets := map[string]bool{}, map[string]bool{}
	m.Definitions = slices.DeleteFunc(slices.Clone(m.Definitions), func(d manifest.Definition) bool {
		if names[d.Name] = !d.IsBuiltIn && slices.ContainsFunc(lostAt, func(t time.Time) bool { return !d.AddedAt.Before(t) }); names[d.Name] {
			r.report.LeftOut = append(r.report.LeftOut, "the definition "+d.Name)
		}
		return names[d.Name]
	})
	m.DefinitionSets = slices.DeleteFunc(slices.Clone(m.DefinitionSets), func(set manifest.DefinitionSet) bool {
		sets[set.Fingerprint] = slices.ContainsFunc(set.Names, func(name string) bool { return names[name] })
		return sets[set.Fingerprint]
	})
	return sets
}

func (r *restorer) isLost(path string) bool {
	return slices.ContainsFunc(r.lost, func(f manifest.File) bool { return f.Path == path })
}

// addSoundDefinitions is addDefinitions, unless the text of one from format 1 is lost. Those texts are only a record,
// so the runs can do without them, and record the rules that derive them now. Their commitments are required as ever.
func (r *restorer) addSoundDefinitions(ctx context.Context) error {
	m := *r.manifest
	originals, dir := m.OriginalDefinitions, path.Dir(manifest.Definition{}.OriginalPath())
	if m.FormatVersion == 1 {
		originals, dir = m.Definitions, path.Dir(manifest.Definition{}.Path())
	}
	if !slices.ContainsFunc(r.lost, func(f manifest.File) bool { return path.Dir(f.Path) == dir }) {
		return r.addDefinitions(ctx)
	}
	r.report.LeftOut = append(r.report.LeftOut, "the record of the definitions of format 1, without which their trust cycles do not replay")
	sets := m.DefinitionSets
	m.Definitions = slices.DeleteFunc(slices.Clone(m.Definitions), func(d manifest.Definition) bool { return d.IsBuiltIn && m.FormatVersion == 1 })
	m.FormatVersion, m.OriginalDefinitions, m.DefinitionSets, r.manifest = manifest.FormatVersion, nil, nil, &m
	if err := r.addDefinitions(ctx); err != nil {
		return err
	}
	for _, listed := range sets {
		set, err := r.rebind(ctx, listed, originals)
		if err != nil {
			return err
		}
		if err := r.db.RecordDefinitionSet(ctx, set); err != nil {
			return err
		}
		for i := range m.Runs {
			if m.Runs[i].DefinitionSet == listed.Fingerprint {
				m.Runs[i].DefinitionSet = set.Fingerprint()
			}
		}
	}
	return nil
}

// rebind gives a set of this format as it is, and for one of format 1 the definitions that take its place.
func (r *restorer) rebind(ctx context.Context, listed manifest.DefinitionSet, originals []manifest.Definition) (sql.Catalog, error) {
	if set, err := r.db.Bind(ctx, listed); err == nil {
		return set.Bound, nil
	}
	var used sql.Catalog
	for _, d := range originals {
		if slices.Contains(listed.Names, d.Name) {
			used = append(used, sql.Definition{Name: d.Name, Role: sql.Role(d.Role)})
		}
	}
	stored, err := r.db.Definitions(ctx)
	if err != nil {
		return nil, err
	}
	return stored.Rebound(used)
}
