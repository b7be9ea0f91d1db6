package text

import (
	"bytes"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read reads text as an editor saved it: UTF-8, or whatever its byte order mark says, with any line ends.
func Read(r io.Reader) (string, error) {
	data, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// ReadFile is Read for a file.
func ReadFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return Read(file)
}

// CleanWriter passes data on to a terminal with its escape characters spelled out.
type CleanWriter struct{ To io.Writer }

func (w CleanWriter) Write(data []byte) (int, error) {
	clean := bytes.Clone(data)
	for _, control := range []string{"\x1b", "\r", "\a", "\b", "\u009b", "\u009d"} {
		clean = bytes.ReplaceAll(clean, []byte(control), []byte(Clean(control)))
	}
	_, err := w.To.Write(clean)
	return len(data), err
}
