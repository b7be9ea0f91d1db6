-- One row per subject and run that observes it: its track up to that observation.
--
-- A run gives a track one observation: the subject's latest capsule that is not superseded, ambiguous or dated after the cutoff.
--
--   tick: the observation's number, from 1. spell_tick and spell_at are those of the first in the present spell of one state.
--   visits: the observations in this state, of which stays followed one in the same state.
--   all_H: the weights of all observations, with a half-life of H ticks; same_H of those in this state; changed_H of those that differed from the one before.
WITH observed AS (
    FROM windows
    WHERE status IS NULL AND (observed_at > cutoff) IS NOT TRUE
    QUALIFY row_number() OVER (PARTITION BY subject_key, run_id ORDER BY observed_at DESC NULLS LAST, state) = 1
),
brought AS (
    FROM earlier_track_totals
    SEMI JOIN observed USING (subject_key)
    QUALIFY tick = max(tick) OVER (PARTITION BY subject_key)
),
numbered AS (
    SELECT
        subject_key, run_id, kind, observed.state, observed.observed_at,
        coalesce(brought.tick, 0) AS base,
        coalesce(brought.tick, 0) + row_number() OVER track AS tick,
        lag(observed.state, 1, brought.state) OVER track AS previous_state,
        lag(observed.observed_at, 1, brought.observed_at) OVER track AS previous_at
    FROM observed
    LEFT JOIN brought USING (subject_key)
    WINDOW track AS (PARTITION BY subject_key ORDER BY run_id)
),
-- Sums are taken in the units of the tick that was brought forward, and then decayed to each row's own.
weighed AS (
    SELECT
        *,
        ((state = previous_state) IS TRUE)::INTEGER AS stayed,
        ((state <> previous_state) IS TRUE)::INTEGER AS changed,
        decay(decay_weight(tick, 3)::HUGEINT, tick, base, 3) AS weight_3,
        decay(decay_weight(tick, 10), tick, base, 10) AS weight_10,
        decay(decay_weight(tick, 50), tick, base, 50) AS weight_50
    FROM numbered
)
SELECT
    subject_key, run_id, kind, state, latest.observed_at, latest.tick, previous_state, previous_at,
    coalesce(max(CASE WHEN stayed = 0 THEN latest.tick END) OVER track, brought.spell_tick) AS spell_tick,
    CASE
        WHEN min(stayed) OVER track = 1 THEN brought.spell_at
        ELSE (last_value(CASE WHEN stayed = 0 THEN [latest.observed_at] END IGNORE NULLS) OVER track)[1]
    END AS spell_at,
    coalesce(own.visits, 0) + count(*) OVER in_state AS visits,
    coalesce(own.stays, 0) + (sum(stayed) OVER in_state)::BIGINT AS stays,
    decay(coalesce(brought.all_3, 0) + sum(weight_3) OVER track, base, latest.tick, 3)::BIGINT AS all_3,
    decay(coalesce(brought.all_10, 0) + (sum(weight_10) OVER track)::BIGINT, base, latest.tick, 10) AS all_10,
    decay(coalesce(brought.all_50, 0) + (sum(weight_50) OVER track)::BIGINT, base, latest.tick, 50) AS all_50,
    decay(coalesce(brought.changed_3, 0) + sum(changed * weight_3) OVER track, base, latest.tick, 3)::BIGINT AS changed_3,
    decay(coalesce(brought.changed_10, 0) + (sum(changed * weight_10) OVER track)::BIGINT, base, latest.tick, 10) AS changed_10,
    decay(coalesce(brought.changed_50, 0) + (sum(changed * weight_50) OVER track)::BIGINT, base, latest.tick, 50) AS changed_50,
    decay(coalesce(decay(own.same_3, own.tick, base, 3), 0) + sum(weight_3) OVER in_state, base, latest.tick, 3)::BIGINT AS same_3,
    decay(coalesce(decay(own.same_10, own.tick, base, 10), 0) + (sum(weight_10) OVER in_state)::BIGINT, base, latest.tick, 10) AS same_10,
    decay(coalesce(decay(own.same_50, own.tick, base, 50), 0) + (sum(weight_50) OVER in_state)::BIGINT, base, latest.tick, 50) AS same_50
FROM weighed AS latest
LEFT JOIN earlier_track_totals AS own USING (subject_key, state)
LEFT JOIN (SELECT * EXCLUDE (state) FROM brought) AS brought USING (subject_key)
WINDOW
    track AS (PARTITION BY subject_key ORDER BY run_id ROWS UNBOUNDED PRECEDING),
    in_state AS (PARTITION BY subject_key, state ORDER BY run_id ROWS UNBOUNDED PRECEDING);
