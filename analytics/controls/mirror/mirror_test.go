package mirror

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"almanac/internal/wire"
)

// Everything in this file is synthetic.
const (
	listedTools = `"n_tools":4,"state":"RESPONDED","tool_names_sha256":"aa","tools_complete":true,"tools_list_status":"ok"`
	openServer  = `{"protocol_version":"2025-11-25","protocol_version_requested":null,` + listedTools + `}`
	olderServer = `{"protocol_version":"2025-06-18",` + listedTools + `}`
	noTools     = `{"n_tools":0,"state":"RESPONDED","tool_names_sha256":"e3","tools_complete":true,"tools_list_status":"ok"}`
	gatedServer = `{"http_status":401,"n_tools":null,"protocol_version":null,"state":"AUTH_REQUIRED"}`
	gatedTools  = `{"state":"RESPONDED","tools_list_status":"auth_required"}`
	paidServer  = `{"http_status":402,"state":"AUTH_REQUIRED"}`
	header      = "registry|remotes[].headers[Authorization].isRequired|"
	publicList  = `,"public_list":[{"path":"p","surface":"s","value":"n=1 sha256=dd"}]`
	soundProof  = `{"account_proof_verified":true,"error":null,"storage_proof_verified":true}`
)

// Capsule is what a mirror reads of one, with its members as JSON text.
type Capsule struct {
	Kind, Subject, State                    string
	Claim, Declared, Observed, Differential string
}

// parsed borrows c's text, and leaves out a member that is not JSON.
func (c Capsule) parsed() *wire.Capsule {
	read := func(text string) wire.Value {
		value, _ := new(wire.Parser).Read(unsafe.Slice(unsafe.StringData(text), len(text)))
		return value
	}
	return &wire.Capsule{
		Kind: c.Kind, Subject: c.Subject, State: c.State,
		Claim: read(c.Claim), Declared: read(c.Declared), Observed: read(c.Observed), Differential: read(c.Differential),
	}
}

func (c Capsule) checked() Result { return new(Checker).Check(c.parsed()) }
func (c Capsule) derived() string { return mirrors[c.Kind].derive(inputsOf(c.parsed())).state }

// quoted makes a list of quotes from "value" or "surface|path|value".
func quoted(values ...string) string {
	var entries []string
	for _, value := range values {
		parts := strings.Split("s|p|"+value, "|")
		parts = parts[len(parts)-3:]
		entries = append(entries, fmt.Sprintf(`{"path":%q,"surface":%q,"value":%q}`, parts[1], parts[0], parts[2]))
	}
	return "[" + strings.Join(entries, ",") + "]"
}

func parity(dimension, declared, live string) Capsule {
	return Capsule{
		Kind: "measurement.contract_parity", Claim: `{"dimension":"` + dimension + `"}`,
		Declared: declared, Observed: `{"live_read":` + live + `}`, Differential: "{}",
	}
}

func version(values ...string) Capsule {
	return parity("VERSION", `{"claims":`+quoted(values...)+`,"other_versions":`+quoted("9")+`}`, openServer)
}

func auth(live string, values ...string) Capsule {
	return parity("AUTH", `{"declared":`+quoted(values...)+`}`, live)
}

func protocol(live string, values ...string) Capsule {
	return parity("PROTOCOL", `{"declared":`+quoted(values...)+`}`, live)
}

func tools(live, public string, values ...string) Capsule {
	return parity("TOOLS", `{"declared":`+quoted(values...)+public+`}`, live)
}

func conflict(live string, values ...string) Capsule {
	c := parity("TOOLS", "{}", live)
	c.Differential = `{"conflict":` + quoted(values...) + `}`
	return c
}

func namesOnly(hash string) string {
	return `{"granularity":"names","state":"RESPONDED","tool_names_sha256":"` + hash + `"}`
}

func perTool(hash string, rows ...string) string {
	return `{"granularity":"per_tool_hashes","per_tool":[` + strings.Join(rows, ",") + `],"state":"RESPONDED","tool_names_sha256":"` + hash + `"}`
}

func toolReads(before, after, differential string) Capsule {
	return Capsule{Kind: "measurement.tool_drift", Declared: before, Observed: after, Differential: differential}
}

func listed(agreements ...string) Capsule {
	var entries []string
	for _, agreement := range agreements {
		entries = append(entries, `{"agreement":"`+agreement+`","field":"f"}`)
	}
	return Capsule{Kind: "measurement.self_parity", Subject: "a@b", Differential: `{"field_agreement":[` + strings.Join(entries, ",") + `]}`}
}

func own(field, said, served string) Capsule {
	return Capsule{
		Kind: "measurement.self_parity", Subject: "own:s:" + field,
		Declared: `{"field":"` + field + `","value":` + said + `}`, Observed: `{"value":` + served + `}`,
	}
}

func runtimes(differential string) Capsule {
	return Capsule{Kind: "measurement.cross_runtime_reproduction", Differential: differential}
}

// ledger's evidence_kind is wrong on purpose: a mirror must not read it.
func ledger(headerRecomputed, proof string) Capsule {
	return Capsule{
		Kind:         "measurement.cross_ledger_supply",
		Observed:     `{"evidence_kind":"REJECTED","height":{"header_hash_recomputed":` + headerRecomputed + `},"supply_base_units":"5"}`,
		Differential: `{"proof":` + proof + `}`,
	}
}

func observing(kind, subject, observed string) Capsule {
	return Capsule{Kind: "measurement." + kind, Subject: subject, Observed: observed, Differential: "{}"}
}

func files(n string) Capsule {
	return Capsule{Kind: "measurement.meok_state", Subject: "meok/gateway", Declared: `{"n_files":` + n + `}`}
}

const rowA, rowB = `["a","d","w","s"]`, `["b","d","w","s"]`

var examples = []struct {
	name    string
	capsule Capsule
	state   string
	want    Control
	flipsTo string
}{
	{"version spellings", version("1.0-RC", " V1.0-rc "), consistent, CanFail, inconsistent},
	{"v before a letter counts", version("vx", "x"), inconsistent, CanFail, consistent},
	{"empty version", version("", "1"), inconsistent, CanFail, consistent},
	{"three versions", version("1", "2", "3"), inconsistent, CanFail, consistent},
	{"misrecorded version", version("1", "2"), consistent, Gap, ""},
	{"misrecorded as uncheckable", version("1", "1"), uncheckable, Gap, ""},
	{"claims of another type", parity("VERSION", `{"claims":7}`, openServer), consistent, Gap, ""},
	{"unknown dimension", parity("COLOUR", "{}", openServer), consistent, Gap, ""},
	{"payment", parity("PAYMENT", "{}", openServer), inconsistent, Scheduled, ""},
	{"payment with a foreign state", parity("PAYMENT", "{}", openServer), measured, Gap, ""},

	{"cards disagree", auth(openServer, "a|p|true", "b|p|false"), inconsistent, CanFail, consistent},
	{"header against card, open", auth(openServer, header+"true", "b|p|false"), uncheckable, NotApplicable, consistent},
	{"header against card, gated", auth(gatedTools, header+"true", "b|p|false"), inconsistent, CanFail, consistent},
	{"one surface says both", auth(gatedServer, "a|p|true", "a|q|false"), uncheckable, NotApplicable, consistent},
	{"payment is not a gate", auth(paidServer, "true"), uncheckable, NotApplicable, ""},
	{"optional but gated", auth(gatedServer, "false"), inconsistent, CanFail, consistent},
	{"optional and open", auth(openServer, "false"), consistent, CanFail, uncheckable},
	{"required and gated", auth(gatedServer, "true"), consistent, CanFail, inconsistent},
	{"required but open", auth(openServer, "true"), uncheckable, NotApplicable, consistent},
	{"auth cut at six", auth(openServer, slices.Repeat([]string{"false"}, 6)...), inconsistent, Scheduled, ""},
	{"auth not cut", auth(openServer, slices.Repeat([]string{"false"}, 5)...), inconsistent, Gap, ""},

	{"negotiated is declared", protocol(openServer, "2025-11-25", `["x", "2025-11-25"]`), consistent, CanFail, inconsistent},
	{"list lacks negotiated", protocol(openServer, `["x"]`), inconsistent, CanFail, consistent},
	{"declared but declined", protocol(olderServer, "2025-11-25"), inconsistent, CanFail, consistent},
	{"never requested", protocol(openServer, "2026-07-28"), uncheckable, NotApplicable, consistent},
	{"nothing negotiated", protocol(gatedServer, "2025-11-25"), uncheckable, NotApplicable, ""},
	{"protocol cut at four", protocol(openServer, slices.Repeat([]string{"2025-11-25"}, 4)...), inconsistent, Scheduled, ""},
	{"value cut before the version", protocol(openServer, `["x", "2025-1...`), consistent, Scheduled, ""},
	{"value cut after the version", protocol(openServer, `["2025-11-25", "x...`), consistent, CanFail, inconsistent},

	{"tools equal", tools(openServer, "", "n=4", "n=4 sha256=aa"), consistent, CanFail, inconsistent},
	{"no tools", tools(noTools, "", "n=0"), consistent, CanFail, inconsistent},
	{"other names", conflict(openServer, "n=4 sha256=bb", "live tools/list|p|n=4 sha256=aa"), inconsistent, CanFail, consistent},
	{"a conflict that is none", conflict(openServer, "n=4", "live tools/list|p|n=4 sha256=aa"), inconsistent, Gap, ""},
	{"two declarations conflict", conflict(gatedServer, "n=4 sha256=aa", "n=4 sha256=bb"), inconsistent, CanFail, uncheckable},
	{"no live list", tools(gatedServer, "", "n=4"), uncheckable, NotApplicable, ""},
	{"nothing compared", parity("TOOLS", "{}", openServer), uncheckable, NotApplicable, ""},
	{"count covers", tools(openServer, publicList, "n=9"), consistent, CanFail, inconsistent},
	{"count falls short", tools(openServer, publicList, "n=3"), inconsistent, CanFail, consistent},
	{"names may cover", tools(openServer, publicList, "n=9 sha256=bb"), consistent, Scheduled, ""},

	{"same names", toolReads(namesOnly("aa"), perTool("aa", rowA), "{}"), "UNCHANGED_AT_NAME_GRANULARITY", CanFail, "NAME_SET_CHANGED"},
	{"same tools", toolReads(perTool("aa", rowA), perTool("aa", rowA), "{}"), "UNCHANGED", CanFail, "NAME_SET_CHANGED"},
	{"names unavailable", toolReads(namesOnly("aa"), namesOnly("bb"), "{}"), "NAME_SET_CHANGED", CanFail, "UNCHANGED_AT_NAME_GRANULARITY"},
	{"renamed", toolReads(namesOnly("aa"), namesOnly("bb"), `{"names":{"added":["b"],"removed":["a"]}}`), "TOOLS_ADDED+TOOLS_REMOVED", CanFail, "UNCHANGED_AT_NAME_GRANULARITY"},
	{"a name repeats", toolReads(perTool("aa", rowA), perTool("bb", rowA, rowA), "{}"), "TOOLS_ADDED", CanFail, "UNCHANGED"},
	{"whitespace", toolReads(perTool("aa", rowA), perTool("aa", `["a","D","w","s"]`), "{}"), "DESCRIPTION_CHANGED_WHITESPACE_ONLY", CanFail, "NAME_SET_CHANGED+DESCRIPTION_CHANGED_WHITESPACE_ONLY"},
	{"everything", toolReads(perTool("aa", rowA, rowB), perTool("bb", `["a",null,null,"S"]`), "{}"), "TOOLS_REMOVED+DESCRIPTION_CHANGED+SCHEMA_CHANGED", CanFail, "DESCRIPTION_CHANGED+SCHEMA_CHANGED"},
	{"one read failed", toolReads(namesOnly("aa"), `{"granularity":null,"state":"TIMEOUT"}`, "{}"), uncheckable, NotApplicable, ""},
	{"no reads", toolReads("{}", "", "[]"), "UNCHANGED", Gap, ""},

	{"fields agree", listed("AGREES", "NOT_ADJUDICATED"), consistent, CanFail, inconsistent},
	{"fields differ", listed("DIFFERS", "AGREES", "DIFFERS"), inconsistent, CanFail, consistent},
	{"not listed", listed(), "NOT_LISTED", Scheduled, ""},
	{"presence only", listed(), consistent, Scheduled, ""},
	{"inconsistent without fields", listed(), inconsistent, Gap, ""},
	{"own version", own("version", `"v1"`, `"1"`), consistent, CanFail, inconsistent},
	{"own count", own("count", "12", "13"), inconsistent, CanFail, consistent},
	{"own tools are a set", own("tools", `["b","a","a"]`, `["a","b"]`), consistent, CanFail, inconsistent},
	{"own tools fall short", own("tools", `["a"]`, `["a","b"]`), inconsistent, CanFail, consistent},
	{"own directories are a subset", own("indexed_in[u]", `["a"]`, `["a","b"]`), consistent, CanFail, inconsistent},
	{"not declared", own("f", "null", "null"), notDeclared, NotApplicable, ""},

	{"itemwise", runtimes(`{"aggregate_equal":true,"grade_equal_items":4,"n_items":4}`), "REPRODUCED_ITEMWISE", CanFail, "REPRODUCED_AGGREGATE_ONLY"},
	{"aggregate", runtimes(`{"aggregate_equal":true,"grade_equal_items":2,"n_items":4}`), "REPRODUCED_AGGREGATE_ONLY", CanFail, "REPRODUCED_ITEMWISE"},
	{"neither", runtimes(`{"aggregate_equal":false,"grade_equal_items":2,"n_items":4}`), notReproduced, CanFail, "REPRODUCED_ITEMWISE"},
	{"three runtimes", runtimes(`{"three_way":{"state":"REPRODUCED_2_OF_3"}}`), "REPRODUCED_2_OF_3", Scheduled, ""},

	{"sound proof", ledger("true", soundProof), proofVerified, CanFail, proofRecorded},
	{"proof with an error", ledger("true", `{"error":"x","verified":true}`), proofRecorded, CanFail, proofVerified},
	{"proof not tied to a block", ledger("false", soundProof), proofRecorded, CanFail, proofVerified},
	{"no proof", ledger("null", "null"), operatorAPI, CanFail, proofVerified},
	{"verified without a proof", ledger("true", "null"), proofVerified, Gap, ""},
	{"proof member absent", observing("cross_ledger_supply", "", `{"supply_decimal":"5"}`), operatorAPI, CanFail, proofVerified},
	{"wrong token", observing("cross_ledger_supply", "", `{"supply_base_units":null}`), "REJECTED", Scheduled, ""},
	{"a total", observing("cross_ledger_supply", "", `{}`), "TOTAL_COMPLETE", Gap, ""},
	{"no supply claim", observing("cross_ledger_supply", "", `{}`), "NOT_A_SUPPLY_CLAIM", NotApplicable, ""},

	{"signal", observing("public_signal", "", `{"value":0}`), "PARTIAL", Scheduled, uncheckable},
	{"no signal", observing("public_signal", "", `{"value":null}`), uncheckable, NotApplicable, ""},
	{"measured without a value", observing("public_signal", "", `{"value":null}`), measured, Gap, ""},
	{"card", observing("a2a_card_signature", "", `{"verify_results":["FAILED"]}`), "FAILED", Scheduled, ""},
	{"card without a key", observing("a2a_card_signature", "", `{}`), uncheckable, NotApplicable, ""},
	{"store", observing("busabase_state", "busabase/store", `{}`), measured, Scheduled, ""},
	{"base", observing("meok_state", "meok/busabase-base", `{}`), measured, Scheduled, ""},
	{"files", files("3"), measured, CanFail, uncheckable},
	{"no files", files("0"), uncheckable, NotApplicable, measured},
	{"unknown kind", observing("claim_watch", "", `{}`), "CONFIRMED", Gap, ""},
	{"unknown kind, no check", observing("claim_watch", "", `{}`), uncheckable, NotApplicable, ""},
}

func TestExamples(t *testing.T) {
	for _, example := range examples {
		t.Run(example.name, func(t *testing.T) {
			c := example.capsule
			c.State = example.state
			got := c.checked()
			if got.Control != example.want || got.Counterfactual.State != example.flipsTo {
				t.Errorf("got %+v, want %s flipping to %q", got, example.want, example.flipsTo)
			}
			holds(t, c, got)
		})
	}
}

func TestTheOddOneOutIsChanged(t *testing.T) {
	c := version("2", "1", "v1")
	c.State = inconsistent
	got := c.checked().Counterfactual
	if got.Path != "declared.claims.0.value" || got.Old != `"2"` || got.New != `"1"` {
		t.Errorf("got %+v", got)
	}
}

func TestBrokenMirrorsAreGaps(t *testing.T) {
	t.Cleanup(func() { delete(mirrors, "broken") })
	for reason, derive := range map[string]func(inputs) verdict{
		"the mirror broke on this capsule":    func(inputs) verdict { panic("bug") },
		"no altered input gave another state": func(inputs) verdict { return gives(measured, change{"observed.x", "2", "s"}) },
	} {
		register("broken", mirror{derive: derive})
		if got := (Capsule{Kind: "broken", State: measured, Observed: `{"x":1}`}).checked(); got.Control != Gap || got.Reason != reason {
			t.Errorf("got %+v, want a gap because %s", got, reason)
		}
	}
}

func TestVersionsAreSortedAndPositive(t *testing.T) {
	versions := Versions()
	for i, v := range versions {
		if v.Version < 1 || i > 0 && versions[i-1].Kind >= v.Kind {
			t.Errorf("entry %d of %v", i, versions)
		}
	}
	if len(versions) != len(mirrors) {
		t.Errorf("got %d versions for %d mirrors", len(versions), len(mirrors))
	}
}
