-- The views that a warehouse makes from its own tables, made here from the files.
CREATE MACRO store.is_known(moment) AS getvariable('as_of') IS NULL OR moment <= getvariable('as_of')::TIMESTAMPTZ;

CREATE VIEW runs AS
SELECT run_id, cutoff, utc_date(cutoff) AS day, * EXCLUDE (run_id, cutoff) FROM store.known_runs;

CREATE VIEW capsules AS
SELECT * EXCLUDE (day, cutoff, is_shown) FROM files.capsules WHERE store.is_known(cutoff);

CREATE VIEW reactions AS
SELECT * EXCLUDE (day, is_shown, subject_id, facet, state, observed_at, meets_until) FROM files.reactions WHERE store.is_known(cutoff);

CREATE VIEW prediction_inputs AS SELECT * EXCLUDE (day) FROM files.prediction_inputs WHERE store.is_known(cutoff);
CREATE VIEW predictions AS SELECT * EXCLUDE (day) FROM files.predictions WHERE store.is_known(cutoff);
CREATE VIEW state_counts AS SELECT * EXCLUDE (day, cutoff) FROM files.state_counts WHERE store.is_known(cutoff);

CREATE VIEW probes AS
SELECT capsule_id, probed_at, run_id, is_live, result, reason, counterfactual, timeline_id
FROM files.probes
JOIN store.known_runs USING (cutoff);

-- Format 1 had no meets_until or resolved_at. Its rules gave the first, and the day's end stands for the second.
CREATE VIEW store.frozen AS
SELECT * REPLACE (coalesce(meets_until, last_meeting_v1(cutoff)) AS meets_until) FROM files.reactions WHERE store.is_known(cutoff);

CREATE VIEW store.resolutions AS
FROM (
    SELECT capsule_id, status AS resolution, observation_id, outcome, scored_at, coalesce(resolved_at, scored_at, known_at) AS resolved_at
    FROM files.outcomes
    WHERE status IN ('scored', 'superseded', 'ambiguous')
)
WHERE store.is_known(resolved_at);

CREATE VIEW outcomes AS
SELECT
    capsule_id, kind, store.status_of(resolution, closes_at, meets_until, (SELECT max(cutoff) FROM store.known_runs)) AS status,
    observation_id, outcome, scored_at, timeline_id
FROM store.frozen
LEFT JOIN store.resolutions USING (capsule_id);

CREATE VIEW history AS
SELECT
    frozen.capsule_id, kind, subject_id, facet, state, observed_at, day, cutoff, predictor, probability,
    store.status_of(resolution, closes_at, meets_until, (SELECT max(cutoff) FROM store.known_runs)) AS status,
    next_state, outcome, brier(probability, outcome) AS brier, scored_at, timeline_id, observation_id
FROM store.frozen
LEFT JOIN store.resolutions USING (capsule_id)
LEFT JOIN (SELECT capsule_id AS observation_id, state AS next_state FROM files.reactions) USING (observation_id);

CREATE VIEW scores AS
SELECT
    capsule_id, kind, predictor, probability, outcome, brier, log_loss, cutoff, scored_at,
    is_hindcast(recorded_at, observation_at) AS is_hindcast, timeline_id, is_warm
FROM files.scores
JOIN (SELECT cutoff, recorded_at FROM store.runs) USING (cutoff)
LEFT JOIN (
    SELECT capsule_id, observation_at
    FROM store.resolutions
    JOIN (SELECT capsule_id AS observation_id, observed_at AS observation_at FROM files.reactions) USING (observation_id)
) USING (capsule_id)
WHERE store.is_known(scored_at);

-- The files have the scoreboard at each day's end.
CREATE VIEW scoreboard AS
SELECT * EXCLUDE (day, known_at)
FROM files.scoreboard
WHERE known_at = (SELECT max(known_at) FROM files.scoreboard WHERE store.is_known(known_at));

CREATE VIEW control_tally AS
SELECT run_id, cutoff, kind, control, result, count(*) AS n
FROM (
    SELECT
        run_id, cutoff, kind, unnest(['integrity_control', 'negative_control']) AS control, unnest([integrity_control, negative_control]) AS result
    FROM reactions
)
WHERE result IS NOT NULL
GROUP BY ALL;

-- An interval is clustered by subject, and so is null if it would rest on a withheld one.
CREATE VIEW comparisons AS
WITH warm AS MATERIALIZED (
    SELECT capsule_id, timeline_id, day, predictor, coarse(brier) AS brier FROM files.scores WHERE is_warm AND store.is_known(scored_at)
),
clusters AS (
    SELECT
        a.predictor AS predictor_a, b.predictor AS predictor_b, ['both', 'subject', 'day'][1 + grouping(a.timeline_id, a.day)] AS clustering,
        count(*) AS size, sum(a.brier - b.brier) AS difference
    FROM warm AS a
    JOIN warm AS b ON a.capsule_id = b.capsule_id AND a.predictor < b.predictor
    GROUP BY a.predictor, b.predictor, GROUPING SETS ((a.timeline_id, a.day), a.timeline_id, a.day)
),
moments AS (
    SELECT
        'capsules' AS part, predictor_a, predictor_b, clustering, count(*) AS clusters, sum(size)::BIGINT AS n, sum(difference) AS total,
        sum(difference * difference) AS squares, sum(size * difference) AS products, sum(size * size) AS sizes
    FROM clusters
    GROUP BY ALL
)
SELECT
    part AS forecast_set, predictor_a, predictor_b, n, brier_difference,
    CASE WHEN is_whole THEN ci_low END AS ci_low,
    CASE WHEN is_whole THEN ci_high END AS ci_high,
    CASE WHEN is_whole THEN verdict END AS verdict
FROM comparisons('moments'), (SELECT count(timeline_id) = count(*) AS is_whole FROM warm);

-- What the rest, which are a warehouse's own statements, read. Here a capsule's key is its id, and a subject's is its timeline's.
CREATE VIEW store.capsules AS SELECT capsule_id AS capsule_key, capsule_id FROM files.reactions;
CREATE VIEW store.known_capsules AS FROM main.capsules WHERE body IS NOT NULL;
CREATE VIEW store.known_published AS SELECT capsule_id AS capsule_key, probability FROM store.frozen;

CREATE MACRO store.open_predictions() AS TABLE
SELECT capsule_id AS capsule_key, probability, closes_at
FROM store.frozen
ANTI JOIN store.resolutions USING (capsule_id)
WHERE store.status_of(NULL, closes_at, meets_until, (SELECT max(cutoff) FROM store.known_runs)) = 'open';

CREATE MACRO store.known_spells() AS TABLE
WITH spell_readings AS NOT MATERIALIZED (
    SELECT timeline_id AS subject_key, capsule_id AS capsule_key, * FROM store.frozen WHERE is_shown
)
FROM (SELECT DISTINCT subject_key, timeline_id, kind, subject_id, facet FROM spell_readings)
LEFT JOIN spells_of('spell_readings', 'store.capsules') USING (subject_key)
LEFT JOIN (SELECT run_id AS next_run_id, cutoff FROM store.known_runs) USING (next_run_id);

CREATE VIEW rollup.levels AS
WITH forecasts AS (
    SELECT
        {'run_id': run_id, 'kind': kind, 'is_hindcast': is_hindcast, 'is_warm': is_warm} AS part,
        predictor, round(probability, 4) AS level, probability, reference, outcome, count(*) AS n
    FROM main.scores
    JOIN (SELECT run_id, cutoff AS scored_at FROM store.runs) USING (scored_at)
    JOIN (SELECT capsule_id, probability AS reference FROM files.scores WHERE starts_with(predictor, 'kind-base-rate/')) USING (capsule_id)
    GROUP BY ALL
)
SELECT unnest(part), * EXCLUDE (part) FROM levels_of('forecasts');

CREATE VIEW rollup.level_totals AS FROM rollup.levels;

-- An export has no imported forecasts.
CREATE VIEW forecast.imported_scores AS
SELECT '' AS part, '' AS predictor, 0e0 AS level, 0e0 AS probability, 0e0 AS reference, 0 AS outcome, 1 AS n, NULL::TIMESTAMPTZ AS resolved_at WHERE false;
