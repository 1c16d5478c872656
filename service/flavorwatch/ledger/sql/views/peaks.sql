-- The peaks of each run's total ion trace.
SELECT
    key AS run_id,  -- Joins runs
    peak.rt_s AS rt_s,  -- Time of the apex, in seconds
    peak.height AS height,  -- Counts above the baseline
    peak.log_height AS log_height,  -- The log10 trace minus its baseline
    peak.area AS area,  -- Counts times seconds, above the baseline
    peak.signal_to_noise AS signal_to_noise,  -- Height over the noise's standard deviation
    peak.width_s AS width_s  -- Width at half height, in seconds
FROM (SELECT key, unnest(peaks) AS peak FROM {signal: signal.analysis.peaks})
