-- One row per cutoff that has no run yet, up to the clock, and whether it waits for batches.
--
-- The Hub gets an index days before the site serves its batches, and a run made
-- without them would spoil most scores. So a cutoff waits, and all later ones
-- with it, while its index is the first to list a batch that is not verified.
WITH unlisted_days AS (
    SELECT max(as_of) AS cutoff
    FROM batches
    ANTI JOIN first_listings USING (batch_root)
    GROUP BY utc_date(as_of)
),
cutoffs AS (
    SELECT as_of AS cutoff FROM indexes WHERE schema IS DISTINCT FROM 'almanac.correction-index/1' -- corrections join the next run
    UNION
    SELECT cutoff FROM unlisted_days
),
awaited AS (
    SELECT as_of AS cutoff, count(*) AS awaited_batches
    FROM first_listings
    ANTI JOIN batches USING (batch_root)
    GROUP BY as_of
),
-- Once the site has moved on, the awaited batches have been overwritten. An index dated after the clock does not show that.
moved_on AS (
    SELECT coalesce(max(as_of), '-infinity') AS as_of
    FROM first_listings
    SEMI JOIN batches USING (batch_root)
    WHERE as_of <= (SELECT checked_at FROM clock)
)
SELECT
    cutoff,
    coalesce(awaited_batches, 0) AS awaited_batches,
    plus_days(cutoff, 7) AS waits_until,
    bool_or(awaited_batches IS NOT NULL AND moved_on.as_of <= cutoff AND checked_at < plus_days(cutoff, 7))
        OVER (ORDER BY cutoff) AS is_waiting
FROM cutoffs
LEFT JOIN awaited USING (cutoff)
CROSS JOIN moved_on
CROSS JOIN clock
WHERE cutoff > (SELECT coalesce(max(cutoff), '-infinity') FROM earlier_runs) AND cutoff <= checked_at;
