-- The scores of the imported set $1, apart by $2: day, group, or nothing.
WITH chosen AS NOT MATERIALIZED (
    SELECT * REPLACE (coalesce(CASE $2 WHEN 'day' THEN utc_date(resolved_at)::VARCHAR WHEN 'group' THEN question_group END, '') AS part)
    FROM forecast.imported_scores
    WHERE part = $1
),
tallies AS NOT MATERIALIZED (FROM levels_of('chosen'))
SELECT *, n AS n_warm, brier AS warm_brier, uncertainty AS warm_uncertainty
FROM scoreboard('tallies')
ORDER BY part, brier, predictor
