-- The inputs that come from tracks. An export cuts this down to one day.
CREATE VIEW store.contexts AS
FROM rollup.capsule_contexts;
