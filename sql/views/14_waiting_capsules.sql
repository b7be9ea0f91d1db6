-- The known capsules that no run has taken yet.
CREATE VIEW store.waiting_capsules AS
FROM store.known_capsules
WHERE run_id IS NULL
    -- The bound lets the engine skip every capsule when no batch waits.
    AND capsule_key >= (SELECT coalesce(min(first_key), 1::BIGINT << 62) FROM store.known_batches WHERE run_id IS NULL);
