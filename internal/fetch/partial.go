package fetch

import (
	"io"
	"os"
	"path/filepath"
)

// partial is the start of a download, on disk.
type partial struct {
	file     *os.File
	size     int64
	progress func(int64)
}

func openPartial(path string, progress func(int64)) (*partial, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	held, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		file.Close()
		return nil, err
	}
	part := &partial{file: file, progress: progress}
	part.grow(held)
	return part, nil
}

func (p *partial) grow(bytes int64) {
	p.size += bytes
	if p.progress != nil && bytes != 0 {
		p.progress(bytes)
	}
}

func (p *partial) Write(data []byte) (int, error) {
	n, err := p.file.WriteAt(data, p.size)
	p.grow(int64(n))
	return n, err
}

func (p *partial) discard() error {
	p.grow(-p.size)
	return p.file.Truncate(0)
}

// keepAs gives the file its real name. The folder is not synced: after a power
// cut the name may be lost, and then the file is fetched again.
func (p *partial) keepAs(path string) error {
	if err := p.file.Sync(); err != nil {
		return err
	}
	if err := p.file.Close(); err != nil {
		return err
	}
	return os.Rename(p.file.Name(), path)
}

// close leaves the file for a later call, unless there is nothing in it to resume.
func (p *partial) close() {
	p.file.Close()
	if p.size == 0 {
		os.Remove(p.file.Name())
	}
}
