-- How many batches are listed or recorded, and neither verified nor refused.
SELECT count(*) FROM (
    (SELECT batch_root FROM store.listings UNION SELECT batch_root FROM store.records)
    EXCEPT (SELECT batch_root FROM store.batches UNION SELECT batch_root FROM store.faults))
