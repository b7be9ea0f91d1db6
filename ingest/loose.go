package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"almanac/ingest/source"
	"almanac/internal/wire"
	"almanac/schema"
)

// A loose file stands beside no record of its own: it was renamed, or holds
// several batches. The signed root is what identifies a batch, so we look for
// groups of its capsules whose ids give a root that is wanted.

// maxLabels bounds the groups that a Parquet file's other columns may suggest.
const maxLabels = 1 << 16

// looseFile is the ids in a loose file, and the groups of them that could be batches.
type looseFile struct {
	ids    []wire.Hash
	groups map[string][]int
	faults []*wire.Fault
}

// openLoose has no record to take a limit from, so it takes an archive's.
func openLoose(f source.File) (*capsuleReader, error) {
	info, err := os.Stat(f.Path)
	if err != nil {
		return nil, err
	}
	return openCapsules(f.Path, source.RoomFor(info.Size()))
}

func holdsCapsules(f source.File) bool {
	reader, err := openLoose(f)
	if err != nil {
		return false
	}
	defer reader.close()
	first, _, _ := reader.next()
	return bytes.Contains(first, []byte(`"capsule_id"`)) && bytes.Contains(first, []byte(`"measurement_state"`))
}

// matchLoose finds copies of the batches that have none, among them those whose records came earlier.
func (l *loader) matchLoose(ctx context.Context, beside []*batchCopy, found source.Found) ([]*batchCopy, error) {
	loose := slices.DeleteFunc(slices.Clone(found.Loose), func(f source.File) bool { return !holdsCapsules(f) })
	if len(loose) == 0 {
		return nil, nil
	}
	held, err := l.verifiedDocuments(ctx, "SELECT record_sha256 FROM store.records WHERE batch_root NOT IN (SELECT batch_root FROM store.batches SEMI JOIN store.shown ON hash = batch_root)")
	if err != nil {
		return nil, err
	}
	if len(l.held.documents)+len(found.Documents) == 0 && !l.checkOnly {
		return nil, fmt.Errorf("found capsules in %s but no signed record for them: looked for %s (`almanac verify` checks capsules alone)", loose[0].Name, source.LookedFor)
	}
	var c changes
	var matched []*batchCopy
	for _, f := range loose {
		wanted := slices.DeleteFunc(slices.Clone(held), func(v *verdict) bool {
			isBeside := func(c *batchCopy) bool { return c.record.Root == v.record.Root && (c.file.IsPublic || !f.IsPublic) }
			return !l.held.WantsBatch(v.record.Root.String(), f.IsPublic) || slices.ContainsFunc(beside, isBeside)
		})
		if len(wanted) == 0 && !l.checkOnly {
			continue
		}
		content, err := readLoose(ctx, f, found.Leaves)
		if err != nil {
			return nil, err
		}
		copies, err := content.extract(f, wanted, l.scratch)
		if err != nil {
			return nil, err
		}
		matched = append(matched, copies...)
		l.looseCapsules += len(content.ids) - len(content.faults)
		for _, copied := range copies {
			l.looseCapsules -= copied.record.Capsules
		}
		for _, fault := range l.reportable(content.faults) {
			hashed, err := schema.HashFile(f.Path)
			if err != nil {
				return nil, err
			}
			l.refuse(&c, Refusal{Fault: *fault}, hashed.SHA256, wire.Summary{})
		}
	}
	return matched, l.commit(ctx, c)
}

func readLoose(ctx context.Context, f source.File, leaves []source.File) (*looseFile, error) {
	reader, err := openLoose(f)
	if err != nil {
		return nil, err
	}
	defer reader.close()
	content, listedIn := &looseFile{groups: map[string][]int{}}, readLeaves(leaves)
	var parser wire.Parser
	for len(content.faults) < maxFaults && ctx.Err() == nil {
		text, line, err := reader.next()
		if errors.Is(err, io.EOF) {
			break
		}
		capsule, invalid := parser.Verify(text)
		content.ids = append(content.ids, capsule.ID)
		if err != nil || invalid != nil {
			if content.faults = append(content.faults, wire.At(f.Name, line, cmp.Or(err, invalid))); err != nil {
				break
			}
			continue
		}
		for _, label := range slices.Concat([]string{""}, listedIn[capsule.ID], reader.labels) {
			key := capsule.Kind + "\x00" + label
			if rows, seen := content.groups[key]; seen || len(content.groups) < maxLabels || !strings.Contains(label, "=") {
				content.groups[key] = append(rows, len(content.ids)-1)
			}
		}
	}
	return content, ctx.Err()
}

// readLeaves gives the roots that list each id. They are unsigned, and only hints.
func readLeaves(files []source.File) map[wire.Hash][]string {
	listedIn, seen := map[wire.Hash][]string{}, map[wire.Hash]bool{}
	for _, f := range files {
		var list struct {
			Root   wire.Hash   `json:"merkle_root"`
			Leaves []wire.Hash `json:"leaves"`
		}
		if data, err := source.ReadDocument(f.Path); err != nil || json.Unmarshal(data, &list) != nil || seen[list.Root] {
			continue
		}
		seen[list.Root] = true
		for _, id := range list.Leaves {
			listedIn[id] = append(listedIn[id], list.Root.String())
		}
	}
	return listedIn
}

// extract gives a file of its own to each wanted batch that a group's ids are.
func (content *looseFile) extract(f source.File, wanted []*verdict, scratch string) (copies []*batchCopy, err error) {
	var parts []*verdict
	var sets [][]int
	for _, v := range wanted {
		if rows := content.rowsOf(v.record); len(rows) == len(content.ids) {
			copies = append(copies, &batchCopy{verdict: v, file: f})
		} else if rows != nil {
			parts, sets = append(parts, v), append(sets, rows)
		}
	}
	reader, err := openLoose(f)
	if err != nil {
		return nil, err
	}
	defer reader.close()
	paths, err := reader.split(scratch, sets...)
	for i, path := range paths {
		copies = append(copies, &batchCopy{verdict: parts[i], file: source.File{Name: f.Name, Path: path, IsPublic: f.IsPublic}})
	}
	return copies, err
}

// rowsOf finds a batch's capsules. A file that joins batches may hold one id twice.
func (content *looseFile) rowsOf(record wire.Record) []int {
	for key, rows := range content.groups {
		if len(rows) < record.Capsules || !strings.HasPrefix(key, record.Kind+"\x00") {
			continue
		}
		sorted := slices.SortedStableFunc(slices.Values(rows), func(a, b int) int { return content.ids[a].Compare(content.ids[b]) })
		sorted = slices.CompactFunc(sorted, func(a, b int) bool { return content.ids[a] == content.ids[b] })
		ids := make([]wire.Hash, len(sorted))
		for i, row := range sorted {
			ids[i] = content.ids[row]
		}
		if len(ids) == record.Capsules && wire.Root(ids) == record.Root {
			return sorted
		}
	}
	return nil
}
