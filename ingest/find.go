package ingest

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"almanac/internal/wire"
)

const lookedFor = "record.json with record.signed.json and capsules.jsonl.gz beside it, and index files with their .signed.json"

// file is a file on disk under the name by which the user knows it.
type file struct {
	name, path string
	isPublic   bool
}

func (f file) base() string { return filepath.Base(f.path) }

type role string

const (
	indexRole  role = "index"
	recordRole role = "record"
)

// document is a record or an index that has not been verified yet.
type document struct {
	wire.Signed
	role     role
	isPublic bool
	// capsules are the capsules files beside a record.
	capsules []file
}

// finds is what sources hold.
type finds struct {
	documents []*document
	// loose files may hold capsules, but stand beside no record of their own.
	loose []file
	// leaves list the ids of batches, which helps to find them in loose files.
	leaves []file
	// settled counts what a remote source listed and the warehouse has already.
	settled int
}

func (f *finds) add(more finds) {
	f.documents = append(f.documents, more.documents...)
	f.loose = append(f.loose, more.loose...)
	f.leaves = append(f.leaves, more.leaves...)
	f.settled += more.settled
}

var (
	capsulesName = regexp.MustCompile(`(?i)\.(jsonl|ndjson|parquet)(\.gz)?$|^capsules\.(json|gz|json\.gz)$`)
	documentName = regexp.MustCompile(`(?i)(record|index).*\.json$`)
	// The unpublished 0.1 formats are recognised, so that they can be refused by name.
	documentSchema = regexp.MustCompile(`^csoai\.(?:measurement-capsule|venturi-capsule|venturi)-(batch|index)/`)
)

func isSidecar(name string) bool {
	return strings.Contains(name, ".signed.") && strings.HasSuffix(name, ".json")
}

// isWanted reports whether a file of that name could be part of a publication.
func isWanted(name string) bool {
	return !strings.HasPrefix(name, "._") && (strings.HasSuffix(name, ".json") || capsulesName.MatchString(name))
}

// findIn searches a folder, which the user knows as name.
func findIn(root, name string, isPublic bool) (finds, error) {
	var found finds
	var walk func(dir string, parents []fs.FileInfo) error
	walk = func(dir string, parents []fs.FileInfo) error {
		entries, err := os.ReadDir(filepath.Join(root, dir))
		if err != nil {
			return err
		}
		var files []file
		for _, entry := range entries {
			relative := filepath.Join(dir, entry.Name())
			f := file{name: strings.TrimSuffix(name, "/") + "/" + relative, path: filepath.Join(root, relative), isPublic: isPublic}
			if entry.Type().IsRegular() {
				files = append(files, f)
				continue
			}
			// Links are followed, as the Hub's cache is made of them, but not in circles.
			info, err := os.Stat(f.path)
			switch {
			case err != nil || entry.Name() == ".git":
			case info.Mode().IsRegular():
				files = append(files, f)
			case info.IsDir() && !slices.ContainsFunc(parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }):
				if err := walk(relative, append(parents, info)); err != nil {
					return err
				}
			}
		}
		more, err := findAmong(files)
		found.add(more)
		return err
	}
	top, err := os.Stat(root)
	if err != nil {
		return found, err
	}
	return found, walk("", []fs.FileInfo{top})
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

// findAround takes one file, with its family.
func findAround(path string, isPublic bool) (finds, error) {
	dir, base := filepath.Split(path)
	var files []file
	for _, name := range familyOf(base) {
		if info, err := os.Stat(dir + name); err == nil && info.Mode().IsRegular() {
			files = append(files, file{name: dir + name, path: dir + name, isPublic: isPublic})
		}
	}
	found, err := findAmong(files)
	if len(found.documents)+len(found.loose) == 0 {
		found.loose = []file{{name: path, path: path, isPublic: isPublic}} // it may be a single capsule
	}
	return found, err
}

// findAmong sorts out the files of one folder.
func findAmong(files []file) (found finds, err error) {
	files = slices.DeleteFunc(files, func(f file) bool { return !isWanted(f.base()) })
	sidecars, err := readSidecars(files)
	if err != nil {
		return found, err
	}
	var records []*document
	for _, f := range files {
		switch base := f.base(); {
		case capsulesName.MatchString(base):
			found.loose = append(found.loose, f)
		case base == "leaves.json":
			found.leaves = append(found.leaves, f)
		case !isSidecar(base):
			d, err := readSigned(f, sidecars)
			if err != nil {
				return found, err
			}
			if d == nil {
				continue
			}
			found.documents = append(found.documents, d)
			if d.role == recordRole {
				records = append(records, d)
			}
		}
	}
	// A file called capsules.* beside a lone record is that record's, so damage to it is a refusal.
	if len(records) == 1 {
		found.loose = slices.DeleteFunc(found.loose, func(f file) bool {
			isBeside := strings.HasPrefix(strings.ToLower(f.base()), "capsules.")
			if isBeside {
				records[0].capsules = append(records[0].capsules, f)
			}
			return isBeside
		})
	}
	return found, nil
}

type sidecar struct {
	file
	data []byte
}

func readSidecars(files []file) (sidecars []sidecar, err error) {
	for _, f := range files {
		if isSidecar(f.base()) {
			data, err := readDocument(f.path)
			if err != nil {
				return nil, err
			}
			sidecars = append(sidecars, sidecar{f, data})
		}
	}
	return sidecars, nil
}

// readSigned reads a record or an index with its sidecar, and gives nil for any other file.
func readSigned(f file, sidecars []sidecar) (*document, error) {
	usualName := strings.TrimSuffix(f.base(), ".json") + ".signed.json"
	i := slices.IndexFunc(sidecars, func(s sidecar) bool { return s.base() == usualName })
	if i < 0 && !documentName.MatchString(f.base()) {
		return nil, nil
	}
	data, err := readDocument(f.path)
	if err != nil {
		return nil, err
	}
	if i < 0 { // a superseded index's sidecar is renamed with it, by no fixed rule
		hash := wire.Sum(data).String()
		i = slices.IndexFunc(sidecars, func(s sidecar) bool { return member(s.data, "payload.artifact.sha256") == hash })
	}
	d := &document{Signed: wire.Signed{Name: f.name, Document: data}, isPublic: f.isPublic}
	if i >= 0 {
		d.SidecarName, d.Sidecar = sidecars[i].name, sidecars[i].data
	}
	// Damage to one of the two files does not hide what they are.
	for _, schema := range []string{member(d.Document, "schema"), member(d.Sidecar, "payload.artifact.schema")} {
		if parts := documentSchema.FindStringSubmatch(schema); parts != nil {
			d.role = map[string]role{"batch": recordRole, "index": indexRole}[parts[1]]
			return d, nil
		}
	}
	return nil, nil
}

// member reads one string from JSON that may be damaged further on.
func member(data []byte, path string) string {
	return gjson.GetBytes(bytes.TrimPrefix(data, []byte("\ufeff")), path).Str
}

// readDocument stops one byte past the limit, which is enough to be refused for it.
func readDocument(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, wire.MaxDocumentBytes+1))
}
