-- The capsules that wait for a run, each with the subject that it will have.
CREATE MACRO store.waiting_readings() AS TABLE
SELECT *, timeline_id(kind, subject_id, facet) AS timeline_id
-- In one SELECT, the engine would bind facet_of again for each use of its name.
FROM (SELECT *, store.facet_of(claim, facet_member) AS facet FROM store.waiting_capsules);
