-- One row per subject and family with evidence at the reference time.
--
--   score: the mean weight of its items. Stale items stay in, so that ageing never raises it.
--   floor_score: what the score comes to once they are all stale.
SELECT
    subject, family,
    any_value(weight) AS weight,
    exact_mean(sum(exact(fresh_weight * trust_freshness(epoch_us(reference_time) - observed_us, decay, floor))), count(*)) AS score,
    exact_mean(sum(exact(fresh_weight * CASE WHEN decay > 0 THEN floor ELSE 1 END)), count(*)) AS floor_score,
    count(*) AS n_items,
    sum(is_burst::INTEGER)::BIGINT AS n_bursts,
    sum(is_first_of_source::INTEGER)::BIGINT AS n_new_sources
FROM trust_items
JOIN families USING (family)
CROSS JOIN cycle
WHERE observed_us <= epoch_us(reference_time)
GROUP BY subject, family;
