-- A family, source or tier of the evidence that the three given lists lack; null for none.
SELECT min(CASE
    WHEN NOT list_contains(?, family) THEN 'family ' || family
    WHEN NOT list_contains(?, source) THEN 'source ' || source
    WHEN NOT list_contains(?, tier) THEN 'tier ' || tier
END)
FROM (SELECT DISTINCT family, source, tier FROM trust.evidence)
