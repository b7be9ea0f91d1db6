-- What the audits look at: the rows of the runs from first_run to last_run.
-- Each audit selects bad rows, as run_id, capsule_key (null for a whole run) and detail.
CREATE OR REPLACE TEMP VIEW audited_runs AS
FROM store.runs WHERE run_id BETWEEN getvariable('first_run') AND getvariable('last_run');

CREATE OR REPLACE TEMP VIEW audited_reactions AS
FROM store.reactions WHERE run_id BETWEEN getvariable('first_run') AND getvariable('last_run');

CREATE OR REPLACE TEMP VIEW audited_predictions AS
FROM store.predictions WHERE run_id BETWEEN getvariable('first_run') AND getvariable('last_run');

CREATE OR REPLACE TEMP VIEW audited_outcomes AS
FROM store.outcomes WHERE run_id BETWEEN getvariable('first_run') AND getvariable('last_run');

CREATE OR REPLACE TEMP VIEW audited_controls AS
FROM store.known_controls WHERE run_id BETWEEN getvariable('first_run') AND getvariable('last_run');

SET VARIABLE audited_keys = (
    SELECT [min(first_key), max(first_key + n_capsules)]
    FROM store.batches JOIN store.run_batches USING (batch_root) SEMI JOIN audited_runs USING (run_id)
);

CREATE OR REPLACE TEMP VIEW audited_capsules AS
SELECT capsule_key, batch_key, capsule_id
FROM store.capsules
WHERE capsule_key BETWEEN getvariable('audited_keys')[1] AND getvariable('audited_keys')[2];
