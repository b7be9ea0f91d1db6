-- One row per day of these runs, with its last run. part numbers the days from 1.
SELECT utc_date(cutoff) AS day, max(run_id) AS run_id, (row_number() OVER (ORDER BY day))::INTEGER AS part
FROM runs
GROUP BY day;
