-- One row per cycle of the trust index, with the market index. Cycles are appended and never restated.
--
--   cycle_id: The cycle's number, from 1.
--   reference_time: The time for which the index was computed. Later evidence does not count.
--   recorded_at: The wall-clock time at which the cycle was made.
--   last_import_id: The cycle saw the evidence of the imports up to this one.
--   coefficient_set: The name of its coefficient set.
--   coefficient_fingerprint: SHA-256 of that set's text.
--   definitions: The definitions that it used.
--   definition_set: The fingerprint of those definitions.
--   n_subjects: The number of subjects that it scored.
--   n_items: The number of items of evidence that counted.
--   market_index: The mean index of those subjects, 0 to 100.
--   spread: The population standard deviation of their indexes.
--   lowest: The lowest of their indexes.
--   highest: The highest of their indexes.
--   market_floor: The mean of their floor_index.
CREATE VIEW trust_cycles AS
SELECT *
FROM trust.cycles
WHERE getvariable('as_of') IS NULL OR reference_time <= getvariable('as_of')::TIMESTAMPTZ;
