-- What is kept is tried once under each release and set of keys, and a restored warehouse remembers what was refused.
CREATE TABLE store.trials (evidence VARCHAR NOT NULL, conditions VARCHAR NOT NULL);
CREATE TABLE store.inherited_faults (fault_sha256 VARCHAR NOT NULL);
