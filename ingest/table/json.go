package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"almanac/schema"
)

// copyJSON copies each value as it was written. The engine only parts the records: left to read them,
// it would round long numbers, and take strings for dates and UUIDs.
func (t *Table) copyJSON(ctx context.Context, source io.Reader, to *textCopy) error {
	path, err := t.save(source)
	if err != nil {
		return err
	}
	places, number := map[string]int{}, 0
	var cells []string
	var isGiven, isString []bool
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	query := fmt.Sprintf("SELECT json::VARCHAR FROM read_json_objects(%s, format = 'auto', maximum_object_size = %d, hive_partitioning = false)", pathLiteral(path), min(info.Size()+1<<20, maxRowBytes))
	err = schema.Each(ctx, t.db, query, nil, func(text string) error {
		record := gjson.Parse(strictJSON(text))
		if number++; !record.IsObject() {
			return fmt.Errorf("row %d: found %.40s, wanted a JSON object", number, text)
		}
		clear(cells)
		clear(isGiven)
		clear(isString)
		for key, value := range record.ForEach {
			place, isKnown := places[key.Str]
			if !isKnown {
				if err := checkWidth(len(places) + 1); err != nil {
					return err
				}
				place, places[key.Str] = len(cells), len(cells)
				cells, isGiven, isString = append(cells, ""), append(isGiven, false), append(isString, false)
				t.addColumn(key.Str, Column{shape: &shape{}})
			}
			if isGiven[place] {
				return fmt.Errorf("row %d: found the key %.80q twice", number, key.Str)
			}
			t.Columns[place].shape.see(value, 0)
			if isGiven[place], isString[place] = true, value.Type == gjson.String; isString[place] {
				cells[place] = value.Str
			} else if value.Type != gjson.Null {
				cells[place] = value.Raw
			}
		}
		if slices.ContainsFunc(cells, isFilled) {
			to.add(number, cells, isString)
		}
		return nil
	})
	if err == nil && len(t.Columns) == 0 {
		err = errors.New("found only empty JSON objects")
	}
	return err
}

var stringOrNonNumber = regexp.MustCompile(`"([^"\\]|\\.)*"|(?i)-?\b(nan|inf|infinity)\b`)

// strictJSON rewrites what Python writes and the engine takes, but JSON lacks: NaN as null, and Infinity as text.
func strictJSON(text string) string {
	if gjson.Valid(text) {
		return text
	}
	return stringOrNonNumber.ReplaceAllStringFunc(text, func(token string) string {
		switch {
		case token[0] == '"':
			return token
		case strings.HasSuffix(strings.ToLower(token), "nan"):
			return "null"
		}
		return `"` + token + `"`
	})
}

// kinds is a set of the kinds of JSON value.
type kinds uint

const (
	hasTruths kinds = 1 << iota
	hasStrings
	hasLists
	hasObjects
	hasIntegers
	// hasUnsigned marks integers that need all of 64 bits.
	hasUnsigned
	hasFractions

	numbers = hasIntegers | hasUnsigned | hasFractions
)

// shape is what the JSON values at one place have been.
type shape struct {
	kinds kinds
	// inexact is a number that a DOUBLE would change.
	inexact string
	// keys are the objects' keys in order, and members their values. The items of lists are the member "".
	keys    []string
	members map[string]*shape
	// isLoose marks values that no STRUCT or list can hold, which stay JSON.
	isLoose bool
}

// Objects with more keys than this are maps in all but name, and deeper ones are documents.
const maxKeys, maxDepth = 200, 16

func (s *shape) member(key string) *shape {
	if found := s.members[key]; found != nil {
		return found
	}
	// The engine's names have no case, and no NUL.
	cannotBeName := key != withoutNUL(key) || slices.ContainsFunc(s.keys, func(other string) bool { return strings.EqualFold(other, key) })
	if s.isLoose = s.isLoose || len(s.keys) == maxKeys || cannotBeName; s.isLoose {
		key = ""
	}
	if s.members == nil {
		s.members = map[string]*shape{}
	}
	if s.members[key] == nil {
		s.keys, s.members[key] = append(s.keys, key), &shape{}
	}
	return s.members[key]
}

func (s *shape) see(value gjson.Result, depth int) {
	switch value.Type {
	case gjson.Null:
	case gjson.True, gjson.False:
		s.kinds |= hasTruths
	case gjson.String:
		s.kinds |= hasStrings
	case gjson.Number:
		s.kinds |= numberKind(value.Raw)
		if s.inexact == "" && !fitsDouble(value.Raw) {
			s.inexact = value.Raw
		}
	case gjson.JSON:
		if value.IsArray() {
			s.kinds |= hasLists
		} else {
			s.kinds |= hasObjects
		}
		if depth == maxDepth {
			s.isLoose = true
			return
		}
		for key, inner := range value.ForEach {
			s.member(key.Str).see(inner, depth+1)
		}
	}
}

func numberKind(text string) kinds {
	if strings.ContainsAny(text, ".eE") {
		return hasFractions
	}
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return hasIntegers
	}
	if _, err := strconv.ParseUint(text, 10, 64); err == nil {
		return hasUnsigned
	}
	return hasFractions
}

// merge adds what another file's values have been.
func (s *shape) merge(other *shape) {
	s.kinds, s.inexact, s.isLoose = s.kinds|other.kinds, max(s.inexact, other.inexact), s.isLoose || other.isLoose
	for _, key := range other.keys {
		s.member(key).merge(other.members[key])
	}
}

// sqlType gives the type that holds every value, and a number that reading them as that type would change, if there is one.
func (s *shape) sqlType() (name, changed string) {
	var fields []string
	for _, key := range s.keys {
		inner, innerChanged := s.members[key].sqlType()
		name, changed, fields = inner, max(changed, innerChanged), append(fields, schema.Identifier(key)+" "+inner)
	}
	switch {
	case s.kinds == hasTruths:
		return "BOOLEAN", ""
	case s.kinds == hasStrings:
		return "VARCHAR", ""
	case s.kinds == hasIntegers:
		return "BIGINT", ""
	case s.kinds&^hasIntegers == hasUnsigned:
		return "HUGEINT", ""
	case s.kinds != 0 && s.kinds&^numbers == 0:
		return "DOUBLE", s.inexact
	case s.kinds == hasLists && !s.isLoose && len(fields) > 0:
		return name + "[]", changed
	case s.kinds == hasObjects && !s.isLoose && len(fields) > 0 && s.members[""] == nil:
		return "STRUCT(" + strings.Join(fields, ", ") + ")", changed
	}
	return "JSON", max(changed, s.inexact)
}

// fitsDouble says whether a DOUBLE gives a number back with every digit that it was written with.
func fitsDouble(number string) bool {
	if len(number) <= 15 && !strings.ContainsAny(number, "eE") {
		return true
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return false
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	if mantissa == strings.ToLower(number) && !strings.Contains(number, ".") {
		return value > -(1<<53) && value < 1<<53 // past that, an integer shares its DOUBLE with a neighbour
	}
	digits := significant(mantissa)
	back, _, _ := strings.Cut(strconv.FormatFloat(value, 'e', max(len(digits)-1, 0), 64), "e")
	shortest, _, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, 64), "e")
	return digits == significant(back) || digits == significant(shortest)
}

func significant(mantissa string) string {
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "+-0")
}
