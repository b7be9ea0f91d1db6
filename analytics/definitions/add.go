package definitions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"almanac/schema"
	"almanac/sql"
)

// MaxBytes bounds a definition's text.
const MaxBytes = 64 << 10

// Added says what Add did.
type Added struct {
	Name        string   `json:"name"`
	Role        sql.Role `json:"role"`
	Fingerprint string   `json:"fingerprint"`
	// IsNew is false if the warehouse held this text already.
	IsNew bool `json:"is_new"`
	// Replaces is the version that runs used until now.
	Replaces string `json:"replaces,omitzero"`
}

// RefusedError is a definition that was not stored, and why.
type RefusedError struct {
	Name  string
	Cause error
}

func (e *RefusedError) Error() string { return fmt.Sprintf("%s was refused: %v", e.Name, e.Cause) }
func (e *RefusedError) Unwrap() error { return e.Cause }

// IsFinding marks it as a fault in the input.
func (e *RefusedError) IsFinding() {}

// NameOfFile gives the name that a file stands for. One with no version is version 1.
func NameOfFile(path string) (string, error) {
	file := filepath.Base(path)
	name, err := sql.NameOf(file)
	if first, firstErr := sql.NameOf(strings.TrimSuffix(file, ".sql") + "_v1.sql"); err != nil && firstErr == nil {
		return first, nil
	}
	return name, err
}

// Add checks a predictor or a list of kinds, which may be a stranger's, and
// stores it for the runs to come. The name is family/version. Logic that the
// warehouse holds under that name changes nothing, whatever its role. Add makes
// its own transaction, so call it outside one.
func Add(ctx context.Context, db *schema.DB, name, text string) (Added, error) {
	catalog, err := db.Definitions(ctx)
	if err != nil {
		return Added{}, err
	}
	if stored, held := catalog.Find(name); held && sql.Logic(stored.Text) == sql.Logic(text) {
		return Added{Name: name, Role: stored.Role, Fingerprint: stored.Fingerprint}, nil
	}
	d, err := admit(ctx, db, catalog, sql.Definition{Name: name, Role: roleOf(name, text), Text: text})
	if err != nil {
		return Added{}, db.Logged(ctx, "definition", "", cmp.Or(ctx.Err(), error(&RefusedError{name, err})))
	}
	added := Added{Name: name, Role: d.Role, Fingerprint: d.Fingerprint, IsNew: true, Replaces: catalog.Latest(d.Family()).Name}
	return added, db.Transact(ctx, func() error {
		if err := db.StoreDefinitions(ctx, sql.Catalog{d}, false); err != nil {
			return err
		}
		return db.Log(ctx, "definition", "added "+name+", "+d.Fingerprint, nil)
	})
}

func roleOf(name, text string) sql.Role {
	if strings.HasPrefix(name, sql.ScheduleFamily+"/") {
		return sql.Publication
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(sql.Keywords(strings.ReplaceAll(text, `"`, "")), func(word string) bool { return slices.Contains(words, word) })
	}
	if has("kind", "period_days", "window_days") && !has("prediction_inputs", "probability") {
		return sql.Kinds
	}
	return sql.Predictor
}

// admit gives d with its fingerprint, if it passes every check.
func admit(ctx context.Context, db *schema.DB, catalog sql.Catalog, d sql.Definition) (sql.Definition, error) {
	if err := cmp.Or(checkName(catalog, d), checkText(d.Text)); err != nil {
		return d, err
	}
	if _, err := db.OneQuery(ctx, d.Text); err != nil {
		return d, err
	}
	linked, err := sql.Link(append(slices.Clone(catalog), d))
	if err != nil {
		return d, err
	}
	d, _ = linked.Find(d.Name)
	for _, name := range d.Needs {
		if needed, _ := linked.Find(name); needed.Role != sql.Macro {
			return d, fmt.Errorf("found the %s %s, wanted only versioned scalar macros, such as shrink_v1", needed.Role, needed.Identifier())
		}
	}
	if d.Role == sql.Publication {
		return d, checkSchedule(catalog, d.Text)
	}
	return d, try(ctx, db, linked, d)
}

// reserved are the series that reactions carry, and the control whose name could be a family's.
var reserved = []string{"published", "integrity"}

func checkName(catalog sql.Catalog, d sql.Definition) error {
	if parsed, _ := sql.NameOf(d.File()); parsed == "" || parsed != d.Name {
		return errors.New("wanted a lower-case name and a version, such as my-predictor/1")
	}
	if slices.Contains(reserved, d.Family()) {
		return fmt.Errorf("the name %s is reserved; choose another", d.Family())
	}
	inSQL := strings.NewReplacer("-", "_").Replace
	for _, other := range catalog {
		switch {
		case inSQL(other.Family()) != inSQL(d.Family()):
		case other.Role != d.Role:
			return fmt.Errorf("the name belongs to the %s %s; choose another", other.Role, other.Name)
		case other.Family() != d.Family():
			return fmt.Errorf("%s and %s are one name in SQL; write %[2]s for a new version of it, or choose another", d.Family(), other.Family())
		}
	}
	highest := catalog.Latest(d.Family())
	if _, held := catalog.Find(d.Name); held {
		return fmt.Errorf("the warehouse holds another text under that name, and a stored version never changes; raise the version above %s", highest.Name)
	}
	if highest.Name != "" && sql.CompareVersions(d, highest) <= 0 {
		return fmt.Errorf("runs use the highest version of a family; raise the version above %s", highest.Name)
	}
	return nil
}

func checkText(text string) error {
	if len(text) > MaxBytes {
		return fmt.Errorf("found more than %d KiB of text, which is the limit", MaxBytes>>10)
	}
	if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\ufffd") {
		return errors.New("found bytes that are not text; save the file as UTF-8")
	}
	return nil
}
