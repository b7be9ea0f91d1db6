package source

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"

	"almanac/internal/wire"
)

// maxExpansion bounds what an archive may unpack to. Capsules as plain text shrink about 15-fold.
const maxExpansion = 200

// RoomFor is the most that a file of that size may inflate to, if no record says.
func RoomFor(size int64) int64 { return maxExpansion*size + 4*wire.MaxDocumentBytes }

var archiveName = regexp.MustCompile(`(?i)\.(zip|tar\.gz|tgz|tar)$`)

func findInArchive(archive File, scratch string) (Found, error) {
	dir, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return Found{}, err
	}
	if err := unpack(archive.Path, dir); err != nil {
		return Found{}, fmt.Errorf("unpacking %s: %w", archive.Name, err)
	}
	return findIn(File{Name: archive.Name, Path: dir, IsPublic: archive.IsPublic})
}

// unpack writes the files of an archive that could be part of a publication into dir.
func unpack(archive, dir string) error {
	source, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	u := unpacker{dir: dir, room: RoomFor(info.Size())}
	switch strings.ToLower(filepath.Ext(archive)) {
	case ".zip":
		return u.zip(source, info.Size())
	case ".tar":
		return u.tar(source)
	}
	unzipped, err := gzip.NewReader(source)
	if err != nil {
		return err
	}
	return u.tar(unzipped)
}

type unpacker struct {
	dir  string
	room int64
}

func (u *unpacker) zip(source io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(source, size)
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		if !entry.Mode().IsRegular() {
			continue
		}
		content, err := entry.Open()
		if err != nil {
			return err
		}
		// Windows tools write backslashes.
		if err := errors.Join(u.write(strings.ReplaceAll(entry.Name, `\`, "/"), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) tar(source io.Reader) error {
	archive := tar.NewReader(source)
	for {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && entry.Typeflag == tar.TypeReg {
			err = u.write(entry.Name, archive)
		}
		if err != nil {
			return err
		}
	}
}

func (u *unpacker) write(name string, content io.Reader) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("found the path %q, wanted one that stays inside the archive", name)
	}
	if !isWanted(path.Base(name)) {
		return nil
	}
	target := filepath.Join(u.dir, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	out, err := os.Create(target)
	if err != nil {
		return err
	}
	written, err := io.Copy(out, io.LimitReader(content, u.room+1))
	if u.room -= written; u.room < 0 {
		err = fmt.Errorf("it inflates past the limit of %d times its size, at %s", maxExpansion, name)
	}
	return errors.Join(err, out.Close())
}
