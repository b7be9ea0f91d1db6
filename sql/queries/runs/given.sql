-- All that rules and rollups can read, besides each other, `kinds`, `publications`, `counting_predictors`, `answers` and `controls`.
--
-- A pass derives a span of consecutive runs. A plain name holds the rows of those runs, and
-- earlier_NAME those of the runs before. So is each rollup of sql/rollups/totals and sql/rollups/revised.
CREATE TABLE runs AS FROM almanac.store.runs LIMIT 0;
CREATE TABLE run_batches AS FROM almanac.store.run_batches LIMIT 0;
CREATE TABLE clock (checked_at TIMESTAMPTZ, forced_cutoff TIMESTAMPTZ);

-- The runner sets these for each span. As constants, they let the engine skip what lies outside.
CREATE MACRO first_run() AS 2147483647;
CREATE MACRO last_run() AS 2147483647;
CREATE MACRO first_key() AS 0;
CREATE MACRO last_key() AS 0;

CREATE VIEW indexes AS FROM almanac.store.indexes;
CREATE VIEW listings AS FROM almanac.store.listings;
CREATE VIEW batches AS FROM almanac.store.batches;
CREATE VIEW copies AS FROM almanac.store.copies;
CREATE VIEW stand_ins AS FROM almanac.store.stand_ins;
CREATE VIEW capsule_ids AS SELECT capsule_key, capsule_id FROM almanac.store.capsules;
CREATE VIEW capsules AS FROM almanac.store.capsules WHERE capsule_key BETWEEN first_key() AND last_key();

CREATE VIEW earlier_runs AS FROM almanac.store.runs WHERE run_id < first_run();
CREATE VIEW earlier_run_batches AS FROM almanac.store.run_batches WHERE run_id < first_run();
CREATE VIEW earlier_run_indexes AS FROM almanac.store.run_indexes WHERE run_id < first_run();
CREATE VIEW earlier_subjects AS FROM almanac.store.subjects WHERE run_id < first_run();
CREATE VIEW earlier_reactions AS FROM almanac.store.reactions WHERE run_id < first_run();
CREATE VIEW earlier_predictions AS FROM almanac.store.predictions WHERE run_id < first_run();
CREATE VIEW earlier_outcomes AS FROM almanac.store.outcomes WHERE run_id < first_run();
