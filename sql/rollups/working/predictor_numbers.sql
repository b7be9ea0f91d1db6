-- One row per predictor of any run so far, with the published series: a number in the order of their names. Numbers sort and group faster than names.
SELECT predictor, (row_number() OVER (ORDER BY predictor))::SMALLINT AS number
FROM (SELECT DISTINCT unnest(list_append(predictors, 'published')) AS predictor FROM rosters);
