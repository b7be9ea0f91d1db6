-- One row per capsule that has arrived: all that a predictor may know, counted from outcomes of earlier runs.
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
CREATE VIEW prediction_inputs AS
SELECT
    capsule_id, cutoff, subjects.kind, subject_id, facet, state, observed_at,
    all_n, all_s, kind_n, kind_s, state_n, state_s, subject_n, subject_s, last_outcome, stand_in_n, stand_in_s, timeline_id
FROM store.known_forecasts
JOIN store.subjects USING (subject_key);
