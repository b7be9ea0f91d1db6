-- One row per capsule that has arrived: all that a predictor may know. The counts up to stand_in_s are of outcomes that earlier runs scored; the rest includes this run's observations.
--
--   all_n: Scored predictions of all kinds.
--   all_s: Those of all_n whose state stayed.
--   kind_n: Scored predictions of this kind.
--   kind_s: Those of kind_n whose state stayed.
--   state_n: Scored predictions of this kind that were made from this state.
--   state_s: Those of state_n whose state stayed.
--   subject_n: Scored predictions of this subject.
--   subject_s: Those of subject_n whose state stayed.
--   last_outcome: The subject's latest outcome, 0 or 1; null if it has none.
--   stand_in_n: Servers in both registry snapshots; null unless a stand-in applies.
--   stand_in_s: Those of stand_in_n whose version stayed.
--   previous_state: The state of the subject's observation before this one; null for its first.
--   observation_n: The subject's observations, this one included. A run gives it at most one.
--   spell_n: Its observations in a row in this state, this one included.
--   spell_seconds: The time since the first of those; null if a time is missing.
--   gap_seconds: The time since the observation before; null if there is none, or a time is missing.
--   subject_state_n: The subject's earlier observations in this state.
--   subject_state_s: Those of subject_state_n after which the state stayed.
--   share_3: The decayed share of its observations that were in this state, this one included, with a half-life of 3 observations. It is cut to four decimals.
--   share_10: The same with a half-life of 10.
--   share_50: The same with a half-life of 50.
--   change_rate_3: The decayed share of its observations that differed from the one before, with a half-life of 3 observations.
--   change_rate_10: The same with a half-life of 10.
--   change_rate_50: The same with a half-life of 50.
--   peer_n: The other subjects of the kind that this run observed, and that had been observed before.
--   peer_s: Those of peer_n whose state stayed.
CREATE VIEW prediction_inputs AS
SELECT
    capsule_id, cutoff, subjects.kind, subject_id, facet, state, observed_at,
    all_n, all_s, kind_n, kind_s, state_n, state_s, subject_n, subject_s, last_outcome, stand_in_n, stand_in_s, timeline_id,
    contexts.* EXCLUDE (capsule_key, run_id)
FROM store.known_forecasts
JOIN store.subjects USING (subject_key)
JOIN store.contexts USING (capsule_key);
