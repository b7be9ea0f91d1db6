package hub

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Token is an access token. It prints and marshals as a placeholder.
type Token string

func (Token) String() string { return "[token]" }

// GoString hides the token from %#v.
func (t Token) GoString() string { return t.String() }

// MarshalText hides the token from JSON.
func (t Token) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// Settings say which Hub to use, and as whom.
type Settings struct {
	Endpoint string
	Token    Token // empty for anonymous access
	Offline  bool  // forbids every request
}

// LoadSettings reads the variables and the token file that the Hub's own tools
// read. It learns the environment, the home folder included, from getenv alone.
func LoadSettings(getenv func(string) string) (Settings, error) {
	token, err := findToken(getenv)
	if err != nil {
		return Settings{}, err
	}
	return Settings{
		Endpoint: cmp.Or(strings.TrimRight(strings.TrimSpace(getenv("HF_ENDPOINT")), "/"), "https://huggingface.co"),
		Token:    token,
		Offline:  slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(strings.TrimSpace(getenv("HF_HUB_OFFLINE")))),
	}, nil
}

func findToken(getenv func(string) string) (Token, error) {
	for _, name := range []string{"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"} {
		if token, err := parseToken(getenv(name), name); token != "" || err != nil {
			return token, err
		}
	}
	path := tokenPath(getenv)
	if path == "" {
		return "", nil
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot read the Hub token: %w; mend the file or set HF_TOKEN", err)
	}
	return parseToken(string(text), path)
}

func parseToken(text, source string) (Token, error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%w: %s holds spaces or characters that no token has; put the token there alone, as plain text", ErrBadToken, source)
	}
	return Token(text), nil
}

func tokenPath(getenv func(string) string) string {
	cache := cmp.Or(getenv("XDG_CACHE_HOME"), "~/.cache")
	path := cmp.Or(getenv("HF_TOKEN_PATH"), cmp.Or(getenv("HF_HOME"), cache+"/huggingface")+"/token")
	inHome, ok := strings.CutPrefix(path, "~/")
	if !ok {
		return path
	}
	if home := cmp.Or(getenv("HOME"), getenv("USERPROFILE")); home != "" {
		return filepath.Join(home, inHome)
	}
	return ""
}
