-- One row per capsule, from its state to its score. Start here.
--
--   day: The UTC date of the run in which the capsule arrived; null while it waits for one.
--   predictor: The predictor whose probability is published.
CREATE VIEW history AS
WITH waiting AS (
    -- The bound lets the engine skip every capsule when no batch waits for a run.
    FROM store.capsules
    WHERE capsule_key >= (SELECT coalesce(min(first_key), 1::BIGINT << 62) FROM store.known_batches WHERE run_id IS NULL)
)
-- A filter on subject_id reads the short list of subjects, and from there only integer keys.
SELECT
    capsule_id, subject.kind, subject.subject_id, facet, reaction.state, reaction.observed_at,
    utc_date(cutoff) AS day,
    cutoff, predictor, probability,
    store.status_of(status, closes_at, meets_until, (SELECT max(cutoff) FROM store.known_runs)) AS status,
    next_state, outcome,
    brier(probability, outcome) AS brier,
    scored_at
FROM store.subjects AS subject
JOIN store.reactions AS reaction USING (subject_key)
JOIN store.known_runs AS run ON run.run_id = reaction.run_id
-- With one key the engine would build an array as long as the keys are apart.
JOIN store.predictions AS prediction ON prediction.prediction_key = reaction.prediction_key AND prediction.run_id = reaction.run_id
JOIN store.capsules USING (capsule_key)
LEFT JOIN store.known_outcomes USING (capsule_key)
UNION ALL BY NAME
SELECT capsule_id, waiting.kind, subject_id, facet(claim, kinds.facet) AS facet, state, observed_at
FROM waiting
JOIN store.known_batches AS batch USING (batch_key)
LEFT JOIN store.kinds ON kinds.kind = batch.kind
ANTI JOIN store.later_copies USING (capsule_key)
WHERE run_id IS NULL;
