package hub_test

import (
	"os"
	"path/filepath"
	"testing"

	"almanac/internal/hub"
)

func TestSettingsFollowTheHubsConventions(t *testing.T) {
	home := t.TempDir()
	for path, token := range map[string]string{".cache/huggingface/token": "default\n", "xdg/huggingface/token": "xdg", "hf/token": "home", "elsewhere": "path"} {
		path = filepath.Join(home, path)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(token), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	env := map[string]string{"HF_ENDPOINT": "http://127.0.0.1:1//", "HF_HUB_OFFLINE": "Yes"}
	// Each variable outranks those before it.
	for _, c := range []struct {
		name, value string
		token       hub.Token
	}{
		{"HOME", home, "default"},
		{"XDG_CACHE_HOME", home + "/xdg", "xdg"},
		{"HF_HOME", home + "/hf", "home"},
		{"HF_TOKEN_PATH", home + "/elsewhere", "path"},
		{"HUGGING_FACE_HUB_TOKEN", "legacy", "legacy"},
		{"HF_TOKEN", " current\r\n", "current"},
	} {
		env[c.name] = c.value
		settings, err := hub.LoadSettings(func(name string) string { return env[name] })
		if wanted := (hub.Settings{Endpoint: "http://127.0.0.1:1", Token: c.token, Offline: true}); err != nil || settings != wanted {
			t.Errorf("with %s: found %v and the token %s, wanted %s", c.name, err, string(settings.Token), string(c.token))
		}
	}
}

func TestAddresses(t *testing.T) {
	repo := hub.Repo{Owner: "o", Name: "d"}
	for text, wanted := range map[string]hub.Address{
		"hf://datasets/o/d":                {Repo: repo, Revision: "main"},
		"hf://datasets/o/d/a@b/c.json":     {Repo: repo, Revision: "main", Path: "a@b/c.json"},
		"hf://datasets/o/d@v1%2F2/a":       {Repo: repo, Revision: "v1/2", Path: "a"},
		"hf://datasets/o/d@refs/pr/7/data": {Repo: repo, Revision: "refs/pr/7", Path: "data"},
		"hf://o/model":                     {},
		"hf://datasets/o/d/../e":           {},
		"hf://datasets/o/d--e":             {},
	} {
		if found, err := hub.ParseAddress(text); (err == nil) != (wanted != hub.Address{}) || err == nil && found != wanted {
			t.Errorf("%s: found %+v and %v, wanted %+v", text, found, err, wanted)
		}
	}
}
