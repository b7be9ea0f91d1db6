-- One row per unresolved prediction that a later run could still resolve.
FROM pending
ANTI JOIN outcomes USING (capsule_key)
WHERE meets_until >= (SELECT max(cutoff) FROM runs)
ORDER BY capsule_key;
