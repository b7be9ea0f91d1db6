-- One row per subject: its state now, and the open prediction of its next.
--
--   state: Its state at last_observed_at; null if each of its capsules is ambiguous or has no time.
--   since: When it was first observed in that state, with no other after.
--   last_observed_at: When it was last seen.
--   n_observations: The number of times at which it was observed, as in spells.
--   n_changes: The number of its rows in state_changes.
--   probability: PREDICTED: the published probability that its next observation shows the same state; null unless that prediction is open.
--   closes_at: The latest time at which that observation counts; null unless the prediction is open.
CREATE VIEW subjects AS
-- Each subject has one row that has not ended.
WITH latest AS (
    SELECT
        any_value(COLUMNS(['timeline_id', 'kind', 'subject_id', 'facet', 'state', 'started_at', 'last_observed_at', 'last_key'])) FILTER (ended_at IS NULL),
        coalesce(sum(n_observations), 0)::BIGINT AS n_observations,
        count(ended_at) AS n_changes
    FROM store.known_spells()
    GROUP BY subject_key
)
SELECT timeline_id, kind, subject_id, facet, state, started_at AS since, last_observed_at, n_observations, n_changes, probability, closes_at
FROM latest
LEFT JOIN store.open_predictions() ON capsule_key = last_key;
