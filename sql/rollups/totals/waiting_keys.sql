-- One row per unresolved prediction that a later run could still score, predictor and round: the groups in which it would count.
FROM unresolved_keys
WHERE meets_until >= (SELECT max(cutoff) FROM runs)
ORDER BY predictor, round, capsule_key;
