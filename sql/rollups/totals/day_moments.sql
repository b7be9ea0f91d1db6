-- One row per day, pair of predictors and clustering: the moments of their differences on warm predictions.
-- A day can have several runs, so the days that these runs touch are derived again.
WITH cases AS (FROM rescored WHERE is_warm), given AS (FROM scored_answers)
FROM earlier_day_moments WHERE day < (SELECT utc_date(min(cutoff)) FROM runs)
UNION ALL BY NAME
FROM day_moments_of('cases', 'given');
