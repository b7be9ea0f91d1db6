package manifest

import (
	"path"
	"strings"
	"time"
)

// Definition is a stored definition. Its text is a file in the archive.
type Definition struct {
	Name        string    `json:"name"`
	Role        string    `json:"role"`
	Fingerprint string    `json:"fingerprint"`
	IsBuiltIn   bool      `json:"is_built_in"`
	AddedAt     time.Time `json:"added_at"`
}

// Path is where the archive holds the definition's text.
func (d Definition) Path() string {
	return "archive/definitions/" + strings.Replace(d.Name, "/", "_v", 1) + ".sql"
}

// OriginalPath is where the archive holds the text of one of OriginalDefinitions, which are the definitions as format 1 had them.
func (d Definition) OriginalPath() string {
	return path.Join(path.Dir(d.Path()), "original", path.Base(d.Path()))
}

// DefinitionSet names the definitions that some runs used.
type DefinitionSet struct {
	Fingerprint string   `json:"fingerprint"`
	Names       []string `json:"names"`
}
