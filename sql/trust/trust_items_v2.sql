-- One row per item of evidence, with all that is known of it before a reference time is chosen.
-- Both windows look only backwards, so later evidence changes nothing here.
--
--   observed_us: its time, in microseconds since 1970.
--   is_burst: whether the window that ends at it holds too many items of its subject and source. The window includes its end and not its start.
--   fresh_weight: its weight before it ages.
--   is_first_of_source: true for one of the earliest items of each subject and source, so that counting these counts the sources.
WITH counted AS (
    SELECT
        subject, family, tier,
        epoch_us(observed_at) AS observed_us,
        count(*) OVER (feed RANGE (SELECT burst_hours * 3600000000 - 1 FROM settings) PRECEDING) AS n_in_window,
        row_number() OVER feed = 1 AS is_first_of_source
    FROM evidence
    WINDOW feed AS (PARTITION BY subject, source ORDER BY epoch_us(observed_at))
)
SELECT
    subject, family, observed_us,
    n_in_window > burst_threshold AS is_burst,
    tiers.weight * CASE WHEN is_burst THEN burst_multiplier ELSE 1 END AS fresh_weight,
    is_first_of_source
FROM counted
JOIN tiers USING (tier)
CROSS JOIN settings;
