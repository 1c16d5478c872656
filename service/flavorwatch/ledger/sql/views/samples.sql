-- One row for each sample (blanks, QCs, calibrants and ladders are not samples).
SELECT
    key AS sample_id,  -- Joins runs and results
    len(run_ids) AS replicates,  -- Number of runs behind its results
    release,  -- provisional, released, held, or unchecked where the lab runs no QCs
    reason,  -- Why it is in that state
    specification,  -- pass, fail or undecided; NULL if the method sets none
    flags,  -- Reservations, such as replicates_disagree
    may_ship,  -- Whether every one of its gates is met
    acquired_at,  -- Start of its last injection, in UTC
    coalesce(changed_at, recorded_at) AS changed_at,  -- When this row last changed, in UTC
    sheet,  -- Its other sheet columns, as text: sheet['lot']
    run_ids,  -- The runs behind its results
    coalesce(reviewers, []) AS reviewers,  -- Who has signed it, as it is now
    simulated,  -- Whether its runs are simulated
    product,  -- From the sheet; it chooses the specifications
    nullif(array_to_string([s.customer FOR s IN shipments], '; '), '') AS customer  -- From the sheet; shipments has a row for each
FROM {sample: recorded_at, sample.release, sample.reason, sample.specification,
    sample.flags, sample.reviewers, sample.may_ship, sample.changed_at,
    sample.acquired_at, sample.values AS sheet, sample.run_ids, sample.simulated,
    sample.product, sample.shipments}
WHERE release IS NOT NULL
