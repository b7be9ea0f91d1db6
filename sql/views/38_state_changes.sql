-- One row per change of a subject's state: the end of one of its spells.
--
--   from_state: The state at the subject's previous time.
--   to_state: The state at observed_at.
--   previous_observed_at: The time of from_state.
--   capsule_id: The capsule that shows to_state.
--   previous_capsule_id: The capsule that shows from_state. capsule_diff(previous_capsule_id, capsule_id) lists the fields that differ.
--   day: The UTC date on which capsule_id arrived, which can be days after observed_at; null while it waits for a run.
--   cutoff: The cutoff of the run in which it arrived.
--   probability: PREDICTED: the published probability that from_state would stay, so the higher, the more surprising. Null unless it was frozen before capsule_id arrived.
CREATE VIEW state_changes AS
SELECT
    kind, subject_id, facet,
    state AS from_state,
    next_state AS to_state,
    ended_at AS observed_at,
    last_observed_at AS previous_observed_at,
    capsule.capsule_id,
    timeline_id,
    previous.capsule_id AS previous_capsule_id,
    utc_date(arrival.cutoff) AS day,
    arrival.cutoff,
    CASE WHEN given.cutoff < arrival.cutoff OR arrival.cutoff IS NULL THEN given.probability END AS probability
FROM store.known_spells()
LEFT JOIN store.known_published AS arrival ON arrival.capsule_key = next_key
LEFT JOIN store.known_published AS given ON given.capsule_key = last_key
JOIN (SELECT capsule_key, capsule_id FROM store.capsules) AS capsule ON capsule.capsule_key = next_key
JOIN (SELECT capsule_key, capsule_id FROM store.capsules) AS previous ON previous.capsule_key = last_key;
