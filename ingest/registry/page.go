package registry

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes bounds a file once inflated. The whole registry is far smaller.
const maxFileBytes = 1 << 30

const wantPage = `want a page of the MCP registry, {"servers": [{"server": {"name": ..., "version": ...}}]}`

// page is one response of /v0/servers.
type page struct {
	Servers []struct {
		Server struct {
			Name    string  `json:"name"`
			Version *string `json:"version"`
		} `json:"server"`
		Meta struct {
			Official struct {
				IsLatest bool `json:"isLatest"`
			} `json:"io.modelcontextprotocol.registry/official"`
		} `json:"_meta"`
	} `json:"servers"`
}

// listing is one version of one server, and where it was found.
type listing struct {
	name, version, file string
	isLatest            bool
}

func readFile(path string) (listings []listing, digest string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	hash := sha256.New()
	saved := bufio.NewReader(io.TeeReader(file, hash))
	inflated := &io.LimitedReader{R: saved, N: maxFileBytes + 1}
	if magic, _ := saved.Peek(2); string(magic) == "\x1f\x8b" {
		if inflated.R, err = gzip.NewReader(saved); err != nil {
			return nil, "", err
		}
	}
	listings, err = readPages(transform.NewReader(inflated, unicode.BOMOverride(transform.Nop)), path)
	if inflated.N == 0 {
		err = errors.New("found more than 1 GiB; want the pages in smaller files")
	}
	return listings, hex.EncodeToString(hash.Sum(nil)), err
}

// readPages reads to the end of r, whether pages follow each other directly or one to a line.
func readPages(r io.Reader, file string) ([]listing, error) {
	var listings []listing
	decoder := jsontext.NewDecoder(r)
	for n := 1; ; n++ {
		var p page
		err := json.UnmarshalDecode(decoder, &p)
		switch {
		case errors.Is(err, io.EOF) && n > 1:
			return listings, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("found an empty file; " + wantPage)
		case err != nil:
			return nil, fmt.Errorf("page %d: %w; %s", n, withoutGoTypes(err), wantPage)
		case p.Servers == nil:
			return nil, fmt.Errorf("page %d: found no list of servers; %s", n, wantPage)
		}
		for i, entry := range p.Servers {
			if entry.Server.Name == "" || entry.Server.Version == nil {
				return nil, fmt.Errorf("page %d: entry %d has no server.name or no server.version; %s", n, i+1, wantPage)
			}
			listings = append(listings, listing{entry.Server.Name, *entry.Server.Version, file, entry.Meta.Official.IsLatest})
		}
	}
}

// withoutGoTypes rewords a type mismatch, whose own message spells out the page struct.
func withoutGoTypes(err error) error {
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("found another type of JSON value at %q", cmp.Or(mismatch.JSONPointer, "/"))
	}
	return err
}
