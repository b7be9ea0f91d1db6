-- Whether a warehouse that was filled from an export has withheld capsules, and scores that rest on one.
SELECT
    EXISTS (FROM store.capsules JOIN store.batches USING (batch_key) WHERE batch_root NOT IN (FROM store.shown)) AS has_capsules,
    EXISTS (FROM store.outcomes WHERE status = 'scored' AND observation_key IS NULL) AS has_scores
