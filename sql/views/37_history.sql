-- One row per capsule, from its state to its score. Start here.
--
--   day: The UTC date of the run in which the capsule arrived; null while it waits for one.
--   predictor: The predictor whose probability is published.
CREATE VIEW history AS
SELECT
    capsule_id, kind, subject_id, facet_v1(claim, facet_member) AS facet, capsule.state, capsule.observed_at,
    utc_date_v1(cutoff) AS day,
    cutoff, predictor, probability,
    store.status_of(status, cutoff, closes_at, (SELECT max(cutoff) FROM store.known_runs)) AS status,
    next_state, outcome,
    brier_v1(probability, outcome) AS brier,
    CASE WHEN outcome IS NOT NULL THEN resolved_at END AS scored_at
FROM store.known_capsules AS capsule
LEFT JOIN store.runs USING (run_id)
LEFT JOIN store.reactions USING (capsule_key)
LEFT JOIN store.predictions USING (prediction_key)
LEFT JOIN store.known_outcomes USING (capsule_key);
