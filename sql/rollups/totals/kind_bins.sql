-- One row per kind and bin of the published probability: n predictions were scored, and s stayed.
SELECT kind, bin, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s, sum(probability_sum) AS probability_sum
FROM (
    FROM earlier_kind_bins
    UNION ALL
    SELECT kind, bin, n, s, probability_sum FROM levels WHERE predictor = 'published'
)
GROUP BY kind, bin;
