package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"almanac/internal/hub"
)

// Source is the files that an argument names, on disk.
type Source struct {
	// Name is the argument.
	Name string
	// Commit is the Hub's commit, and empty for local files.
	Commit string
	Files  []File
}

// File is a file on disk, with what messages call it.
type File struct {
	Name, Path string
	// Time is when it was written: its modification time, or that of the Hub's commit.
	Time time.Time
}

// WithSource finds a file, a folder or a glob, local or at hf://, or standard input for -, and holds any downloads while work takes.
func WithSource[T any](ctx context.Context, name string, connect func() (*hub.Client, error), work func(Source) (T, error)) (result T, err error) {
	source := Source{Name: name}
	if strings.Contains(name, "://") || name == "-" {
		folder, err := os.MkdirTemp("", "almanac-download-")
		if err != nil {
			return result, err
		}
		defer os.RemoveAll(folder)
		if name == "-" {
			err = source.spool(os.Stdin, folder)
		} else {
			err = source.download(ctx, connect, folder)
		}
		if err != nil {
			return result, err
		}
	} else if err := source.search(); err != nil {
		return result, err
	}
	if len(source.Files) == 0 {
		return result, fmt.Errorf("found no table at %s, wanted CSV, TSV, .xlsx, JSON Lines, Parquet or Arrow", name)
	}
	return work(source)
}

// Only gives the file of a source that must have one.
func (s Source) Only() (File, error) {
	if len(s.Files) > 1 {
		return File{}, fmt.Errorf("found %d files at %s, wanted one", len(s.Files), s.Name)
	}
	return s.Files[0], nil
}

// tableFile also matches the ~$NAME.xlsx that Excel keeps beside an open workbook, which is no table.
var tableFile = regexp.MustCompile(`(?i)\.(csv|tsv|jsonl|ndjson|xlsx|parquet|arrows?|feather)(\.gz)?$`)

// splitGlob gives where to search, and which paths found there are meant: a glob's
// matches, or else the one file, or the tables under a folder. ** crosses folders.
func splitGlob(pattern string) (root string, matches func(path string) bool) {
	wild := strings.IndexAny(pattern, "*?")
	if wild < 0 {
		return pattern, func(path string) bool {
			return path == pattern || tableFile.MatchString(path) && !strings.Contains("/"+path, "/~$")
		}
	}
	expression := strings.NewReplacer(`\*\*/`, "(.*/)?", `\*\*`, ".*", `\*`, "[^/]*", `\?`, "[^/]").Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")))
	return pattern[:strings.LastIndex(pattern[:wild], "/")+1], regexp.MustCompile("^" + expression + "$").MatchString
}

func (s *Source) search() error {
	if info, err := os.Stat(s.Name); err == nil && !info.IsDir() {
		s.Files = []File{{Name: s.Name, Path: s.Name, Time: info.ModTime()}}
		return nil
	}
	root, matches := splitGlob(filepath.Clean(s.Name))
	if _, err := os.Stat(filepath.Clean(root)); err != nil {
		return fmt.Errorf("%s does not exist", root)
	}
	return filepath.WalkDir(filepath.Clean(root)+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !matches(path) {
			return err
		}
		info, err := os.Stat(path)
		if err == nil {
			s.Files = append(s.Files, File{Name: path, Path: path, Time: info.ModTime()})
		}
		return err
	})
}

func (s *Source) spool(input io.Reader, folder string) error {
	file, err := os.Create(filepath.Join(folder, "input"))
	if err != nil {
		return err
	}
	s.Files = []File{{Name: "standard input", Path: file.Name(), Time: time.Now()}}
	_, err = io.Copy(file, input)
	return errors.Join(err, file.Close())
}

func (s *Source) download(ctx context.Context, connect func() (*hub.Client, error), folder string) error {
	address, err := hub.ParseAddress(s.Name)
	if err != nil {
		return err
	}
	client, err := connect()
	if err != nil {
		return err
	}
	revision, err := client.Revision(ctx, address.Repo, address.Revision)
	if err != nil {
		return err
	}
	s.Commit = revision.Commit
	root, matches := splitGlob(address.Path)
	entries, err := client.Tree(ctx, address.Repo, s.Commit, strings.TrimSuffix(root, "/"))
	if err != nil {
		return err
	}
	for i, entry := range entries {
		if !matches(entry.Path) {
			continue
		}
		file := File{Name: entry.Path, Path: filepath.Join(folder, fmt.Sprint(i)), Time: revision.Time}
		if err := client.Download(ctx, address.Repo, s.Commit, entry, file.Path, nil); err != nil {
			return err
		}
		s.Files = append(s.Files, file)
	}
	return nil
}
