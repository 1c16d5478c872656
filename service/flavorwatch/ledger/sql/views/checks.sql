-- The verdict on each QC run.
SELECT
    key AS run_id,  -- Joins runs
    verdict,  -- pass, fail, or undecided while it has no calibration
    reason,  -- Why it did not pass
    recoveries  -- Each known amount beside the measured one
FROM {check: "check".verdict, "check".reason, "check".recoveries, "check".excluded}
WHERE verdict IS NOT NULL AND NOT excluded
