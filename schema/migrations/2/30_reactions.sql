-- Each reaction says for how long it meets capsules. In format 1, that was 16 days for all.
ALTER TABLE store.reactions ADD COLUMN meets_until TIMESTAMPTZ;
UPDATE store.reactions SET meets_until = cutoff + INTERVAL 384 HOURS FROM store.runs WHERE runs.run_id = reactions.run_id;
ALTER TABLE store.reactions ALTER meets_until SET NOT NULL;
