-- One row per cycle and subject: how fresh, strong and broad the evidence on it is. It says nothing about capsules.
--
--   cycle_id: The cycle's number, from 1.
--   reference_time: The time for which the index was computed.
--   subject: What the evidence is about.
--   index_value: The index, 0 to 100: raw_index, held within 5% of the previous cycle's index.
--   band: The coefficient set's name for that level; suppressed below 10.
--   confidence: 0.6 x the share of families covered + 0.4 x the share of sources present.
--   raw_index: 100 x the weighted mean of the family scores, at most 100.
--   floor_index: What raw_index comes to once all this evidence is stale.
--   n_items: The number of items of evidence that counted.
--   n_families: The number of families among them.
--   n_sources: The number of sources among them.
CREATE VIEW trust_index AS
SELECT cycle_id, reference_time, scores.* EXCLUDE (cycle_id)
FROM trust.scores
JOIN trust_cycles USING (cycle_id);
