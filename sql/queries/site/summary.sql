-- The figures of api/latest.json. All come from tallies and other rollups,
-- so that a day's export does not read all history.
WITH latest AS (
    SELECT count(*) AS runs, max(cutoff) AS cutoff, arg_max(recorded_at, run_id) AS computed_at FROM store.runs
),
still_open AS (
    SELECT count(*) AS n FROM rollup.waiting WHERE closes_at >= (SELECT cutoff FROM latest)
),
statuses AS (
    SELECT
        coalesce(sum(n_reactions), 0)::BIGINT AS predictions,
        coalesce(sum(n_scored), 0)::BIGINT AS scored,
        coalesce(sum(n_superseded), 0)::BIGINT AS superseded,
        coalesce(sum(n_ambiguous), 0)::BIGINT AS ambiguous,
        max(newest_observed_at) AS newest_observation_at
    FROM rollup.run_tallies
),
parts AS (
    SELECT
        'SCORED' AS label, kind, utc_date(cutoff)::VARCHAR AS day, is_hindcast,
        sum(n)::BIGINT AS n,
        sum(n_unchanged)::BIGINT AS n_unchanged,
        exact_mean(sum(brier_sum), sum(n)) AS brier,
        exact_mean(sum(reference_sum), sum(n)) AS reference_brier,
        coalesce(sum(n) FILTER (is_warm), 0)::BIGINT AS n_warm,
        1 - exact_mean(sum(brier_sum) FILTER (is_warm), n_warm) / nullif(exact_mean(sum(reference_sum) FILTER (is_warm), n_warm), 0) AS skill
    FROM rollup.tallies
    JOIN store.runs USING (run_id)
    WHERE predictor = 'published'
    GROUP BY GROUPING SETS (kind, day, is_hindcast)
),
coverage AS (
    SELECT
        'PREDICTED' AS label, runs, predictions, scored, superseded, ambiguous, still_open.n AS open,
        predictions - scored - superseded - ambiguous - still_open.n AS unscored,
        (SELECT coalesce(sum(n), 0)::BIGINT FROM parts WHERE is_hindcast) AS hindcasts
    FROM latest, statuses, still_open
),
-- A negative control's result can follow from the state, so withheld batches are not counted.
controls AS (
    SELECT 'PREDICTED' AS label, kind, control, result, sum(n)::BIGINT AS n
    FROM rollup.control_tallies
    JOIN store.batches USING (batch_key)
    WHERE control = 'integrity_control' OR batch_root IN (FROM store.shown)
    GROUP BY ALL
),
probed AS (
    SELECT 'PREDICTED' AS label, 'probe' AS control, result, count(*) AS n
    FROM (SELECT arg_max(result, probed_at) AS result FROM store.probes WHERE batch_root IN (FROM store.shown) GROUP BY capsule_id)
    GROUP BY result
),
turns AS (
    SELECT predictor, cutoff AS since
    FROM rollup.run_tallies
    JOIN store.runs USING (run_id)
    WHERE predictor IS NOT NULL
    QUALIFY predictor IS DISTINCT FROM lag(predictor) OVER (ORDER BY run_id)
),
board AS (
    SELECT 'SCORED' AS label, * EXCLUDE (forecast_set)
    FROM store.known_scoreboard
),
pairs AS (
    SELECT 'SCORED' AS label, predictor_a, predictor_b, n, brier_difference, ci_low, ci_high, verdict
    FROM comparisons
    WHERE forecast_set = 'capsules'
),
points AS (
    SELECT 'SCORED' AS label, predictor, method, probability_low, probability_high, mean_probability, observed_rate, n
    FROM calibration
    WHERE forecast_set = 'capsules'
),
kind_points AS (
    SELECT
        'SCORED' AS label, kind, 'published' AS predictor, 'binned' AS method, bin / 10 AS probability_low, (bin + 1) / 10 AS probability_high,
        exact_mean(probability_sum, n) AS mean_probability, s / n AS observed_rate, n
    FROM rollup.kind_bins
),
-- The rest names subjects, and so takes only capsules of shown batches.
shown AS (
    SELECT first_key, run_id AS arrived_in, batch_root IN (FROM store.shown) AS is_shown FROM store.known_batches WHERE n_capsules > 0
),
-- The outcomes of 0 on the last seven days that had any.
changed AS (
    SELECT capsule_key, observation_key, next_state, observation_at, cutoff AS scored_at
    FROM store.outcomes
    JOIN (
        FROM store.runs WHERE utc_date(cutoff)::VARCHAR IN (SELECT day FROM parts WHERE n > n_unchanged AND day IS NOT NULL ORDER BY day DESC LIMIT 7)
    ) USING (run_id)
    ASOF JOIN shown AS earlier ON capsule_key >= earlier.first_key
    ASOF JOIN shown AS later ON observation_key >= later.first_key
    WHERE outcome = 0 AND earlier.is_shown AND later.is_shown
),
-- An observation that scored several predictions is one change, from the latest of them.
changes AS (
    SELECT
        'SCORED' AS label, timeline_id, subject.kind, subject.subject_id, facet, reaction.state AS from_state, next_state AS to_state,
        reaction.observed_at AS previous_observed_at, observation_at AS observed_at, probability, scored_at, capsule_id
    FROM changed
    JOIN store.reactions AS reaction USING (capsule_key)
    JOIN store.predictions USING (run_id, prediction_key)
    JOIN store.timelines AS subject USING (subject_key)
    JOIN store.capsules AS observation ON observation.capsule_key = observation_key
    QUALIFY row_number() OVER (PARTITION BY observation_key ORDER BY reaction.observed_at DESC, reaction.run_id DESC, reaction.state) = 1
    ORDER BY scored_at DESC, probability DESC, timeline_id, capsule_id
    LIMIT 50
),
-- Each subject's latest open prediction. Here and below, names are joined last, to the few rows that need one.
likeliest AS (
    SELECT 'PREDICTED' AS label, timeline_id, kind, subject_id, facet, state, observed_at, probability
    FROM (
        SELECT subject_key, timeline_id, state, observed_at, probability
        FROM (
            FROM rollup.waiting
            ASOF JOIN shown ON capsule_key >= first_key
            WHERE is_shown AND closes_at >= (SELECT cutoff FROM latest)
            QUALIFY row_number() OVER (PARTITION BY subject_key ORDER BY observed_at DESC, run_id DESC, state) = 1
        )
        JOIN store.predictions USING (run_id, prediction_key)
        JOIN rollup.timelines USING (subject_key)
        ORDER BY probability, timeline_id
        LIMIT 50
    )
    JOIN store.subjects USING (subject_key)
),
-- A prediction of the last run in which a shown batch arrived.
example AS (
    SELECT 'PREDICTED' AS label, timeline_id, kind, subject_id, facet, state, observed_at, probability
    FROM (
        SELECT subject_key, timeline_id, state, observed_at, probability
        FROM (FROM store.reactions WHERE run_id = (SELECT max(arrived_in) FROM shown WHERE is_shown))
        ASOF JOIN shown ON capsule_key >= first_key
        JOIN store.predictions USING (run_id, prediction_key)
        JOIN rollup.timelines USING (subject_key)
        WHERE is_shown
        ORDER BY timeline_id, observed_at DESC, state
        LIMIT 1
    )
    JOIN store.subjects USING (subject_key)
)
SELECT
    computed_at, cutoff, newest_observation_at, coverage,
    (SELECT list(turns ORDER BY since) FROM turns) AS published_predictors,
    (SELECT list(board ORDER BY brier, predictor) FROM board) AS scoreboard,
    (SELECT list(pairs ORDER BY predictor_a, predictor_b) FROM pairs) AS comparisons,
    (SELECT list(points ORDER BY predictor, method, probability_low) FROM points) AS calibration,
    (SELECT list(kind_points ORDER BY kind, probability_low) FROM kind_points) AS calibration_by_kind,
    (SELECT list(changes ORDER BY scored_at DESC, probability DESC, timeline_id, capsule_id) FROM changes) AS latest_changes,
    (SELECT list(likeliest ORDER BY probability, timeline_id) FROM likeliest) AS likeliest_changes,
    (SELECT example FROM example) AS example,
    (SELECT list(parts ORDER BY kind) FROM parts WHERE kind IS NOT NULL) AS by_kind,
    (SELECT list(parts ORDER BY day) FROM parts WHERE day IS NOT NULL) AS by_day,
    (SELECT list(parts ORDER BY is_hindcast) FROM parts WHERE is_hindcast IS NOT NULL) AS by_hindcast,
    (SELECT list(controls ORDER BY kind, control, result) FROM controls) AS control_tally,
    (SELECT list(probed ORDER BY result) FROM probed) AS probes
FROM latest, statuses, coverage
