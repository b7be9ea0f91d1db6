package source

import (
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"almanac/internal/wire"
)

// LookedFor names what a source must have.
const LookedFor = "record.json with record.signed.json and capsules.jsonl.gz beside it, and index files with their .signed.json"

func (f File) base() string { return filepath.Base(f.Path) }

var (
	capsulesName = regexp.MustCompile(`(?i)\.(jsonl|ndjson|parquet)(\.gz)?$|^capsules\.(json|gz|json\.gz)$`)
	documentName = regexp.MustCompile(`(?i)(record|index).*\.json$`)
	// The unpublished 0.1 formats are recognised, so that they can be refused by name.
	documentSchema = regexp.MustCompile(`^(?:csoai\.(?:measurement-capsule|venturi-capsule|venturi)|almanac\.(?:observation|correction))-(batch|index)/`)
)

func isSidecar(name string) bool {
	return strings.Contains(name, ".signed.") && strings.HasSuffix(name, ".json")
}

// isWanted reports whether a file of that name could be part of a publication.
func isWanted(name string) bool {
	return !strings.HasPrefix(name, "._") && (strings.HasSuffix(name, ".json") || capsulesName.MatchString(name))
}

// familyOf names a file and the neighbours that belong to it.
func familyOf(base string) []string {
	stem := strings.TrimSuffix(strings.Replace(base, ".signed.", ".", 1), ".json")
	names := []string{base, stem + ".json", stem + ".signed.json"}
	if stem == "record" || strings.HasPrefix(base, "capsules.") {
		names = append(names, "record.json", "record.signed.json")
	}
	if stem == "record" {
		names = append(names, "capsules.jsonl.gz", "capsules.jsonl", "capsules.parquet")
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// find sorts out files, folder by folder.
func find(files []File) (found Found, err error) {
	byFolder := map[string][]File{}
	for _, f := range files {
		if isWanted(f.base()) {
			byFolder[filepath.Dir(f.Path)] = append(byFolder[filepath.Dir(f.Path)], f)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		more, err := findAmong(byFolder[folder])
		if err != nil {
			return found, err
		}
		found.Add(more)
	}
	return found, nil
}

// findAmong sorts out the files of one folder.
func findAmong(files []File) (found Found, err error) {
	sidecars, err := readSidecars(files)
	if err != nil {
		return found, err
	}
	var records []*Document
	for _, f := range files {
		switch base := f.base(); {
		case capsulesName.MatchString(base):
			found.Loose = append(found.Loose, f)
		case base == "leaves.json":
			found.Leaves = append(found.Leaves, f)
		case !isSidecar(base):
			d, err := readSigned(f, sidecars)
			if err != nil {
				return found, err
			}
			if d == nil {
				continue
			}
			found.Documents = append(found.Documents, d)
			if d.Role == Record {
				records = append(records, d)
			}
		}
	}
	// A file called capsules.* beside a lone record is that record's, so damage to it is a refusal.
	if len(records) == 1 {
		found.Loose = slices.DeleteFunc(found.Loose, func(f File) bool {
			isBeside := strings.HasPrefix(strings.ToLower(f.base()), "capsules.")
			if isBeside {
				records[0].Capsules = append(records[0].Capsules, f)
			}
			return isBeside
		})
	}
	return found, nil
}

type sidecar struct {
	File
	data []byte
}

func readSidecars(files []File) (sidecars []sidecar, err error) {
	for _, f := range files {
		if isSidecar(f.base()) {
			data, err := ReadDocument(f.Path)
			if err != nil {
				return nil, err
			}
			sidecars = append(sidecars, sidecar{f, data})
		}
	}
	return sidecars, nil
}

// readSigned reads a record or an index with its sidecar, and gives nil for any other file.
func readSigned(f File, sidecars []sidecar) (*Document, error) {
	usualName := strings.TrimSuffix(f.base(), ".json") + ".signed.json"
	i := slices.IndexFunc(sidecars, func(s sidecar) bool { return s.base() == usualName })
	if i < 0 && !documentName.MatchString(f.base()) {
		return nil, nil
	}
	data, err := ReadDocument(f.Path)
	if err != nil {
		return nil, err
	}
	if i < 0 { // a superseded index's sidecar is renamed with it, by no fixed rule
		hash := wire.Sum(data).String()
		i = slices.IndexFunc(sidecars, func(s sidecar) bool { return member(s.data, "payload.artifact.sha256") == hash })
	}
	d := &Document{Signed: wire.Signed{Name: f.Name, Document: data}, IsPublic: f.IsPublic}
	if i >= 0 {
		d.SidecarName, d.Sidecar = sidecars[i].Name, sidecars[i].data
	}
	// Damage to one of the two files does not hide what they are.
	for _, schema := range []string{member(d.Document, "schema"), member(d.Sidecar, "payload.artifact.schema")} {
		if parts := documentSchema.FindStringSubmatch(schema); parts != nil {
			d.Role = map[string]Role{"batch": Record, "index": Index}[parts[1]]
			return d, nil
		}
	}
	return nil, nil
}

// lookUp reads one value from JSON that may be damaged further on.
func lookUp(data []byte, path string) gjson.Result {
	return gjson.GetBytes(bytes.TrimPrefix(data, []byte("\ufeff")), path)
}

func member(data []byte, path string) string { return lookUp(data, path).Str }

// ReadDocument stops one byte past the limit, which is enough to be refused for it.
func ReadDocument(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, wire.MaxDocumentBytes+1))
}
