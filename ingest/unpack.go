package ingest

import (
	"archive/tar"
	"archive/zip"
	"cmp"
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

func roomFor(size int64) int64 { return maxExpansion*size + 4*wire.MaxDocumentBytes }

var archiveName = regexp.MustCompile(`(?i)\.(zip|tar\.gz|tgz|tar)$`)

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
	u := unpacker{dir: dir, room: roomFor(info.Size())}
	switch strings.ToLower(filepath.Ext(archive)) {
	case ".zip":
		err = u.zip(source, info.Size())
	case ".tar":
		err = u.tar(source)
	default:
		var unzipped *gzip.Reader
		if unzipped, err = gzip.NewReader(source); err == nil {
			err = u.tar(unzipped)
		}
	}
	if err != nil {
		return fmt.Errorf("unpacking %s: %w", archive, err)
	}
	return nil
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
		if err := cmp.Or(u.write(strings.ReplaceAll(entry.Name, `\`, "/"), content), content.Close()); err != nil {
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
	return cmp.Or(err, out.Close())
}
