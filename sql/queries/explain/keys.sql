-- One row per capsule id that starts with $3, and so has a prefix from $1 to $2: the key of the copy with the reaction.
SELECT capsule_key
FROM store.known_capsules
-- The keys are found first, so that only the ids near them are read.
SEMI JOIN (SELECT capsule_key FROM store.capsules WHERE id_prefix BETWEEN $1::UINTEGER AND $2::UINTEGER) USING (capsule_key)
WHERE starts_with(capsule_id, $3)
