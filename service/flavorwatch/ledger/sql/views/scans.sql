-- The runs whose scans the ledger keeps.
SELECT
    key AS run_id,  -- Joins runs
    size AS size_bytes,  -- The space that they take
    recorded_at AS kept_at  -- Since when, in UTC
FROM {scans: recorded_at, scans.size}
WHERE size > 0
