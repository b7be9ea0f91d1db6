-- One row for a cycle: the mean index of its subjects, suppressed ones included, and their population standard deviation.
WITH centre AS (
    SELECT exact_mean(sum(exact(index_value)), count(*)) AS mean FROM trust_scores
)
SELECT
    count(*) AS n_subjects,
    sum(n_items)::BIGINT AS n_items,
    any_value(mean) AS market_index,
    -- A tenth of a difference keeps its square within the range of exact units.
    10 * sqrt(exact_mean(sum(exact(((index_value - mean) / 10) * ((index_value - mean) / 10))), count(*))) AS spread,
    min(index_value) AS lowest,
    max(index_value) AS highest,
    exact_mean(sum(exact(floor_index)), count(*)) AS market_floor
FROM trust_scores
CROSS JOIN centre;
