package trust

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// MaxSetBytes bounds a coefficient set's text.
const MaxSetBytes = 64 << 10

// suppressedBelow is where the bands must have begun; trust_scores names what lies under it.
const suppressedBelow = 10

// ParseSet reads a coefficient set. Messages call it file. Every value must be given: none has a default.
func ParseSet(file, text string) (Set, error) {
	if len(text) > MaxSetBytes {
		return Set{}, faultf("%s: found more than %d KiB of text, which is the limit", file, MaxSetBytes>>10)
	}
	set := Set{Text: text, Fingerprint: fingerprint(text)}
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&set)
	if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := mistake.Position()
		return Set{}, faultf("%s, line %d: %s", file, line, wordMistake(err, mistake))
	}
	if err != nil {
		return Set{}, faultf("%s: %v", file, err)
	}
	c := checker{file: file, lines: keyLines(text)}
	c.checkSet(set)
	return set, c.err
}

var wrongType = regexp.MustCompile(`cannot (?:decode|store) (?:TOML |an? )?([a-z ]+?) in(?:to)? .*?(\S+)$`)

// wordMistake keeps Go's type names out of the decoder's message.
func wordMistake(err error, mistake *toml.DecodeError) string {
	if _, isUnknown := errors.AsType[*toml.StrictMissingError](err); isUnknown {
		return fmt.Sprintf("found the unknown key %s; `almanac trust-index coefficients default` shows the keys", strings.Join(mistake.Key(), "."))
	}
	cause := strings.TrimPrefix(mistake.Error(), "toml: ")
	if parts := wrongType.FindStringSubmatch(cause); parts != nil {
		wanted := map[string]string{"float64": "a number", "int64": "a whole number", "string": "text in quotes", "[]string": "a list of names"}
		return fmt.Sprintf("found a value of type %s, wanted %s", parts[1], cmp.Or(wanted[parts[2]], "a table"))
	}
	return cause
}

// keyLines gives the line of every key in valid TOML, by its dotted path in lower case.
func keyLines(text string) map[string]int {
	lines := map[string]int{}
	var parser unstable.Parser
	var note func(path string, node *unstable.Node) string
	note = func(path string, node *unstable.Node) string {
		for keys := node.Key(); keys.Next(); {
			path = strings.TrimPrefix(path+"."+strings.ToLower(string(keys.Node().Data)), ".")
			lines[path] = cmp.Or(lines[path], parser.Shape(keys.Node().Raw).Start.Line)
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for members := node.Value().Children(); members.Next(); {
				note(path, members.Node())
			}
		}
		return path
	}
	parser.Reset([]byte(text))
	for table := ""; parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			note(table, node)
		} else {
			table = note("", node)
		}
	}
	return lines
}

// checker keeps the first mistake that it finds.
type checker struct {
	file  string
	lines map[string]int
	err   error
}

// require notes a mistake at a key unless the key is there and ok holds.
func (c *checker) require(ok bool, key, format string, args ...any) {
	line := c.lines[strings.ToLower(key)]
	if c.err != nil || ok && line > 0 {
		return
	}
	cause := key + ": " + fmt.Sprintf(format, args...)
	if line == 0 {
		cause = key + " is missing"
		line = max(1, c.lines[strings.ToLower(key[:max(0, strings.LastIndexByte(key, '.'))])])
	}
	c.err = faultf("%s, line %d: %s", c.file, line, cause)
}

var plainName = regexp.MustCompile(`^[\pL\pN][\pL\pN_./-]*$`)

func (c *checker) name(key, name string) {
	c.require(plainName.MatchString(name) && utf8.RuneCountInString(name) <= 64, key, "found the name %q, wanted up to 64 letters, digits and _ . / -", name)
}

func (c *checker) number(key string, value, least, most float64) {
	c.require(value >= least && value <= most, key, "found %v, wanted a number from %v to %v", value, least, most)
}

func (c *checker) checkSet(set Set) {
	c.name("name", set.Name)
	c.require(!strings.HasSuffix(set.Name, ".toml"), "name", "found %q, which would be taken for a file", set.Name)

	c.require(len(set.Sources) > 0, "sources", "wanted at least one")
	for i, source := range set.Sources {
		c.name("sources", source)
		c.require(slices.Index(set.Sources, source) == i, "sources", "found %s twice", source)
	}

	// These bounds keep every product of weights within the range of exact sums.
	total := 0.0
	for _, name := range set.FamilyNames() {
		key, family := "families."+name, set.Families[name]
		c.name(key, name)
		c.number(key+".weight", family.Weight, 0, 100)
		c.number(key+".decay", family.Decay, 0, 10)
		c.number(key+".floor", family.Floor, 0, 1)
		total += family.Weight
	}
	c.require(total >= 0.01, "families", "found weights that add up to %v, wanted at least 0.01", total)

	c.require(len(set.Tiers) > 0, "tiers", "wanted at least one")
	for _, name := range set.TierNames() {
		c.name("tiers."+name, name)
		c.number("tiers."+name, set.Tiers[name], 0, 10)
	}

	c.number("burst.hours", float64(set.Burst.Hours), 1, 8760)
	c.require(set.Burst.Threshold >= 1, "burst.threshold", "found %d, wanted 1 or more", set.Burst.Threshold)
	c.number("burst.multiplier", set.Burst.Multiplier, 0, 1)

	begins, hasFirst := map[float64]string{}, false
	for _, name := range slices.Sorted(maps.Keys(set.Bands)) {
		key, lowest := "bands."+name, set.Bands[name]
		c.name(key, name)
		c.number(key, lowest, 0, 100)
		c.require(begins[lowest] == "", key, "found %v, where %s begins too", lowest, begins[lowest])
		begins[lowest], hasFirst = name, hasFirst || lowest <= suppressedBelow
	}
	c.require(hasFirst, "bands", "wanted one that begins at %d or below, so that every index has a band", suppressedBelow)
}
