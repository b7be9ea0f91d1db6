-- One row per capsule: the counts known at its cutoff. They are null if its subject is withheld.
SELECT utc_date(cutoff) AS day, capsule_id, cutoff, kind, CASE WHEN is_shown THEN COLUMNS(* EXCLUDE (capsule_id, cutoff, kind, is_shown)) END
FROM stretch_inputs
POSITIONAL JOIN (SELECT is_shown FROM store.known_forecasts)
