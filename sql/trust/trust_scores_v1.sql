-- One row per subject with evidence at the reference time: one cycle of the index.
CREATE MACRO trust_scores_v1(family_scores_table, previous_table, families_table, bands_table, rules_table) AS TABLE
WITH whole_set AS (
    SELECT sum(exact_v1(weight)) AS total_weight, count(*) AS all_families FROM query_table(families_table)
),
subjects AS (
    SELECT
        subject,
        sum(exact_v1(weight * score)) AS weighted_scores,
        sum(exact_v1(weight * floor_score)) AS weighted_floors,
        sum(n_items)::BIGINT AS n_items,
        count(*)::INTEGER AS n_families,
        sum(n_new_sources)::INTEGER AS n_sources
    FROM query_table(family_scores_table)
    GROUP BY subject
),
limited AS (
    SELECT
        subject, subjects.n_items, subjects.n_families, subjects.n_sources,
        trust_scale_v1(weighted_scores, total_weight) AS raw,
        trust_scale_v1(weighted_floors, total_weight) AS floor_index,
        trust_limit_v1(raw, previous.index_value) AS index_value,
        trust_confidence_v1(subjects.n_families / all_families, subjects.n_sources / all_sources) AS confidence
    FROM subjects
    LEFT JOIN query_table(previous_table) AS previous USING (subject)
    CROSS JOIN whole_set
    CROSS JOIN query_table(rules_table)
)
SELECT
    subject, index_value,
    CASE WHEN index_value < 10 THEN 'suppressed' ELSE band END AS band,
    confidence, raw AS raw_index, floor_index, n_items, n_families, n_sources
FROM limited
ASOF LEFT JOIN query_table(bands_table) AS bands ON index_value >= bands.lowest;
