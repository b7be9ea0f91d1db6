-- One row per prediction whose status changed that day. A capsule's latest row is its status now.
--
--   day: The UTC date on which the status changed.
--   known_at: That day's last cutoff.
--   observation_id: The id of the capsule that scored the prediction; null unless scored, and if either is withheld.
SELECT getvariable('day') AS day, getvariable('last_cutoff') AS known_at, capsule_id, kind, status, observation_id, outcome, scored_at
FROM changed
