-- Every version of a method that has been used.
SELECT
    key AS method_version,  -- Joins runs
    name AS method,  -- Its name
    text,  -- The method file, without its comments
    recorded_at AS first_used_at  -- In UTC
FROM {method: recorded_at, method.name, method.text}
