package registry

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"almanac/internal/testkit"

	"golang.org/x/text/encoding/unicode"
)

// pageOf makes a synthetic page from "name version" or "name version latest".
func pageOf(servers ...string) string {
	var entries []string
	for _, server := range servers {
		f := strings.Fields(server)
		entries = append(entries, fmt.Sprintf(
			`{"server":{"name":%q,"version":%q},"_meta":{"io.modelcontextprotocol.registry/official":{"isLatest":%t}}}`, f[0], f[1], len(f) > 2))
	}
	return `{"servers":[` + strings.Join(entries, ",") + `],"metadata":{"nextCursor":"x"}}`
}

func zipped(text string) string { return string(testkit.Gzip([]byte(text))) }

func save(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func readText(t *testing.T, text string) (Snapshot, error) {
	t.Helper()
	return Read(filepath.Join(save(t, map[string]string{"saved": text}), "saved"))
}

var (
	first, second = pageOf("a 1", "b 1", "b 2 latest"), pageOf("a 1", "c 3")
	versions      = map[string]string{"a": "1", "b": "2", "c": "3"}
)

func TestEveryWayOfSavingAFile(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(first + second)
	for name, text := range map[string]string{
		"one page":        pageOf("a 1", "b 2", "c 3"),
		"concatenated":    first + second + pageOf(),
		"JSON Lines":      first + "\r\n\r\n" + second + "\r\n",
		"BOM":             "\uFEFF" + first + second,
		"UTF-16":          utf16,
		"gzip with a BOM": zipped("\uFEFF" + first + second),
		"two gzip files":  zipped(first) + zipped(second),
	} {
		got, err := readText(t, text)
		if err != nil || !maps.Equal(got.Versions, versions) {
			t.Fatalf("%s: got %v, %v", name, got.Versions, err)
		}
		if want := fmt.Sprintf("%x", sha256.Sum256([]byte(text))); len(got.Files) != 1 || got.Files[0].SHA256 != want {
			t.Errorf("%s: got %v, want the hash %s", name, got.Files, want)
		}
	}
}

func TestFolder(t *testing.T) {
	dir := save(t, map[string]string{
		"1.JSON": first, "more/2.json.gz": zipped(second), "README.md": "notes", "._1.json": "\x00", ".git/x.json": "{}",
	})
	got, err := Read(dir)
	if err != nil || !maps.Equal(got.Versions, versions) || len(got.Files) != 2 || got.Files[1].Path != filepath.Join(dir, "more/2.json.gz") {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Read(t.TempDir()); err == nil || !strings.Contains(err.Error(), "found no pages") {
		t.Errorf("empty folder: %v", err)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "saved: found an empty file",
		"<html>":                                "saved: page 1: jsontext: invalid character '<'",
		"[]":                                    `page 1: found another type of JSON value at "/"`,
		`{"servers":{}}`:                        `another type of JSON value at "/servers"`,
		first + `{"status":429}`:                "page 2: found no list of servers",
		first + second[:30]:                     "page 2: jsontext: unexpected EOF",
		zipped(first)[:len(zipped(first))-4]:    "unexpected EOF",
		`{"servers":[{"server":{"name":"a"}}]}`: "entry 1 has no server.name or no server.version",
		pageOf("a 1", "a 2"):                    `server "a" has version "1" in`,
		pageOf("a 1 latest", "a 2 latest"):      "isLatest does not settle it",
	} {
		if _, err := readText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestCompare(t *testing.T) {
	older := Snapshot{Versions: versions}
	got, err := Compare(older, Snapshot{Versions: map[string]string{"a": "1", "b": "v2", "d": "1"}})
	if err != nil || got.InBoth != 2 || got.Stayed != 1 {
		t.Errorf("got %+v, %v; want 1 of 2", got, err)
	}
	if _, err := Compare(older, Snapshot{Versions: map[string]string{"d": "1"}}); err == nil || !strings.Contains(err.Error(), "no server in common") {
		t.Errorf("got %v", err)
	}
}
