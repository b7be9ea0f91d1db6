package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2"

	"almanac/internal/manifest"
	"almanac/internal/wire"
)

// inbox is a folder of fleeting documents and their capsules files. They are fetched before the
// warehouse is opened, and must not be lost if it proves busy or full, or the job is killed.
type inbox string

// put moves a document's capsules files in, and then notes the document beside them.
func (in inbox) put(d *Document) error {
	if err := os.MkdirAll(string(in), 0o700); err != nil {
		return err
	}
	for i, f := range d.Capsules {
		hash, err := manifest.HashFile(f.Path)
		if err != nil {
			return err
		}
		path := filepath.Join(string(in), hash.String())
		if err := os.Rename(f.Path, path); err != nil {
			return err
		}
		d.Capsules[i].Path = path
	}
	note, err := json.Marshal(d, json.FormatNilSliceAsNull(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(string(in), wire.Sum(note).String()+".json"), note, 0o600)
}

// documents gives what earlier fetches left. The folder may have moved since.
func (in inbox) documents() (documents []*Document, err error) {
	notes := os.DirFS(string(in))
	names, _ := fs.Glob(notes, "*.json") // only a malformed pattern is an error
	for _, name := range names {
		d := new(Document)
		note, failure := fs.ReadFile(notes, name)
		if failure == nil {
			failure = json.Unmarshal(note, d)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", filepath.Join(string(in), name), failure))
			continue
		}
		for i, f := range d.Capsules {
			d.Capsules[i].Path = filepath.Join(string(in), f.base())
		}
		d.Capsules = slices.DeleteFunc(d.Capsules, func(f File) bool {
			_, err := os.Stat(f.Path)
			return err != nil
		})
		documents = append(documents, d)
	}
	return documents, err
}
