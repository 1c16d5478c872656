-- Every path at which a run has been seen. Copies share a run_id.
SELECT
    key AS path,  -- The file or folder
    run_id,  -- The content last seen there; joins runs
    size AS size_bytes,  -- Its size then
    recorded_at AS seen_at  -- When, in UTC
FROM {file: recorded_at, file.run_id, file.size, file.renamed}
WHERE NOT renamed
