package agentcard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Folder is a Source of saved files. A URL only selects among the files found
// when the folder was opened, so it can name nothing outside.
type Folder struct {
	dir    string
	files  []string          // relative to dir, with slashes
	byHash map[string]string // SHA-256 to file
}

// OpenFolder lists and hashes the files under dir. It passes over hidden
// folders, links that lead outside, and files too large to be documents.
func OpenFolder(dir string) (*Folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	f := &Folder{dir: dir, byHash: map[string]string{}}
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") && entry.Name() != ".well-known" {
			return fs.SkipDir
		}
		if info, err := root.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() <= maxDocumentBytes {
			body, err := f.read(name)
			if err != nil {
				return err
			}
			f.files = append(f.files, name)
			f.byHash[hashOf(body)] = name
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return f, nil
}

// Fetch finds a card by its hash, and any document as HOST/PATH, or else as
// HOST/NAME or HOST/.well-known/NAME. HOST may be at any depth, or be the folder.
func (f *Folder) Fetch(_ context.Context, request Request) ([]byte, error) {
	if name, ok := f.byHash[request.SHA256]; ok {
		return f.read(name)
	}
	if u, err := url.Parse(request.URL); err == nil && u.Host != "" {
		whole := path.Clean("/" + u.Path)
		for _, tail := range []string{whole, "/" + path.Base(whole), "/.well-known/" + path.Base(whole)} {
			for _, host := range []string{u.Host, u.Hostname()} {
				if name, ok := f.find("/" + host + tail); ok {
					return f.read(name)
				}
			}
		}
	}
	return nil, errors.New("no such file in the folder")
}

func (f *Folder) find(suffix string) (string, bool) {
	for _, name := range f.files {
		if strings.HasSuffix(strings.ToLower("/"+filepath.Base(f.dir)+"/"+name), strings.ToLower(suffix)) {
			return name, true
		}
	}
	return "", false
}

func (f *Folder) read(name string) ([]byte, error) {
	file, err := os.OpenInRoot(f.dir, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readDocument(file)
}
