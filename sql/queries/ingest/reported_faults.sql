-- One hash for each refusal that has been reported, here or by the warehouse whose export this one was restored from.
SELECT sha256(evidence || cause) AS fault_sha256 FROM store.faults
UNION
SELECT fault_sha256 FROM store.inherited_faults
ORDER BY fault_sha256
