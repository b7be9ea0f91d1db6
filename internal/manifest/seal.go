package manifest

import (
	"bytes"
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
func Seal[T any](value T) ([]byte, error) {
	var document bytes.Buffer
	if err := text.JSON(&document, value); err != nil {
		return nil, err
	}
	first, rest, _ := bytes.Cut(document.Bytes(), []byte("\n"))
	return append(fmt.Appendf(nil, "%s\n"+sealLine, first, wire.Sum(document.Bytes())), rest...), nil
}

// CheckSeal requires that no byte of a sealed file has changed.
func CheckSeal(name string, data []byte) error {
	if lines := bytes.SplitAfterN(data, []byte("\n"), 3); len(lines) == 3 {
		hash := wire.Sum(bytes.Join([][]byte{lines[0], lines[2]}, nil))
		if string(lines[1]) == fmt.Sprintf(sealLine, hash) {
			return nil
		}
	}
	return &wire.Fault{File: name, Cause: "it is damaged or was edited: its second line is not the hash of the others"}
}
