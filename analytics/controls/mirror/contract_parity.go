package mirror

import "almanac/internal/wire"

func init() {
	register("measurement.contract_parity", mirror{
		version:  1,
		derive:   contractParity,
		sentence: "The state changes if a surface or the live server says something else.",
	})
}

var (
	parityStates = []string{consistent, inconsistent, uncheckable}
	// Declarations cut from a list can spoil an agreement but never make one.
	statesAfterCut = []string{inconsistent, uncheckable}
)

const listWasCut = "needs the declarations cut from the capsule"

func contractParity(in inputs) verdict {
	switch dimension := in.claim.Get("dimension"); {
	case !dimension.IsString():
		return unexpected("claim.dimension is not a string")
	case dimension.Str() == "VERSION":
		return versionParity(in)
	case dimension.Str() == "AUTH":
		return authParity(in)
	case dimension.Str() == "PROTOCOL":
		return protocolParity(in)
	case dimension.Str() == "TOOLS":
		return toolsParity(in)
	case dimension.Str() == "PAYMENT":
		return needs("needs the payment manifest and the live tool names", parityStates)
	}
	return unmirrored("no mirror for this dimension")
}

// quote is what one surface says at one path.
type quote struct {
	entry wire.Value
	value string
	raw   string // value as JSON
}

func (q quote) surface() string { return q.entry.Get("surface").Str() }
func (q quote) path() string    { return q.entry.Get("path").Str() }

// quoteList names a list of quotes by its path from the capsule's root.
func quoteList(path string, array wire.Value) list { return list{path, "value", array} }

// quotes appends the list's entries to into, and reports whether it is a list of quotes.
func (l list) quotes(into []quote) ([]quote, bool) {
	ok := l.array.IsArray()
	for _, entry := range l.array.Items() {
		value := entry.Get("value")
		into = append(into, quote{entry, value.Str(), value.Raw()})
		ok = ok && value.IsString()
	}
	return into, ok
}

const (
	responded  = "RESPONDED"
	noLiveRead = "observed.live_read is not an object"
)

// liveRead is the probe's reading of the server. Any member can be null.
type liveRead struct{ wire.Value }

func readLive(in inputs) (live liveRead, ok bool) {
	live = liveRead{in.observed.Get("live_read")}
	return live, live.IsObject()
}

func (l liveRead) state() string       { return l.Get("state").Str() }
func (l liveRead) toolsStatus() string { return l.Get("tools_list_status").Str() }
