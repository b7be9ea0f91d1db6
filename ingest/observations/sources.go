package observations

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/ingest/table"
	"almanac/schema"
)

// StandardInput is the address of a source that cannot be read again, and is not remembered.
const StandardInput = "-"

// Source is a table that is read again and again.
type Source struct {
	// Address is an absolute path or glob, or an hf:// address.
	Address string `json:"address"`
	Layout  Layout `json:"layout"`
	IsShown bool   `json:"is_shown"`
	// Adapter is the name under which its batches are signed. It says nothing of the address.
	Adapter string `json:"-"`
}

// Layout says which columns hold what. An empty field means the usual column, if there is one.
type Layout struct {
	Subject    []string `json:"subject,omitempty"`
	State      []string `json:"state,omitempty"`
	Time       string   `json:"time,omitempty"`
	Kind       string   `json:"kind,omitempty"`
	KindColumn string   `json:"kind_column,omitempty"`
	Keep       []string `json:"keep,omitempty"`
	Timezone   string   `json:"timezone,omitempty"`
	table.Options
}

func (l Layout) String() string {
	text, _ := json.Marshal(l, jsontext.AllowInvalidUTF8(true)) // only plain values
	return string(text)
}

// over gives l, with what it leaves out taken from an earlier layout.
func (l Layout) over(earlier Layout) Layout {
	if l.Kind+l.KindColumn != "" {
		earlier.Kind, earlier.KindColumn = "", ""
	}
	if l.Header > 0 || l.HasNoHeader {
		earlier.Header, earlier.HasNoHeader = 0, false
	}
	_ = json.Unmarshal([]byte(l.String()), &earlier) // it was just written
	return earlier
}

// Absolute gives the address under which a source is remembered.
func Absolute(address string) (string, error) {
	if address == StandardInput || strings.Contains(address, "://") {
		return address, nil
	}
	return filepath.Abs(address)
}

// Sources lists the remembered sources.
func Sources(ctx context.Context, db *schema.DB) (sources []Source, err error) {
	type row struct {
		Adapter, Address, Layout string
		IsShown                  bool
	}
	err = schema.Each(ctx, db, "FROM observed.sources ORDER BY address", nil, func(r row) error {
		sources = append(sources, Source{Address: r.Address, IsShown: r.IsShown, Adapter: r.Adapter})
		return json.Unmarshal([]byte(r.Layout), &sources[len(sources)-1].Layout)
	})
	return sources, err
}

// recall completes a source with what is remembered of it.
func (s Source) recall(ctx context.Context, db *schema.DB) (Source, error) {
	known, err := Sources(ctx, db)
	if i := slices.IndexFunc(known, func(other Source) bool { return other.Address == s.Address }); i >= 0 {
		return Source{s.Address, s.Layout.over(known[i].Layout), s.IsShown || known[i].IsShown, known[i].Adapter}, err
	}
	s.Adapter = "table-" + strings.ToLower(rand.Text()[:10])
	return s, err
}

func (s Source) remember(ctx context.Context, db *schema.DB) error {
	if s.Address == StandardInput {
		return nil
	}
	if err := db.Exec(ctx, "DELETE FROM observed.sources WHERE adapter = ?", s.Adapter); err != nil {
		return err
	}
	return db.Append("observed.sources", []schema.Row{{s.Adapter, s.Address, s.Layout.String(), s.IsShown}})
}

// Forget drops a source. What it said stays.
func Forget(ctx context.Context, db *schema.DB, address string) error {
	known, err := Sources(ctx, db)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(known, func(s Source) bool { return s.Address == address })
	if i < 0 {
		return fmt.Errorf("found no source %s; `almanac observe --list` shows those that are remembered", address)
	}
	return db.Transact(ctx, func() error {
		for _, statement := range []string{
			"DELETE FROM observed.words WHERE file_key IN (SELECT file_key FROM observed.files WHERE adapter = ?)",
			"DELETE FROM observed.files WHERE adapter = ?",
			"DELETE FROM observed.sources WHERE adapter = ?",
		} {
			if err := db.Exec(ctx, statement, known[i].Adapter); err != nil {
				return err
			}
		}
		return db.Log(ctx, "observe", "forgot "+address, nil)
	})
}
