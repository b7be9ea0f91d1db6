-- A signed index whose root or link does not hold.
SELECT index_sha256 || ': its ' || check_name || ' check failed' AS detail
FROM store.index_checks
WHERE NOT has_passed;
