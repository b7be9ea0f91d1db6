package wire

import (
	"errors"
	"fmt"
)

// The limits on input. Past them a file is refused without being read further.
const (
	MaxCapsuleBytes  = 4 << 20
	MaxDepth         = 128
	MaxDocumentBytes = 16 << 20
)

// Fault says why a file was refused.
type Fault struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitzero"`
	Cause  string `json:"cause"`
	Found  string `json:"found,omitzero"`
	Wanted string `json:"wanted,omitzero"`
	// Retry is set when another key or a later release could accept the same bytes.
	Retry bool `json:"will_retry,omitzero"`
}

func (f *Fault) Error() string {
	text := f.Cause
	if f.Found != "" || f.Wanted != "" {
		text = fmt.Sprintf("%s: found %s, wanted %s", f.Cause, f.Found, f.Wanted)
	}
	switch {
	case f.File == "":
		return text
	case f.Line > 0:
		return fmt.Sprintf("%s, line %d: %s", f.File, f.Line, text)
	}
	return f.File + ": " + text
}

// IsFinding marks it as a fault in the data, not a failure to run.
func (f *Fault) IsFinding() {}

// At makes any error a Fault, and places it unless it has its place already.
func At(file string, line int, err error) *Fault {
	placed := Fault{Cause: err.Error()}
	if fault, ok := errors.AsType[*Fault](err); ok {
		placed = *fault
	}
	if placed.File == "" {
		placed.File = file
	}
	if placed.Line == 0 {
		placed.Line = line
	}
	return &placed
}

// Mismatch is the Fault of a value that is not the one wanted.
func Mismatch[T any](cause string, found, wanted T) *Fault {
	return &Fault{Cause: cause, Found: clip(fmt.Sprint(found)), Wanted: clip(fmt.Sprint(wanted))}
}

// expect is Mismatch for values that differ, and nil for equal ones.
func expect[T comparable](cause string, found, wanted T) error {
	if found == wanted {
		return nil
	}
	return Mismatch(cause, found, wanted)
}

func unknownSchema(found, wanted string) *Fault {
	fault := Mismatch("unknown schema version", fmt.Sprintf("%q", found), wanted)
	fault.Retry = true
	return fault
}

// clip keeps a stranger's text from flooding a message.
func clip(text string) string { return fmt.Sprintf("%.300s", text) }
