-- One row per prediction that these runs score, with the groups in which its outcome counts.
--
--   run_id: the run that scores it.
--   observed_at: the time of the capsule that was predicted from; observation_at is that of the one that scored it.
SELECT run_id, subject_key, kind, state, observed_at, observation_at, outcome
FROM outcomes
JOIN unresolved USING (capsule_key)
WHERE status = 'scored';
