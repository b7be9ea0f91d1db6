package sql

import (
	"slices"
	"strings"
)

// A token is a word, a quoted string or name, a gap of spaces and comments, or one other character.
type token struct {
	text          string
	isWord, isGap bool
}

// tokens cuts text where the engine would, so that joining them gives it again.
func tokens(text string) []token {
	all := make([]token, 0, len(text)/3)
	for text != "" {
		t := token{text: text[:1]}
		if n := gapLength(text); n > 0 {
			t = token{text: text[:n], isGap: true}
		} else if n := quotedLength(text); n > 0 {
			t.text = text[:n]
		} else if n := wordLength(text); n > 0 {
			t = token{text: text[:n], isWord: true}
		}
		all, text = append(all, t), text[len(t.text):]
	}
	return all
}

func wordLength(text string) (n int) {
	isLetter := func(c byte) bool {
		return c == '_' || c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
	}
	for n < len(text) && (isLetter(text[n]) || n > 0 && text[n] == '$') {
		n++
	}
	return n
}

func gapLength(text string) (n int) {
	for depth := 0; n < len(text); n++ {
		switch rest := text[n:]; {
		case strings.HasPrefix(rest, "/*"):
			depth, n = depth+1, n+1
		case depth > 0 && strings.HasPrefix(rest, "*/"):
			depth, n = depth-1, n+1
		case depth > 0:
		case strings.HasPrefix(rest, "--"):
			for n+1 < len(text) && text[n+1] != '\n' && text[n+1] != '\r' {
				n++
			}
		case strings.IndexByte(" \t\r\n\f", rest[0]) < 0:
			return n
		}
	}
	return len(text)
}

// quotedLength measures 'text', "name", `name`, E'with \' escapes' or $tag$text$tag$.
func quotedLength(text string) int {
	var opening, closing string
	hasEscapes := strings.HasPrefix(text, "E'") || strings.HasPrefix(text, "e'")
	switch {
	case hasEscapes:
		opening, closing = text[:2], "'"
	case text[0] == '\'' || text[0] == '"' || text[0] == '`':
		opening, closing = text[:1], text[:1]
	case text[0] == '$':
		tag, _, isClosed := strings.Cut(text[1:], "$")
		if !isClosed || wordLength(tag) < len(tag) || strings.IndexAny(tag, "0123456789") == 0 {
			return 0
		}
		opening, closing = "$"+tag+"$", "$"+tag+"$"
	default:
		return 0
	}
	for n := len(opening); n < len(text); n++ {
		if hasEscapes && (text[n] == '\\' || strings.HasPrefix(text[n:], "''")) {
			n++
		} else if strings.HasPrefix(text[n:], closing) {
			return n + len(closing)
		}
	}
	return len(text)
}

// Logic is a statement without its comments, its layout and its last semicolon.
func Logic(statement string) string {
	var logic strings.Builder
	for _, t := range tokens(statement) {
		if t.isGap {
			t.text = " "
		}
		logic.WriteString(t.text)
	}
	return strings.Trim(logic.String(), " ;")
}

// Body is a statement without what follows its last word, so that it can stand inside another.
func Body(statement string) string {
	for _, t := range slices.Backward(tokens(statement)) {
		if !t.isGap && t.text != ";" {
			break
		}
		statement = strings.TrimSuffix(statement, t.text)
	}
	return statement
}

// Keywords gives the unquoted words of a statement in order, in lower case.
func Keywords(statement string) (words []string) {
	for _, t := range tokens(statement) {
		if t.isWord {
			words = append(words, strings.ToLower(t.text))
		}
	}
	return words
}

// TablesRead lists the names that follow FROM or JOIN, less those that the query's own WITH defines.
func TablesRead(query string) []string { return tablesRead(append(tokens(query), token{})) }

func tablesRead(all []token) []string {
	all = slices.DeleteFunc(slices.Clone(all), func(t token) bool { return t.isGap })
	var read, own []string
	for i := 1; i+1 < len(all); i++ {
		switch before, after := strings.ToUpper(all[i-1].text), strings.ToUpper(all[i+1].text); {
		case (before == "FROM" || before == "JOIN") && all[i].isWord && after != "(" && after != ".":
			read = append(read, all[i].text)
		case strings.EqualFold(all[i].text, "AS") && (after == "(" || after == "NOT" || after == "MATERIALIZED"):
			own = append(own, all[i-1].text)
		}
	}
	return slices.DeleteFunc(read, func(name string) bool { return slices.Contains(own, name) })
}
