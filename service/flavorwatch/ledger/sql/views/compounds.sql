-- Each compound of the method, in each run.
SELECT
    key AS run_id,  -- Joins runs
    c.compound AS compound,  -- Its name in the method
    c.status AS status,  -- found, not_detected, not_measured or ambiguous
    c.rt_s AS rt_s,  -- Time of the apex, in seconds
    c.retention_index AS retention_index,  -- From the ladder in force; never extrapolated
    c.height AS height,  -- Counts above the baseline, on the quantifier ion
    c.area AS area,  -- Counts times seconds, on the quantifier ion
    c.amount AS amount,  -- In the sample, after dilution and sample mass
    c.unit AS unit,  -- Unit of the amount and the limits
    c.area_percent AS area_percent,  -- Share of the total ion peaks' area, without solvent and internal standards
    c.signal_to_noise AS signal_to_noise,  -- Height over the noise's standard deviation
    c.detection_limit AS detection_limit,  -- Least amount that would be seen
    c.quantitation_limit AS quantitation_limit,  -- Least amount that can be measured
    c.flags AS flags,  -- Reservations about this compound's numbers
    c.reason AS reason,  -- Why there is no height, no amount or no area percent
    c.parted AS parted,  -- Whether its peak was parted from a neighbour's
    c.integrated_by AS integrated_by  -- The person who set its limits or marked it absent
FROM (SELECT key, unnest(compounds) AS c FROM {run: run.compounds})
