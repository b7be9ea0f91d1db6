-- One row for a cycle: the mean index of its subjects, suppressed ones included, and their population standard deviation.
CREATE MACRO trust_market_v1(scores_table) AS TABLE
WITH centre AS (
    SELECT exact_mean_v1(sum(exact_v1(index_value)), count(*)) AS mean FROM query_table(scores_table)
)
SELECT
    count(*) AS n_subjects,
    sum(n_items)::BIGINT AS n_items,
    any_value(mean) AS market_index,
    -- A tenth of a difference keeps its square within the range of exact units.
    10 * sqrt(exact_mean_v1(sum(exact_v1(((index_value - mean) / 10) * ((index_value - mean) / 10))), count(*))) AS spread,
    min(index_value) AS lowest,
    max(index_value) AS highest,
    exact_mean_v1(sum(exact_v1(floor_index)), count(*)) AS market_floor
FROM query_table(scores_table)
CROSS JOIN centre;
