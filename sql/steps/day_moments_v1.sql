-- One row per day, pair of predictors and clustering: the moments of their differences.
-- A day can have several runs, so the days that these runs touch are derived again.
WITH scored AS (FROM rescored_v1), answers AS (FROM answers_v1)
FROM carried_day_moments WHERE day < (SELECT utc_date_v1(min(cutoff)) FROM span)
UNION ALL BY NAME
FROM day_moments_of_v1('scored', 'answers');
