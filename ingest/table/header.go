package table

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// sampleRows is how many rows from the header on are looked at to find it.
const sampleRows = 100

// sample gives the first rows. Comments do not count towards its size, nor does what is above a header that is named.
func (o Options) sample(rows iter.Seq[row]) (sample []row) {
	counted := 0
	for r := range rows {
		if slices.Contains(o.Skip, r.line) {
			continue
		}
		if sample = append(sample, r.clone()); !r.isComment() && r.line >= o.Header {
			counted++
		}
		if counted == sampleRows || len(sample) == o.Header+100*sampleRows {
			break
		}
	}
	return sample
}

// header is the line that names the columns.
type header struct {
	// line is 0 if there is none.
	line  int
	names []string
	// unitsLine is 0 unless a row of units follows.
	unitsLine int
	// agreeing counts the sample's rows that are as wide.
	agreeing int
	// doubt is why the file must be refused until a flag settles it.
	doubt error
}

// findDelimiter takes the one under which most rows are as wide as their header.
func (o Options) findDelimiter(head []byte) (delimiter string, best header) {
	for _, candidate := range []string{",", ";", "\t", "|"} {
		other := o.findHeader(o.sample(split(bytes.NewReader(head), candidate)), candidate == "\t")
		isClearer := other.doubt == nil && best.doubt != nil || (other.doubt == nil) == (best.doubt == nil) && len(other.names) > len(best.names)
		if delimiter == "" || other.agreeing > best.agreeing || other.agreeing == best.agreeing && other.agreeing > 0 && isClearer {
			delimiter, best = candidate, other
		}
	}
	return delimiter, best
}

func (o Options) findHeader(rows []row, isTabbed bool) (h header) {
	if len(rows) == 0 {
		return header{doubt: errors.New("found nothing, wanted a header and rows")}
	}
	at := -1
	switch {
	case o.HasNoHeader:
		h.names = make([]string, len(slices.MaxFunc(rows, func(a, b row) int { return len(a.cells) - len(b.cells) }).cells))
	case o.Header > 0:
		if at = slices.IndexFunc(rows, func(r row) bool { return r.line == o.Header }); at < 0 {
			return header{doubt: fmt.Errorf("found no row on line %d, which --header names", o.Header)}
		}
	default:
		at, h.doubt = guessHeader(rows)
	}
	below := rows[at+1:]
	if at >= 0 {
		top := rows[at]
		if h.line, h.names = top.line, slices.Clone(top.cells); top.isRemark() && !strings.HasPrefix(top.cells[0], "# of ") {
			h.names[0] = top.cells[0][2:]
		}
		// An unquoted decimal comma would make every row one cell wider too, so that takes more evidence.
		if isOneShort(top, below) && (o.Header > 0 || isTabbed || top.isQuoted && below[0].isQuoted) {
			h.names = slices.Insert(h.names, 0, "row_name")
		} else if isOneShort(top, below) && h.doubt == nil {
			h.doubt = atLine(below[0].line, fmt.Errorf("%w. If each row begins with its name, as R writes them, add --header %d", errWidth(len(below[0].cells), len(h.names)), top.line))
		}
		if len(below) > 1 && isUnits(below[0], below[1:]) {
			h.unitsLine = below[0].line
		}
		if top.fault != nil {
			h.doubt = atLine(top.line, top.fault)
		}
	}
	for _, r := range rows[max(at, 0):] {
		if len(h.names) > 1 && r.fault == nil && len(r.cells) == len(h.names) {
			h.agreeing++
		}
	}
	return h
}

// isOneShort says whether every row has one cell more than the header, as under R's write.table.
func isOneShort(top row, below []row) bool {
	return !slices.ContainsFunc(below, func(r row) bool { return len(r.cells) != len(top.cells)+1 }) &&
		slices.ContainsFunc(below, func(r row) bool { return isFilled(r.cells[len(top.cells)]) })
}

// firstFull finds the first row that is about as full as a usual one, and no comment. Titles are shorter.
func firstFull(rows []row) int {
	var fills []int
	for _, r := range rows {
		if !r.isComment() {
			fills = append(fills, r.filled())
		}
	}
	if len(fills) == 0 {
		return 0
	}
	slices.Sort(fills)
	usual := fills[len(fills)/2]
	// One cell may be blank, as pandas and R leave the one above their row names.
	return slices.IndexFunc(rows, func(r row) bool {
		return !r.isComment() && (r.filled() >= usual || r.filled() == usual-1 && (usual > 3 || len(r.cells) >= usual && r.cells[0] == ""))
	})
}

// guessHeader weighs the first full row against its neighbours, by whether they hold words where later rows hold numbers or dates.
func guessHeader(rows []row) (at int, doubt error) {
	at = firstFull(rows)
	first, below := rows[at], rows[at+1:]
	either := func(a, b row) error {
		return fmt.Errorf("cannot tell whether line %d or line %d is the header: name it with --header", a.line, b.line)
	}
	if len(below) > 1 && isUnits(below[0], below[1:]) {
		return at, nil
	}
	if len(below) > 1 && isSecondHeader(first, below[0], below[1:]) {
		return at, fmt.Errorf("%w, and pass over a row that is not data with --skip", either(first, below[0]))
	}
	words, values := contrast(first, below)
	hasRival := at > 0 && couldName(rows[at-1], first)
	switch {
	case len(words) > 0 || isSeries(values):
		return at, nil
	case hasRival && (len(values) > 0 || len(below) == 0 && first.holdsValue()):
		if at > 1 && !rows[at-2].isComment() && couldName(rows[at-2], rows[at-1]) || rows[at-1].filled() == 1 && !rows[at-1].isQuoted && len(first.cells) > 1 {
			return at - 1, either(rows[max(at-2, 0)], first)
		}
		return at - 1, nil
	case len(values) > 0:
		return at, atLine(first.line, fmt.Errorf("found the value %.40q, wanted a column's name: name the header's line with --header, or add --no-header", values[0]))
	case hasRival:
		return at, either(rows[at-1], first)
	}
	return at, nil
}

var oneWord = regexp.MustCompile(`^[\pL\pN_.]+$`)

// couldName says whether a short row or a comment could be the header of the row just below it.
func couldName(above, r row) bool {
	switch {
	case above.line+1 < r.line:
		return false
	case above.isComment():
		return len(above.cells) == len(r.cells) && (len(r.cells) > 1 || oneWord.MatchString(strings.TrimLeft(above.cells[0], "# ")))
	case above.filled() == 1:
		return len(above.cells) == 1 && oneWord.MatchString(above.cells[0])
	}
	return !above.holdsValue() || above.filled() > 2
}

var prose = regexp.MustCompile(`\S+ \S+ \S|:`)

// isSecondHeader says whether the second row too has only words above the columns of values.
// One word alone is more likely a remark in place of a number, unless the first row reads like a title.
func isSecondHeader(first, second row, below []row) bool {
	words, values := contrast(second, below)
	slices.Sort(words)
	distinct := len(slices.Compact(words))
	isTitle := first.filled() < second.filled() && first.cells[0] != "" || first.holdsValue() || slices.ContainsFunc(first.cells, prose.MatchString)
	recurs := slices.ContainsFunc(below, func(r row) bool {
		return slices.ContainsFunc(r.cells, func(cell string) bool { return slices.Contains(words[:distinct], cell) })
	})
	return len(values) == 0 && !second.holdsValue() && !second.isComment() && !recurs && (distinct > 1 || distinct == 1 && isTitle)
}

const unitName = `[kcmµμnMGT]?(m|g|s|l|L|Pa|W|Wh|J|V|A|Hz|N|B|mol|bar)|hPa|min|h|hrs?|d|sec|seconds|minutes|hours|days|years|yr|ms|ft|in|mi|lbs?|oz|t|ha|mph|kph|kt|knots|rpm|ppm|ppb|dB|` +
	`K|[°º] ?[CF]?|deg(rees?)?[ _]?[CF]?|%|‰|percent|pct|count|[$€£¥]|USD|EUR|GBP|CHF|JPY|UTC|(?i:yyyy-mm-dd.*)`

var unit = regexp.MustCompile(`^([(\[].*[)\]]|(` + unitName + `)(\^?-?[1-3²³])?([/·* ](` + unitName + `)(\^?-?[1-3²³])?)*)$`)

func isUnits(r row, below []row) bool {
	words, _ := contrast(r, below)
	isDashes := strings.Trim(strings.Join(r.cells, ""), "-") == "" // no unit in any column, or a ruled line
	return isDashes && len(r.cells) > 1 || len(words) > 0 && !r.holdsValue() && !slices.ContainsFunc(words, func(word string) bool { return !unit.MatchString(word) })
}

// isSeries says whether numbers are of the kind that head columns: rising years, or places counted from 0.
func isSeries(values []string) bool {
	areYears, arePlaces, last := len(values) > 0, len(values) > 1, 1799
	for place, value := range values {
		n, err := strconv.Atoi(value)
		areYears, arePlaces, last = areYears && n > last && n < 2200, arePlaces && err == nil && n == place, n
	}
	return areYears || arePlaces
}

// look is what a cell seems to hold.
type look int

const (
	looksEmpty look = iota
	looksWord
	looksNumber
	looksDate
	looksTruth
)

var (
	missingMark = regexp.MustCompile(`(?i)^\s*(#?n/?a|nan|null|none|\\N|[-–—.])?\s*$`)
	dateLike    = regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?)([T ]\d.*)?$`)
	numberLike  = regexp.MustCompile(`^[-+−]?[$€£]?[.,]?\d[\d.,]*([eE][-+]?\d+)? ?%?$`)
)

func isMissing(cell string) bool { return missingMark.MatchString(cell) }

func lookOf(cell string) look {
	switch {
	case len(cell) > 64:
		return looksWord
	case isMissing(cell):
		return looksEmpty
	case dateLike.MatchString(cell):
		return looksDate
	case numberLike.MatchString(cell):
		return looksNumber
	case strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false"):
		return looksTruth
	}
	return looksWord
}

func (r row) holdsValue() bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool { return lookOf(cell) > looksWord })
}

// contrast sorts the cells of r that stand above a column of numbers, dates or truth values: those unlike it, and those like it.
func contrast(r row, below []row) (words, values []string) {
	for i, cell := range r.cells[:min(len(r.cells), maxColumns)] {
		var counts [looksTruth + 1]int
		for _, other := range below[:min(len(below), 20)] {
			if i < len(other.cells) && !other.isRemark() {
				counts[lookOf(other.cells[i])]++
			}
		}
		counts[looksEmpty] = 0
		switch usual, own := look(slices.Index(counts[:], slices.Max(counts[:]))), lookOf(cell); {
		case usual <= looksWord || own == looksEmpty:
		case own == usual:
			values = append(values, cell)
		default:
			words = append(words, cell)
		}
	}
	return words, values
}
