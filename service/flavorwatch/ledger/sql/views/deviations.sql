-- The unexpected and the missing components of each screened run.
SELECT
    key AS run_id,  -- Joins runs
    d.difference AS difference,  -- new, higher or missing
    d.rt_s AS rt_s,  -- Its time in seconds, which for a missing one is the references'
    d.base_mz AS base_mz,  -- Its tallest ion
    d.size_percent AS size_percent,  -- Its area against what screens.internal_standard says
    d.usual_percent[1] AS usual_low_percent,  -- The least size in the references that hold it
    d.usual_percent[3] AS usual_high_percent,  -- The greatest
    d.compound AS compound,  -- The method's name for it, if it has one
    d.library_name AS library_name,  -- The libraries' best candidate, which is no identification
    d.match AS match,  -- That candidate's forward match, from 0 to 1
    d.accepted_by AS accepted_by  -- Who accepted it
FROM (SELECT key, unnest(unexpected || missing) AS d FROM {screen: screen.unexpected, screen.missing})
