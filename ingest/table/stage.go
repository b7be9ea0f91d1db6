package table

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headSize is how much of a text is searched for its header.
const headSize = 1 << 20

func begins(r *bufio.Reader, magic string) bool {
	head, _ := r.Peek(len(magic)) // an error comes again with the next read
	return string(head) == magic
}

// stage finds the file's columns, makes the copy that the engine reads, and gives the relation that reads it.
func (t *Table) stage(ctx context.Context, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", cmp.Or(errors.Unwrap(err), err)
	}
	defer file.Close()
	source := bufio.NewReaderSize(file, headSize)
	if begins(source, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(source)
		if err != nil {
			return "", err
		}
		source = bufio.NewReaderSize(unzipped, headSize)
	}
	switch {
	case begins(source, "PAR1"):
		return t.stageParquet(ctx, source)
	case begins(source, "ARROW1"), begins(source, "\xff\xff\xff\xff"):
		return t.stageArrow(ctx, source)
	case begins(source, "PK\x03\x04"):
		return t.stageText(func(to *textCopy) error { return t.copySheet(source, to) })
	case begins(source, "\xd0\xcf\x11\xe0"):
		return "", errors.New("found a workbook that is locked or of the old .xls kind: save it as .xlsx without a password, or as CSV")
	}
	source = bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), headSize)
	head, err := source.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	if bytes.HasPrefix(bytes.TrimLeft(head, "[ \t\r\n"), []byte("{")) {
		return t.stageText(func(to *textCopy) error { return t.copyJSON(ctx, source, to) })
	}
	if bytes.IndexByte(head[:min(len(head), 16)], 0) >= 0 {
		return "", errNotText
	}
	if end := bytes.LastIndexAny(head, "\r\n"); len(head) == headSize {
		if end < 0 {
			return "", errors.New("found a first line of over 1 MiB, wanted a header")
		}
		head = head[:end]
	}
	delimiter, header := t.options.findDelimiter(head)
	t.Reading.File, t.isSemicolons = t.Name, delimiter == ";"
	return t.stageText(func(to *textCopy) error { return t.copyBody(split(source, delimiter), header, to) })
}

func (t *Table) stageText(fill func(*textCopy) error) (string, error) {
	to, err := newTextCopy(filepath.Join(t.folder, "cells"))
	if err != nil {
		return "", err
	}
	if err := errors.Join(fill(to), to.close()); err != nil {
		return "", err
	}
	return to.reader(t.Columns), nil
}

// save writes the file's own bytes, unzipped, where the engine can seek in them.
func (t *Table) save(source io.Reader) (path string, err error) {
	target, err := os.Create(t.savedPath())
	if err != nil {
		return "", err
	}
	_, err = io.Copy(target, source)
	return target.Name(), errors.Join(err, target.Close())
}

func (t *Table) savedPath() string { return filepath.Join(t.folder, "file") }
