-- The runs that people have excluded.
SELECT
    key AS run_id,  -- Joins runs
    coalesce(a.excluded_by, who) AS who,  -- By whom
    coalesce(a.excluded_why, why) AS why  -- For what reason
FROM {amendment: amendment AS a, who, why}
WHERE a.excluded AND NOT contains(key, '/')
