-- The lines of one volume of the subject lookup: each shown subject, and after it the
-- predictions that the volume's runs froze or resolved. Each comes with the first byte of the subject's id.
WITH shown AS (
    SELECT first_key, batch_root IN (FROM store.shown) AS is_shown FROM store.batches WHERE n_capsules > 0
),
resolved AS (
    SELECT capsule_key, status, outcome, CASE WHEN is_shown THEN next_state END AS next_state
    FROM store.outcomes
    ASOF LEFT JOIN shown ON observation_key >= first_key
    WHERE run_id BETWEEN getvariable('first_run') AND getvariable('last_run')
),
touched AS (
    SELECT capsule_key FROM store.reactions WHERE run_id BETWEEN getvariable('first_run') AND getvariable('last_run')
    UNION
    SELECT capsule_key FROM resolved
),
frozen AS (
    SELECT capsule_key, run_id, subject_key, prediction_key, state, observed_at, least(closes_at, meets_until) AS closes_at
    FROM store.reactions
    SEMI JOIN (SELECT capsule_key FROM touched ASOF JOIN shown ON capsule_key >= first_key WHERE is_shown) USING (capsule_key)
    WHERE run_id <= getvariable('last_run')
),
readings AS (
    SELECT subject_key, json_array(
        printf('%08x', id_prefix), epoch_ms(frozen.observed_at), epoch_ms(cutoff), frozen.state, probability,
        epoch_ms(closes_at), status, outcome, next_state
    )::VARCHAR AS line
    FROM frozen
    JOIN store.runs USING (run_id)
    JOIN store.predictions USING (run_id, prediction_key)
    JOIN store.capsules USING (capsule_key)
    LEFT JOIN resolved USING (capsule_key)
),
named AS (
    SELECT subject_key, timeline_id, json_object('timeline_id', timeline_id, 'kind', kind, 'subject_id', subject_id, 'facet', facet)::VARCHAR AS line
    FROM store.timelines
    SEMI JOIN readings USING (subject_key)
)
SELECT ('0x' || left(timeline_id, 2))::INTEGER AS key, line
FROM (
    SELECT timeline_id, false AS is_reading, line FROM named
    UNION ALL
    SELECT timeline_id, true, readings.line FROM readings JOIN named USING (subject_key)
)
ORDER BY timeline_id, is_reading, line
