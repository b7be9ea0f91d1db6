-- Gives each fresh row the time of its index, which is its run's cutoff. $1 is the period and $2 its phase, in microseconds.
--
-- Each day is cut into periods, and a row's run ends with its period, or now if that is not over. A period in which a subject is
-- read twice, at least half a period apart, is cut in the middle too: that is a monitor's jitter. A late row keeps its own cutoff,
-- so that a rebuild can place it. Corrections come just after all that is signed, and join the next run; if what they
-- correct has not arrived yet, an index without batches gives that a run first.
DROP TABLE ready;
DROP TABLE restated;
CREATE TEMP TABLE placed AS
WITH timed AS (
    SELECT
        *,
        epoch_us(observed_at) AS moment,
        epoch_us(utc_date(observed_at)) AS midnight,
        midnight + $2::BIGINT + ((moment - midnight - $2::BIGINT + $1::BIGINT) // $1::BIGINT - 1) * $1::BIGINT AS start
    FROM fresh
    WHERE NOT is_correction
),
jittered AS (
    SELECT DISTINCT midnight, start
    FROM (FROM timed SEMI JOIN (SELECT subject_hash, start FROM timed GROUP BY ALL HAVING count(*) > 1) USING (subject_hash, start))
    QUALIFY 2 * (moment - lag(moment) OVER (PARTITION BY subject_hash, midnight, start ORDER BY moment)) >= $1::BIGINT
),
ordinary AS (
    SELECT
        timed.*,
        least(
            CASE WHEN jittered.start IS NOT NULL AND moment < timed.start + $1::BIGINT // 2 THEN timed.start + $1::BIGINT // 2 ELSE timed.start + $1::BIGINT END - 1,
            timed.midnight + 86400000000 - 1,
            epoch_us(getvariable('now'))
        ) AS cutoff
    FROM timed
    LEFT JOIN jittered ON jittered.midnight = timed.midnight AND jittered.start = timed.start
),
signed AS (
    SELECT
        epoch_us(greatest((SELECT max(as_of) FROM store.indexes), (SELECT max(cutoff) FROM store.runs))) AS latest,
        EXISTS (FROM fresh WHERE is_correction AND NOT has_arrived) AS needs_a_run
)
SELECT make_timestamptz(cutoff) AS as_of, 'almanac.observation-index/1' AS schema, kind, subject, observed_at, state, claim FROM ordinary
UNION ALL
SELECT make_timestamptz(latest + 1), 'almanac.observation-index/1', '', '', getvariable('now'), '', NULL FROM signed WHERE needs_a_run
UNION ALL
SELECT make_timestamptz(latest + 1 + needs_a_run::INTEGER), 'almanac.correction-index/1', kind, subject, observed_at, state, claim
FROM fresh, signed
WHERE is_correction
