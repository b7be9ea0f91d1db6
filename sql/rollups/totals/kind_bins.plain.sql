SELECT kind, bin, count(*) AS n, sum(s) AS s, sum(probability_sum) AS probability_sum
FROM plain_levels
WHERE predictor = 'published'
GROUP BY kind, bin;
