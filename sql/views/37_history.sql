-- One row per capsule, from its state to its score. Start here.
--
--   day: The UTC date of the run in which the capsule arrived; null while it waits for one.
--   predictor: The predictor whose probability is published.
CREATE VIEW history AS
-- A filter on subject_id reads the short list of subjects, and from there only integer keys.
SELECT
    capsule.capsule_id, subject.kind, subject.subject_id, facet, reaction.state, reaction.observed_at,
    utc_date(cutoff) AS day,
    cutoff, predictor, probability,
    store.status_of(status, closes_at, meets_until, (SELECT max(cutoff) FROM store.known_runs)) AS status,
    next_state, outcome,
    brier(probability, outcome) AS brier,
    scored_at, timeline_id,
    observation.capsule_id AS observation_id
FROM store.timelines AS subject
JOIN store.reactions AS reaction USING (subject_key)
JOIN store.known_runs AS run ON run.run_id = reaction.run_id
-- With one key the engine would build an array as long as the keys are apart.
JOIN store.predictions AS prediction ON prediction.prediction_key = reaction.prediction_key AND prediction.run_id = reaction.run_id
JOIN store.capsules AS capsule USING (capsule_key)
LEFT JOIN store.known_outcomes USING (capsule_key)
LEFT JOIN store.capsules AS observation ON observation.capsule_key = observation_key
UNION ALL BY NAME
SELECT capsule_id, kind, subject_id, facet, state, observed_at, timeline_id
FROM store.waiting_readings();
