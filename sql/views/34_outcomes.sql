-- One row per capsule with a reaction: what became of its prediction.
CREATE VIEW outcomes AS
SELECT capsule_id, kind, status, observation_id, outcome, scored_at, timeline_id
FROM store.known_results;
