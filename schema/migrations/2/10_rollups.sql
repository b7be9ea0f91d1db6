-- The caches leave the frozen tables. The schema rollup takes their place.
DROP SCHEMA carry CASCADE;
DROP TABLE store.tallies;
DROP TABLE store.levels;
DROP TABLE store.scoreboards;
DROP TABLE store.run_tallies;
DROP TABLE store.state_tallies;
DROP TABLE store.control_tallies;
