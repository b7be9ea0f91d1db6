package mirror

import "github.com/tidwall/gjson"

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
	switch dimension := gjson.Get(in.claim, "dimension"); {
	case dimension.Type != gjson.String:
		return unexpected("claim.dimension is not a string")
	case dimension.Str == "VERSION":
		return versionParity(in)
	case dimension.Str == "AUTH":
		return authParity(in)
	case dimension.Str == "PROTOCOL":
		return protocolParity(in)
	case dimension.Str == "TOOLS":
		return toolsParity(in)
	case dimension.Str == "PAYMENT":
		return needs("needs the payment manifest and the live tool names", parityStates)
	}
	return unmirrored("no mirror for this dimension")
}

// quote is what one surface says at one path.
type quote struct {
	surface, path, value string
	raw                  string // value as JSON
}

// quoteList names a list of quotes by its path from the capsule's root.
func quoteList(path string, array gjson.Result) list { return list{path, "value", array} }

// quotes appends the list's entries to into, and reports whether it is a list of quotes.
func (l list) quotes(into []quote) ([]quote, bool) {
	ok := l.array.IsArray()
	l.array.ForEach(func(_, entry gjson.Result) bool {
		var q quote
		members(entry, func(name string, value gjson.Result) {
			switch {
			case value.Type != gjson.String:
			case name == "surface":
				q.surface = value.Str
			case name == "path":
				q.path = value.Str
			case name == "value":
				q.value, q.raw = value.Str, value.Raw
			}
		})
		into = append(into, q)
		ok = ok && q.raw != ""
		return ok
	})
	return into, ok
}

// liveRead is the probe's reading of the server. Any member can be null.
type liveRead struct {
	state, toolsStatus, namesHash string
	negotiated, negotiatedRaw     string
	requested                     string
	httpStatus, tools             int64
	toolsCounted, toolsComplete   bool
}

const (
	responded  = "RESPONDED"
	noLiveRead = "observed.live_read is not an object"
)

func readLive(observed string) (live liveRead, ok bool) {
	object := gjson.Get(observed, "live_read")
	members(object, func(name string, value gjson.Result) {
		switch name {
		case "state":
			live.state = value.Str
		case "http_status":
			live.httpStatus = int64(value.Num)
		case "protocol_version":
			live.negotiated, live.negotiatedRaw = value.Str, value.Raw
		case "protocol_version_requested":
			live.requested = value.Str
		case "n_tools":
			live.tools, live.toolsCounted = int64(value.Num), value.Type == gjson.Number
		case "tool_names_sha256":
			live.namesHash = value.Str
		case "tools_complete":
			live.toolsComplete = value.Type == gjson.True
		case "tools_list_status":
			live.toolsStatus = value.Str
		}
	})
	return live, object.IsObject()
}
