package run_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"almanac/analytics/definitions"
	"almanac/analytics/run"
	"almanac/internal/progress"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
	"almanac/sql"
)

// grouping is a user's predictor of two rounds, the second of which groups by what the first has counted.
type grouping struct {
	keys     string
	halfLife int
}

func randomGrouping(random *rand.Rand) grouping {
	keys := []string{"kind", "state", "subject_id", "facet", "previous_state", "spell_n > 1", "floor(3 * share_3)", "gap_seconds > 86400", "peer_s", "last_outcome"}
	random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return grouping{strings.Join(keys[:1+random.IntN(3)], ", "), pick(random, 1, 2, 3, 7)}
}

func (g grouping) add(t *testing.T, db *schema.DB) {
	_, err := definitions.Add(t.Context(), db, "mine/1", fmt.Sprintf(`
		WITH plain AS (SELECT *, counts_v1(%s) AS c, (c.s + 1) / (c.n + 2) AS p FROM prediction_inputs)
		SELECT capsule_id, counts_v1(floor(4 * i.p), half_life := %d, forecast := p) AS d, (d.s + d.brier + p) / (2 * d.n + 1) AS probability FROM plain AS i`,
		g.keys, g.halfLife))
	testkit.Check(t, err)
}

// unlikeSelfJoin counts the probabilities that differ from those of a self-join, which rounds each decayed sum once.
func (g grouping) unlikeSelfJoin(t *testing.T, db *schema.DB) int {
	return schematest.Value[int](t, db, fmt.Sprintf(`
		WITH keyed AS (
			SELECT capsule_id, row(%s) AS key, run_id, resolving_run_id AS known, outcome
			FROM prediction_inputs JOIN (SELECT capsule_id, run_id, resolving_run_id, outcome FROM store.known_statuses) USING (capsule_id)
		),
		plain AS (
			SELECT a.capsule_id, a.run_id, a.known, a.outcome, (coalesce(sum(b.outcome), 0)::DOUBLE + 1) / (count(b.outcome) + 2) AS p
			FROM keyed AS a LEFT JOIN keyed AS b ON b.key IS NOT DISTINCT FROM a.key AND b.known <= a.run_id GROUP BY ALL
		),
		sums AS (
			SELECT a.capsule_id, a.p, a.run_id, 1024 * (%[2]d + a.run_id %% %[2]d) AS unit,
				coalesce(sum(weight), 0) AS n, coalesce(sum(weight * b.outcome), 0) AS s,
				coalesce(sum(weight * floor(1048576 * (b.p - b.outcome) * (b.p - b.outcome))::BIGINT), 0) AS brier
			FROM plain AS a
			LEFT JOIN (SELECT *, (1024 * (%[2]d + known %% %[2]d))::HUGEINT << known // %[2]d AS weight FROM plain WHERE outcome IS NOT NULL) AS b
				ON floor(4 * b.p) = floor(4 * a.p) AND b.known <= a.run_id
			GROUP BY ALL
		),
		decayed AS (SELECT capsule_id, p, (COLUMNS('^(n|s|brier)$') >> run_id // %[2]d)::DOUBLE / unit FROM sums)
		SELECT count(*) FILTER (probability <> (s + brier / 1048576 + p) / (2 * n + 1))
		FROM predictions JOIN decayed USING (capsule_id) WHERE predictor = 'mine/1'`, g.keys, g.halfLife))
}

// frozenIn is every input, count and probability of some runs.
func frozenIn(t *testing.T, db *schema.DB, first, last int) (digests []string) {
	for _, table := range []string{"prediction_inputs JOIN runs USING (cutoff)", "predictions JOIN runs USING (cutoff)", "rollup.counts"} {
		digests = append(digests, schematest.Value[string](t, db, `
			WITH runs AS (SELECT run_id, cutoff FROM store.runs)
			SELECT count(*) || ' ' || md5(string_agg(r::VARCHAR, '' ORDER BY r::VARCHAR)) FROM (FROM `+table+`) AS r WHERE run_id BETWEEN ? AND ?`, first, last))
	}
	return digests
}

// One warehouse has a history at once, and a random grouping from the start. The other has the same up to
// a random cutoff and another history after it, in several loads, and gains the grouping on the way.
func TestNoLaterCapsuleChangesAnInputACountOrAProbability(t *testing.T) {
	t.Parallel()
	for seed := range testkit.Seeds(2) {
		const runs = 20
		random := rand.New(rand.NewPCG(seed, 3))
		g, joins := randomGrouping(random), 2+random.IntN(4)
		cut := joins + 4 + random.IntN(9)
		t.Run(fmt.Sprint(g, " from run ", joins+1, " cut after ", cut), func(t *testing.T) {
			t.Parallel()
			whole, changed := schematest.Warehouse(t, afterwards), schematest.Warehouse(t, afterwards)
			g.add(t, whole)
			load(t, whole, newUnruly(t, 300+seed, runs).dir)
			runDue(t, whole)

			other := newUnrulyUntil(t, 300+seed, runs, cut)
			for i, folders := range [][]string{other.folders[:joins], other.folders[joins : joins+2], other.folders[joins+2:]} {
				if i == 1 {
					g.add(t, changed)
				}
				load(t, changed, other.dir, folders...)
				runDue(t, changed)
			}
			testkit.Equal(t, "up to the cut", fmt.Sprint(frozenIn(t, changed, joins+1, cut)), fmt.Sprint(frozenIn(t, whole, joins+1, cut)))
			later := frozenIn(t, whole, cut+1, runs)
			for i, found := range frozenIn(t, changed, cut+1, runs) {
				testkit.Equal(t, "the same after it", found == later[i], false)
			}
			testkit.Equal(t, "unlike a self-join", g.unlikeSelfJoin(t, changed), 0)
			testkit.Equal(t, "like one with another half-life", grouping{g.keys, g.halfLife + 1}.unlikeSelfJoin(t, changed) == 0, false)
			if seed == 0 {
				replayed, err := run.Replay(t.Context(), changed, "", progress.Display{})
				testkit.Check(t, err)
				testkit.Equal(t, "differences in a replay", fmt.Sprint(replayed.Differences), "[]")
			}
		})
	}
}

func TestContextMixAnswersAfterMillionsOfLikeOutcomes(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	mix, _ := sql.BuiltIn().Find("context-mix/1")
	plan, err := sql.PlanOf(mix.SQL)
	testkit.Check(t, err)
	for stayed, wanted := range map[string]float64{"1e8": 0.9999, "0": 0.0001} {
		inputs := fmt.Sprintf(`
			SELECT '' AS capsule_id, 1e8 AS all_n, 1e8 AS kind_n, 1e3 AS subject_state_n, 0 AS peer_n, 0 AS peer_s,
				%[1]s AS all_s, %[1]s AS kind_s, %[1]s / 1e5 AS subject_state_s, 1 AS share_3`, stayed)
		counted := func(round int) string {
			columns := ""
			for _, call := range plan[round].Calls {
				columns += fmt.Sprintf("{'n': 1e8, 's': %s, 'brier': 0} AS %s, ", stayed, call.Column())
			}
			return "(SELECT " + columns + ")"
		}
		testkit.Equal(t, stayed+" stayed", schematest.Value[float64](t, db, "SELECT probability FROM ("+plan.Rows(len(plan), inputs, counted)+")"), wanted)
		testkit.Equal(t, "the forecast that is counted", schematest.Value[bool](t, db, "SELECT mix BETWEEN 0 AND 1 FROM ("+plan.Rows(len(plan)-1, inputs, counted)+")"), true)
	}
}
