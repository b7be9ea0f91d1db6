-- One row per prediction whose status changed that day. A capsule's latest row is its status now.
--
--   day: The UTC date on which the status changed.
--   known_at: That day's last cutoff.
--   observation_id: The id of the capsule that scored the prediction; null unless scored, and if either is withheld.
--   resolved_at: The cutoff of the run that scored it, or found it superseded or ambiguous; null otherwise.
SELECT day, known_at, outcomes.*, resolved_at
FROM outcomes
POSITIONAL JOIN (SELECT day, known_at, resolved_at FROM store.known_results)
