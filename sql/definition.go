// Package sql is the method: versioned definitions, the public views over what
// they froze, and the audits. It embeds the files and fingerprints them; it
// runs nothing.
package sql

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Role is what a definition is for.
type Role string

// A Macro file is its own CREATE MACRO statement. The others are queries. A Rule
// makes the table of its family's name, which other rules read by that name.
const (
	Macro       Role = "macro"
	Rule        Role = "rule"
	Predictor   Role = "predictor"
	Kinds       Role = "kinds"
	Publication Role = "publication"
)

// Definition is one version of one piece of the method.
type Definition struct {
	// Name is family/version, such as subject-hier/0.3.
	Name string `json:"name"`
	Role Role   `json:"role"`
	Text string `json:"text,omitzero"`
	// Fingerprint is the SHA-256 of the Logic of SQL, and the fingerprints of Needs.
	Fingerprint string `json:"fingerprint"`
	// Needs names the definitions that the text mentions, in order.
	Needs []string `json:"needs"`
	// SQL is Text with a version on each macro that it calls, and Reads lists the tables that it names.
	SQL   string   `json:"-"`
	Reads []string `json:"-"`
}

var fileName = regexp.MustCompile(`^([a-z][a-z0-9_-]{0,62}?)[_.@-]v?(\d{1,6}(?:\.\d{1,6}){0,2})\.sql$`)

// NameOf turns a file name such as subject-hier_v0.3.sql into a definition's name.
func NameOf(file string) (string, error) {
	parts := fileName.FindStringSubmatch(file)
	if parts == nil {
		return "", fmt.Errorf("found the file name %q, wanted a lower-case name and a version, such as my-predictor_v1.sql", file)
	}
	return parts[1] + "/" + parts[2], nil
}

// Family is the name without its version.
func (d Definition) Family() string { return strings.Split(d.Name, "/")[0] }

// File is the name of the file that holds the text.
func (d Definition) File() string { return strings.Replace(d.Name, "/", "_v", 1) + ".sql" }

// Identifier is the definition's name in SQL, such as subject_hier_v0_3.
func (d Definition) Identifier() string { return asIdentifier.Replace(d.Name) }

var asIdentifier = strings.NewReplacer("/", "_v", "-", "_", ".", "_")

// Summary is the first paragraph of the header.
func (d Definition) Summary() string { return ParseHeader(d.Text).Summary }

// Statement creates the macro for anything but a rule. A temporary one hides the stored one.
func (d Definition) Statement(temporary bool) string {
	create := "CREATE OR REPLACE MACRO "
	if temporary {
		create = "CREATE OR REPLACE TEMP MACRO "
	}
	body := Body(d.SQL)
	switch d.Role {
	case Macro:
		return strings.Replace(body, "\nCREATE MACRO ", "\n"+create, 1) + ";"
	case Kinds, Publication:
		return create + d.Identifier() + "() AS TABLE " + body + ";"
	}
	// The inputs are a parameter, so that the macro can be made where there are none.
	return fmt.Sprintf(`%s%s(prediction_inputs_table := 'prediction_inputs') AS TABLE
		WITH prediction_inputs AS NOT MATERIALIZED (FROM query_table(prediction_inputs_table)) FROM (%s);`, create, d.Identifier(), body)
}

// CompareVersions orders two versions of a family.
func CompareVersions(a, b Definition) int {
	numbers := func(d Definition) (parts []int) {
		for part := range strings.SplitSeq(d.Name[len(d.Family())+1:], ".") {
			n, _ := strconv.Atoi(part) // NameOf allows only digits
			parts = append(parts, n)
		}
		return parts
	}
	return slices.Compare(numbers(a), numbers(b))
}
