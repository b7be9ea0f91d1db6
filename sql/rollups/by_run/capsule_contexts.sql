-- One row per new capsule: the inputs that the rule contexts gave it.
FROM contexts
ORDER BY capsule_key;
