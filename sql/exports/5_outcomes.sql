-- One row per prediction whose status changed that day. A capsule's latest row is its status now.
--
--   day: The UTC date on which the status changed.
--   known_at: That day's last cutoff.
--   observation_id: The id of the capsule that scored the prediction; null unless scored, and if either is withheld.
--   resolved_at: The cutoff of the run that scored it, or found it superseded or ambiguous; null otherwise.
SELECT this_day().day AS day, getvariable('as_of') AS known_at, *
FROM day_outcomes
POSITIONAL JOIN (SELECT resolved_at FROM store.known_statuses)
