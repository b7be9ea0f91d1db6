-- Every definition stays, as it was, as the record of the runs that used it.
CREATE TABLE store.original_definitions (name VARCHAR NOT NULL, role VARCHAR NOT NULL, text VARCHAR NOT NULL, fingerprint VARCHAR NOT NULL, is_built_in BOOLEAN NOT NULL, added_at TIMESTAMPTZ);
INSERT INTO store.original_definitions FROM store.definitions;
DELETE FROM store.definitions WHERE is_built_in;

-- Rules and caches are no longer kept as macros.
DROP MACRO TABLE IF EXISTS answers_v1;
DROP MACRO TABLE IF EXISTS arrivals_v1;
DROP MACRO TABLE IF EXISTS candidates_v1;
DROP MACRO TABLE IF EXISTS commitments_v1;
DROP MACRO TABLE IF EXISTS control_tallies_v1;
DROP MACRO TABLE IF EXISTS day_moments_v1;
DROP MACRO TABLE IF EXISTS due_cutoffs_v1;
DROP MACRO TABLE IF EXISTS inputs_v1;
DROP MACRO TABLE IF EXISTS level_totals_v1;
DROP MACRO TABLE IF EXISTS levels_v1;
DROP MACRO TABLE IF EXISTS outcomes_v1;
DROP MACRO TABLE IF EXISTS predictions_v1;
DROP MACRO TABLE IF EXISTS reactions_v1;
DROP MACRO TABLE IF EXISTS readings_v1;
DROP MACRO TABLE IF EXISTS refusals_v1;
DROP MACRO TABLE IF EXISTS rescored_v1;
DROP MACRO TABLE IF EXISTS run_tallies_v1;
DROP MACRO TABLE IF EXISTS running_levels_v1;
DROP MACRO TABLE IF EXISTS scoreboards_v1;
DROP MACRO TABLE IF EXISTS scored_v1;
DROP MACRO TABLE IF EXISTS state_tallies_v1;
DROP MACRO TABLE IF EXISTS subject_briers_v1;
DROP MACRO TABLE IF EXISTS subject_counts_v1;
DROP MACRO TABLE IF EXISTS subject_totals_v1;
DROP MACRO TABLE IF EXISTS subjects_v1;
DROP MACRO TABLE IF EXISTS tallies_v1;
DROP MACRO TABLE IF EXISTS trust_families_v1;
DROP MACRO TABLE IF EXISTS trust_items_v1;
DROP MACRO TABLE IF EXISTS trust_market_v1;
DROP MACRO TABLE IF EXISTS trust_scores_v1;
DROP MACRO TABLE IF EXISTS unarrived_batches_v1;
DROP MACRO TABLE IF EXISTS unresolved_v1;
DROP MACRO TABLE IF EXISTS windows_v1;
