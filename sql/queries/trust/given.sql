-- All that the trust index's rules can read, besides each other. It takes the number of the cycle before.
CREATE TABLE earlier_trust_scores AS SELECT * EXCLUDE (cycle_id) FROM almanac.trust.scores WHERE cycle_id = %d;
CREATE TABLE cycle (reference_time TIMESTAMPTZ);

-- The evidence of the imports up to one, on one subject or on all.
CREATE TABLE seen (last_import_id INTEGER, only_subject VARCHAR);
CREATE VIEW evidence AS
SELECT item.* FROM almanac.trust.evidence AS item JOIN seen ON import_id <= last_import_id AND only_subject IN ('', subject);

-- The coefficient set.
CREATE TABLE families (family VARCHAR, weight DOUBLE, decay DOUBLE, floor DOUBLE);
CREATE TABLE tiers (tier VARCHAR, weight DOUBLE);
CREATE TABLE bands (band VARCHAR, lowest DOUBLE);
CREATE TABLE settings (all_sources INTEGER, burst_hours BIGINT, burst_threshold BIGINT, burst_multiplier DOUBLE);
