-- One row per prediction that the known runs scored.
CREATE VIEW store.known_scored AS
SELECT capsule_key, reactions.run_id, make_timestamp(epoch_us(scored_at))::DATE AS day, subject_key, prediction_key, outcome, kind_n
FROM store.reactions
JOIN store.known_outcomes USING (capsule_key)
WHERE status = 'scored';
