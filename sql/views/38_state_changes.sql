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
WITH both_ends AS (
    SELECT *, unnest([last_key, next_key]) AS capsule_key
    FROM store.known_spells()
    WHERE ended_at IS NOT NULL
),
-- All is looked up in one join: in a second, the engine would hash every capsule.
facts AS (
    SELECT capsule_key, capsule_id AS id FROM store.capsules
    UNION ALL BY NAME
    SELECT capsule_key, probability FROM store.known_published
)
SELECT
    kind, subject_id, facet,
    state AS from_state,
    next_state AS to_state,
    ended_at AS observed_at,
    last_observed_at AS previous_observed_at,
    any_value(id) FILTER (capsule_key = next_key) AS capsule_id,
    timeline_id,
    any_value(id) FILTER (capsule_key = last_key) AS previous_capsule_id,
    utc_date(cutoff) AS day,
    cutoff,
    any_value(probability) FILTER (capsule_key = last_key AND last_run_id < next_run_id) AS probability
FROM both_ends
JOIN facts USING (capsule_key)
GROUP BY kind, subject_id, facet, state, next_state, ended_at, last_observed_at, timeline_id, cutoff;
