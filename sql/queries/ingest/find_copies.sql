-- Notes the ids that batches from the given key on share with any batch.
-- Four bytes of each id find the few rows whose whole ids need comparing.
INSERT INTO store.copies
WITH suspects AS (
    SELECT id_prefix FROM store.capsules
    WHERE id_prefix IN (SELECT id_prefix FROM store.capsules WHERE batch_key >= ?)
    GROUP BY id_prefix HAVING count(*) > 1
)
SELECT capsule_key, batch_key, capsule_id
FROM (FROM store.capsules SEMI JOIN suspects USING (id_prefix) QUALIFY count(*) OVER (PARTITION BY capsule_id) > 1)
ANTI JOIN store.copies USING (capsule_key)
