-- Stages one file. It takes the file's key, the expression for each field, and the relation of its cells.
INSERT INTO incoming SELECT %d, %s, %s, %s, %s, %s FROM %s
