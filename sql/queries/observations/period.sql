-- The period and phase of runs, in microseconds, from the gaps between a subject's readings. $1 is the period, if it was given.
--
-- The period is a day, unless a tenth of the gaps lie within one date. Then it is the round figure that fits the shortest
-- tenth of them. Runs end on that grid, or halfway between if fewer readings would then share a run. With no gaps both are 0.
WITH gaps AS MATERIALIZED (
    SELECT epoch_us(observed_at) AS later, lag(later) OVER (PARTITION BY subject_hash ORDER BY observed_at) AS earlier
    FROM ready
    QUALIFY earlier < later
),
round_figures AS (
    SELECT unnest([1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600, 7200, 10800, 14400, 21600, 28800, 43200, 86400])::BIGINT * 1000000 AS period
),
shortest AS (
    SELECT count(*) AS n, count_if(floor(earlier / 864e8) = floor(later / 864e8)) AS same_date, quantile_disc(later - earlier, 0.1) AS gap FROM gaps
),
chosen AS (
    SELECT coalesce($1::BIGINT, CASE
        WHEN n = 0 THEN 0
        WHEN same_date * 10 < n THEN 86400000000
        ELSE (SELECT coalesce(max(period), 1000000) FROM round_figures WHERE period <= 1.25 * gap)
    END) AS period
    FROM shortest
)
SELECT period, CASE
    WHEN period < 86400000000
        AND count_if(floor(earlier / period - 0.5) = floor(later / period - 0.5)) < count_if(floor(earlier / period) = floor(later / period))
    THEN period // 2
    ELSE 0
END AS phase
FROM chosen
LEFT JOIN gaps ON period < 86400000000
GROUP BY period
