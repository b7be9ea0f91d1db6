-- Records that all that is kept has been tried under the given conditions.
INSERT INTO store.trials
SELECT evidence, ?::VARCHAR FROM store.kept
EXCEPT
SELECT evidence, conditions FROM store.trials
