package hub

import (
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Main is the branch that is read by default, and the only one written.
const Main = "main"

const addressPrefix = "hf://datasets/"

// Repo names a dataset repository.
type Repo struct{ Owner, Name string }

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// Address names a repository at a revision, or a file or folder in it.
type Address struct {
	Repo     Repo
	Revision string // a branch, tag or commit; never empty
	Path     string // empty for the whole repository
}

// String returns the text that ParseAddress reads back as a.
func (a Address) String() string {
	text := addressPrefix + a.Repo.String()
	if a.Revision != Main {
		text += "@" + url.PathEscape(a.Revision)
	}
	if a.Path != "" {
		text += "/" + a.Path
	}
	return text
}

var (
	// The revision ends at the next slash, except in the two kinds of reference that hold slashes.
	addressPattern = regexp.MustCompile(`(?s)^` + addressPrefix + `([^/@]*)/([^/@]*)(@(?:refs/pr/\d+|refs/convert/[\w.-]+|[^/]*))?(?:/(.*))?$`)
	namePattern    = regexp.MustCompile(`^\w([\w.-]{0,94}\w)?$`)
)

// ParseAddress reads hf://datasets/OWNER/NAME[@REV][/PATH].
func ParseAddress(text string) (Address, error) {
	address, err := parseAddress(text)
	if err != nil {
		return Address{}, fmt.Errorf("%q is not a Hub dataset address: %w", text, err)
	}
	return address, nil
}

func parseAddress(text string) (Address, error) {
	parts := addressPattern.FindStringSubmatch(text)
	if parts == nil {
		return Address{}, fmt.Errorf("write %sOWNER/NAME[@REV][/PATH]", addressPrefix)
	}
	address := Address{Repo: Repo{parts[1], parts[2]}, Revision: Main, Path: strings.TrimRight(parts[4], "/")}
	if escaped, ok := strings.CutPrefix(parts[3], "@"); ok {
		revision, err := url.PathUnescape(escaped)
		if err != nil || checkPath(revision) != nil {
			return Address{}, fmt.Errorf("found %q after @, wanted a branch, tag or commit", escaped)
		}
		address.Revision = revision
	}
	if address.Path != "" {
		if err := checkPath(address.Path); err != nil {
			return Address{}, err
		}
	}
	return address, address.Repo.check()
}

// ParseRepo reads OWNER/NAME, or an address that names no more than that.
func ParseRepo(text string) (Repo, error) {
	parts := addressPattern.FindStringSubmatch(addressPrefix + strings.TrimPrefix(text, addressPrefix))
	if parts == nil || (parts[3] != "" && parts[3] != "@"+Main) || parts[4] != "" {
		return Repo{}, fmt.Errorf("%q is not a Hub dataset: write OWNER/NAME, with no revision or path", text)
	}
	repo := Repo{parts[1], parts[2]}
	if err := repo.check(); err != nil {
		return Repo{}, fmt.Errorf("%q is not a Hub dataset: %w", text, err)
	}
	return repo, nil
}

func (r Repo) check() error {
	for _, name := range []string{r.Owner, r.Name} {
		if !namePattern.MatchString(name) || strings.Contains(name, "--") || strings.Contains(name, "..") || strings.HasSuffix(name, ".git") {
			return fmt.Errorf(`found the name %q, wanted 1 to 96 letters, digits and "-_.", with no "--" or "..", no "-" or "." at an end, and no final ".git"`, name)
		}
	}
	return nil
}

// checkPath accepts a path that the Hub allows and that stays inside any folder it is joined to.
func checkPath(path string) error {
	reserved := func(segment string) bool { return strings.EqualFold(segment, ".git") || segment == ".cache" }
	unsafe := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	if path == "." || !fs.ValidPath(path) || !filepath.IsLocal(path) ||
		strings.ContainsFunc(path, unsafe) || slices.ContainsFunc(strings.Split(path, "/"), reserved) {
		return fmt.Errorf(`found the path %q, wanted a relative one with no empty, ".", "..", ".git" or ".cache" part, backslash or control character`, path)
	}
	return nil
}

func escapePath(path string) string {
	return strings.ReplaceAll(url.PathEscape(path), "%2F", "/")
}
