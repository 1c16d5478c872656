-- Every record ever written, current or not. Of the last columns, the one named by kind is filled.
SELECT
    seq,  -- The record's number, from 1
    kind,  -- run, sample, check, amendment, decision, sheet and so on
    key,  -- The run_id, sample_id or other thing that it concerns
    recorded_at,  -- When it was written, in UTC
    who,  -- By whom
    why,  -- For what reason
    software AS software_version,  -- With which flavorwatch release
    digest,  -- Its link in the hash chain
    run,  -- A run's state and results at that time
    sample,  -- A sample's state and results at that time
    "check",  -- A QC's verdict at that time
    amendment,  -- A person's corrections to a run
    correction,  -- A person's integrations in a run, and the curves it was dropped from
    review,  -- A sample's signatures
    signoff,  -- Which lots must be signed
    decision,  -- A person's release or hold
    reference,  -- A person's choice of good lots
    sheet,  -- An imported sample sheet
    limits,  -- Frozen control limits
    repair  -- Records that were lost
FROM {any: kind, recorded_at, who, why, software, digest, run, sample, "check",
    amendment, correction, review, signoff, decision, reference, sheet, limits, repair}
