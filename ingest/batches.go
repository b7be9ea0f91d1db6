package ingest

import (
	"cmp"
	"context"
	"errors"

	"almanac/internal/group"
	"almanac/internal/progress"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// groupCapsules is about how many capsules one transaction takes. A commit for
// each batch would be slow, and one for all would lose a year's work to a kill.
const groupCapsules = 250_000

// errRefused rolls back a group that turned out to hold a damaged batch.
var errRefused = errors.New("a batch was refused")

func (l *loader) loadBatches(ctx context.Context, copies []*batchCopy) error {
	total := 0
	for _, c := range copies {
		total += c.record.Capsules
	}
	bar := l.Progress.Count("verifying capsules", int64(total))
	defer bar.Done()
	// A further copy of a batch waits for the next round, in which it is only checked if the first was good.
	for len(copies) > 0 {
		var later, fresh, held []*batchCopy
		taken := map[wire.Hash]bool{}
		for _, c := range copies {
			switch root := c.record.Root; {
			case taken[root]:
				later = append(later, c)
			case l.held.batches[root.String()]:
				held = append(held, c)
			default:
				fresh = append(fresh, c)
			}
			taken[c.record.Root] = true
		}
		for _, batches := range append(groupsOf(held), groupsOf(fresh)...) {
			if err := l.loadGroup(ctx, batches, bar); err != nil {
				return err
			}
			if err := l.chain.checkRoots(ctx, l); err != nil {
				return err
			}
		}
		copies = later
	}
	return nil
}

func groupsOf(copies []*batchCopy) [][]*batchCopy {
	return group.BySize(copies, groupCapsules, func(c *batchCopy) int { return c.record.Capsules })
}

// loadGroup stores capsules as it verifies them, since a batch's root is known
// only at its end. If any batch fails, the group is rolled back and the good
// ones are loaded again: damage is rare, so the usual cost is one pass.
func (l *loader) loadGroup(ctx context.Context, batches []*batchCopy, bar progress.Bar) error {
	if len(batches) == 0 {
		return nil
	}
	s, err := l.newStream(ctx, batches, bar)
	if err != nil {
		return err
	}
	defer s.close()
	before := l.report
	err = l.db.Transact(ctx, func() error {
		if err := l.verifyGroup(ctx, s); err != nil {
			return err
		}
		if s.hasFaults.Load() {
			return errRefused
		}
		return l.accept(ctx, s.checks)
	})
	if err != nil {
		l.report = before // what was not committed was not loaded
	}
	if !errors.Is(err, errRefused) {
		return err
	}
	var c changes
	var good []*batchCopy
	for _, b := range s.checks {
		if len(b.faults) == 0 {
			good = append(good, b.batchCopy)
			continue
		}
		isKept, err := l.keep(&c, b.verdict, b.faults[0], b.file)
		if err != nil {
			return err
		}
		for _, fault := range l.reportable(b.faults) {
			l.refuse(&c, Refusal{Fault: *fault, IsKept: isKept}, b.evidence(b.fileHash), b.record.Summary)
		}
	}
	if err := l.commit(ctx, c); err != nil {
		return err
	}
	return l.loadGroup(ctx, good, progress.Bar{})
}

// reportable is all the faults of a file for verify, and the first for ingest.
func (l *loader) reportable(faults []*wire.Fault) []*wire.Fault {
	if l.checkOnly {
		return faults[:min(len(faults), maxFaults)]
	}
	return faults[:min(len(faults), 1)]
}

func (l *loader) newStream(ctx context.Context, batches []*batchCopy, bar progress.Bar) (*stream, error) {
	next, err := schema.One[struct {
		BatchKey int32
		FirstKey int64
	}](ctx, l.db, "SELECT count(*) AS batch_key, sum(n_capsules)::BIGINT AS first_key FROM store.batches")
	s := &stream{ctx: ctx, bar: bar}
	for _, c := range batches {
		s.checks = append(s.checks, &batchCheck{batchCopy: c, batchKey: next.BatchKey, firstKey: next.FirstKey, states: map[string]int{}})
		next.BatchKey++
		next.FirstKey += int64(c.record.Capsules)
	}
	return s, err
}

func (l *loader) verifyGroup(ctx context.Context, s *stream) error {
	first := s.checks[0]
	if l.checkOnly || l.held.batches[first.record.Root.String()] {
		return s.drain(l.db.Options.Cores())
	}
	table, err := s.asTable(l.db)
	if err != nil {
		return err
	}
	if err := l.db.Exec(ctx, "INSERT INTO store.capsules FROM "+table); err != nil || s.hasFaults.Load() {
		return err
	}
	return l.db.Exec(ctx, sql.Query("ingest/find_copies"), first.batchKey)
}

// accept records a group of verified copies.
func (l *loader) accept(ctx context.Context, checks []*batchCheck) error {
	var c changes
	for _, b := range checks {
		root := b.record.Root
		isNew := !l.held.batches[root.String()]
		if b.file.IsPublic && l.show(&c, root) && !isNew {
			l.report.Shown++
		}
		if !isNew {
			continue
		}
		stored := schema.File{SHA256: b.fileHash}
		if !l.checkOnly && b.fileHash != b.record.File.SHA256 {
			var err error
			if stored, err = b.storable(l.scratch); err != nil {
				return err
			}
		}
		stored.Path = cmp.Or(stored.Path, b.file.Path)
		c.files = append(c.files, stored)
		c.add("batches", b.batchKey, root.String(), b.hash.String(), stored.SHA256.String(), b.record.Kind, b.record.AsOf, b.firstKey, b.record.Capsules)
		l.held.batches[root.String()] = true
		l.chain.leaves[root] = b.ids
		l.report.Batches++
		l.report.Capsules += b.record.Capsules
	}
	return l.apply(ctx, c)
}
