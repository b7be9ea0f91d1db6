-- One row per new capsule: the window in which its next observation counts,
-- and its status if it can never be scored.
--
--   meets_until: the latest cutoff at which it still meets arriving capsules.
WITH new_capsules AS (
    SELECT
        capsule_key, run_id, cutoff, subject_key, kind, state, observed_at, is_ambiguous,
        -- A run's own capsules count, unless they are dated after its cutoff.
        max(CASE WHEN observed_at <= cutoff THEN observed_at END)
            OVER (PARTITION BY subject_key ORDER BY run_id) AS latest_in_these_runs
    FROM readings
    WHERE is_new
),
opening AS (
    SELECT
        new_capsules.*,
        window_days,
        greatest(latest_in_these_runs, earlier.latest_observed_at) AS latest_observed_at,
        plus_days(utc_date(observed_at), period_days) AS due_at,
        CASE WHEN due_at IS NOT NULL THEN greatest(due_at, cutoff) END AS opens_at
    FROM new_capsules
    LEFT JOIN kinds USING (kind)
    LEFT JOIN earlier_subject_totals AS earlier USING (subject_key)
)
SELECT
    capsule_key, run_id, cutoff, subject_key, kind, state, observed_at,
    opens_at,
    coalesce(plus_days(opens_at, window_days), plus_days(cutoff, 7)) AS closes_at,
    last_meeting(cutoff) AS meets_until,
    CASE
        WHEN latest_observed_at > observed_at THEN 'superseded'
        WHEN is_ambiguous THEN 'ambiguous'
    END AS status
FROM opening;
