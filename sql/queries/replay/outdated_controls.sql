-- The new capsules whose run had another integrity control than the list $1, or another mirror for their kind.
CREATE OR REPLACE TEMP TABLE outdated AS
SELECT capsule_key
FROM arrivals
JOIN runs USING (run_id)
WHERE is_new AND [v FOR v IN controls IF starts_with(v, kind || '/') OR starts_with(v, 'integrity/')]
    <> [v FOR v IN $1::VARCHAR[] IF starts_with(v, kind || '/') OR starts_with(v, 'integrity/')]
