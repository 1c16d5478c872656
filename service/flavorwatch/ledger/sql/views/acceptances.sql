-- The unexpected components that people have accepted.
SELECT
    key AS acceptance_id,  -- Joins history.key
    a.gold_standard AS gold_standard,  -- The set of references that it adds to; joins reference_lots
    a.sample_id AS sample_id,  -- The lot that it is for; with none, it is for good
    a.run_id AS run_id,  -- The run in which it was accepted; joins runs
    a.component.rt_s AS rt_s,  -- Its time in a typical reference, in seconds
    a.component.library_name AS library_name,  -- The libraries' best candidate at the time
    a.component.match AS match,  -- That candidate's forward match
    a.most_percent AS most_percent,  -- The greatest size that is accepted
    who,  -- By whom
    why,  -- For what reason
    recorded_at AS accepted_at  -- When, in UTC
FROM {acceptance: acceptance AS a, who, why, recorded_at}
WHERE NOT a.withdrawn
