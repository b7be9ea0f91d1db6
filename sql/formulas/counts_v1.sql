-- What counts_v1(...) in a predictor means. Almanac takes each such call out of the text, and answers it from this.
--
-- It is given events: call, half_life, key, run_id, and the n outcomes that the run scored in that group, of which s stayed,
-- with the sum of the forecast's Brier scores in whole units of 2^-20. The earlier table has each group's units after some earlier run.
-- It gives one row per group and run of the events: the counts up to and in that run. A half-life is in runs, and null for no decay.
CREATE MACRO counts_v1(events_table, earlier_table) AS TABLE
WITH count_steps AS (
    SELECT
        call, key, run_id, sum(n) AS n, sum(s) AS s, sum(brier) AS brier,
        -- Without decay the clock stands still.
        coalesce(half_life, 1) AS period,
        CASE WHEN half_life IS NULL THEN 0 ELSE run_id END AS tick
    FROM query_table(events_table)
    GROUP BY call, half_life, key, run_id
),
-- Sums are taken in the units of the group's first tick here, and then decayed to each row's own.
count_weights AS (
    SELECT *, min(tick) OVER (PARTITION BY call, key) AS base, decay_v1(decay_weight_v1(tick, period)::HUGEINT, tick, base, period) AS weight
    FROM count_steps
),
count_sums AS (
    SELECT
        call, key, step.run_id, decay_weight_v1(tick, period) AS unit,
        decay_v1(coalesce(decay_v1(earlier.n_units, least(earlier.run_id, base), base, period), 0) + sum(n * weight) OVER so_far, base, tick, period) AS n_units,
        decay_v1(coalesce(decay_v1(earlier.s_units, least(earlier.run_id, base), base, period), 0) + sum(s * weight) OVER so_far, base, tick, period) AS s_units,
        decay_v1(coalesce(decay_v1(earlier.brier_units, least(earlier.run_id, base), base, period), 0) + sum(brier * weight) OVER so_far, base, tick, period) AS brier_units
    FROM count_weights AS step
    LEFT JOIN query_table(earlier_table) AS earlier USING (call, key)
    WINDOW so_far AS (PARTITION BY call, key ORDER BY step.run_id ROWS UNBOUNDED PRECEDING)
)
SELECT * EXCLUDE (unit), n_units::DOUBLE / unit AS n, s_units::DOUBLE / unit AS s, brier_units::DOUBLE / unit / 1048576 AS brier
FROM count_sums;
