package manifest

import (
	"bytes"
	"crypto/sha256"
	"fmt"

	"almanac/internal/text"
	"almanac/internal/wire"
)

// A sealed file is a JSON object whose second line holds the SHA-256 of all its
// other lines, so that `sed 2d FILE | sha256sum` checks it.
const (
	sealKey  = `"self_sha256"`
	sealLine = "  " + sealKey + ": \"%s\",\n"
)

// Seal writes a struct as a sealed file.
func Seal[T any](value T) ([]byte, error) { return seal(value, 0) }

// seal makes room for about size bytes, and puts the hash in its place afterwards: a manifest can be too long to copy for nothing.
func seal[T any](value T, size int) ([]byte, error) {
	room := len(fmt.Sprintf(sealLine, wire.Hash{}))
	buffer := bytes.NewBuffer(make([]byte, room, room+size))
	if err := text.JSON(buffer, value); err != nil {
		return nil, err
	}
	sealed := buffer.Bytes()
	first, _, _ := bytes.Cut(sealed[room:], []byte("\n"))
	copy(sealed, fmt.Sprintf("%s\n"+sealLine, first, wire.Sum(sealed[room:])))
	return sealed, nil
}

// CheckSeal requires that no byte of a sealed file has changed.
func CheckSeal(name string, data []byte) error {
	if lines := bytes.SplitAfterN(data, []byte("\n"), 3); len(lines) == 3 {
		hash := sha256.New()
		hash.Write(lines[0])
		hash.Write(lines[2])
		if string(lines[1]) == fmt.Sprintf(sealLine, wire.Hash(hash.Sum(nil))) {
			return nil
		}
	}
	return &wire.Fault{File: name, Cause: "it is damaged or was edited: its second line is not the hash of the others"}
}
