-- One row per new capsule: the window in which its next observation counts,
-- and its status if it can never be scored.
--
--   meets_until: the latest cutoff at which it still meets arriving capsules. Unless its kind says, that is
--     16 days after its own, or after its window if the period is longer than that.
WITH new_capsules AS (
    SELECT
        capsule_key, run_id, cutoff, subject_key, kind, state, observed_at, is_ambiguous,
        -- A run's own capsules count, unless they are dated after its cutoff.
        max(CASE WHEN observed_at <= cutoff THEN observed_at END)
            OVER (PARTITION BY subject_key ORDER BY run_id) AS latest_in_these_runs
    FROM readings
    WHERE is_new
),
-- The kind * stands for every kind that has no row of its own.
schedules AS (
    SELECT arrived.kind, period_days, window_days, meet_days
    FROM (SELECT DISTINCT kind FROM readings) AS arrived
    JOIN kinds ON kinds.kind = CASE WHEN arrived.kind IN (SELECT kind FROM kinds) THEN arrived.kind ELSE '*' END
),
opening AS (
    SELECT
        new_capsules.*,
        period_days, window_days, meet_days,
        greatest(latest_in_these_runs, earlier.latest_observed_at) AS latest_observed_at,
        -- A period of whole days counts from the observation's midnight, and any other from its time.
        CASE
            WHEN period_days = trunc(period_days) THEN days_after(utc_date(observed_at), period_days)
            ELSE days_after(observed_at, period_days)
        END AS due_at,
        CASE WHEN due_at IS NOT NULL THEN greatest(due_at, cutoff) END AS opens_at
    FROM new_capsules
    LEFT JOIN schedules USING (kind)
    LEFT JOIN earlier_subject_totals AS earlier USING (subject_key)
)
SELECT
    capsule_key, run_id, cutoff, subject_key, kind, state, observed_at,
    opens_at,
    coalesce(days_after(opens_at, window_days), plus_days(cutoff, 7)) AS closes_at,
    CASE
        WHEN meet_days IS NOT NULL THEN days_after(cutoff, meet_days)
        WHEN period_days > 16 THEN last_meeting(closes_at)
        ELSE last_meeting(cutoff)
    END AS meets_until,
    CASE
        WHEN latest_observed_at > observed_at THEN 'superseded'
        WHEN is_ambiguous THEN 'ambiguous'
    END AS status
FROM opening;
