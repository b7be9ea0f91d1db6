-- One row per subject with evidence at the reference time: one cycle of the index.
WITH whole_set AS (
    SELECT sum(exact(weight)) AS total_weight, count(*) AS all_families FROM families
),
subjects AS (
    SELECT
        subject,
        sum(exact(weight * score)) AS weighted_scores,
        sum(exact(weight * floor_score)) AS weighted_floors,
        sum(n_items)::BIGINT AS n_items,
        count(*)::INTEGER AS n_families,
        sum(n_new_sources)::INTEGER AS n_sources
    FROM trust_families
    GROUP BY subject
),
limited AS (
    SELECT
        subject, subjects.n_items, subjects.n_families, subjects.n_sources,
        trust_scale(weighted_scores, total_weight) AS raw,
        trust_scale(weighted_floors, total_weight) AS floor_index,
        trust_limit(raw, previous.index_value) AS index_value,
        trust_confidence(subjects.n_families / all_families, subjects.n_sources / all_sources) AS confidence
    FROM subjects
    LEFT JOIN earlier_trust_scores AS previous USING (subject)
    CROSS JOIN whole_set
    CROSS JOIN settings
)
SELECT
    subject, index_value,
    CASE WHEN index_value < 10 THEN 'suppressed' ELSE band END AS band,
    confidence, raw AS raw_index, floor_index, n_items, n_families, n_sources
FROM limited
ASOF LEFT JOIN bands ON index_value >= bands.lowest;
