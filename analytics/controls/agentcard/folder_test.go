package agentcard

import (
	"os"
	"path/filepath"
	"testing"
)

func save(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFolderLayouts(t *testing.T) {
	card := signedCard(sign(key, byJKU, bySpec))
	for _, layout := range []struct{ open, card, keys string }{
		{".", "a.example/agent-card.json", "a.example/jwks.json"},
		{".", "a.example/.well-known/agent-card.json", "a.example/.well-known/jwks.json"},
		{".", "cards/17.txt", "saved/A.Example/jwks.json"},
		{"a.example", "a.example/card.json", "a.example/jwks.json"},
	} {
		dir := t.TempDir()
		save(t, dir, map[string]string{layout.card: card, layout.keys: string(keySet.Body), "0a.example/jwks.json": "{}"})
		folder := must(OpenFolder(filepath.Join(dir, layout.open)))
		expect(t, probeTwice(t, Subject{cardURL, "sha256:" + hashOf([]byte(card)), verified}, folder), CanFail, "")
	}
}

func TestFolderNamesAChangedCard(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, map[string]string{"a.example/agent-card.json": served})
	expect(t, probeTwice(t, Subject{cardURL, "aa", verified}, must(OpenFolder(dir))), Scheduled, "not card_sha256")
	if _, err := OpenFolder(filepath.Join(dir, "absent")); err == nil {
		t.Error("opened a folder that does not exist")
	}
}

func TestFolderIsNeverLeft(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, map[string]string{"outside.json": "outside", "cards/a.example/inside.json": "inside"})
	if err := os.Symlink("../../outside.json", filepath.Join(dir, "cards/a.example/link.json")); err != nil {
		t.Fatal(err)
	}
	folder := must(OpenFolder(filepath.Join(dir, "cards")))
	if body, err := folder.Fetch(t.Context(), Request{URL: "https://a.example/inside.json"}); string(body) != "inside" {
		t.Errorf("got %q, %v", body, err)
	}
	for _, url := range []string{
		"https://a.example/../../outside.json", "https://a.example/%2e%2e/%2e%2e/outside.json",
		"https://../outside.json", "https://a.example/link.json", "file://" + dir + "/outside.json",
	} {
		if body, err := folder.Fetch(t.Context(), Request{url, hashOf([]byte("outside"))}); err == nil {
			t.Errorf("%s gave %q", url, body)
		}
	}
}
