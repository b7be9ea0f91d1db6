package site

import (
	"testing"

	"almanac/internal/testkit"
)

func TestADaysLinksAreNamedAndStayText(t *testing.T) {
	testkit.Equal(t, "links", dayFiles{"data/scores/2026/10/2026-10-01.parquet", `api/days/2026-10-01/measurement."<b>.json`}.Links(),
		`<a href="data/scores/2026/10/2026-10-01.parquet" download="scores-2026-10-01.parquet">scores</a> `+
			`<a href="api/days/2026-10-01/measurement.&#34;&lt;b&gt;.json" download="measurement.&#34;&lt;b&gt;-2026-10-01.json">&#34;&lt;b&gt;</a> `)
}
