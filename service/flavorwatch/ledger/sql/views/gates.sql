-- The checklist of each sample. It may ship when every gate is met.
SELECT
    key AS sample_id,  -- Joins samples
    g.name AS gate,  -- identity, complete, qc, sound, specification, screen, hold, sign_off or ledger
    g.met AS met,  -- Whether this gate lets the sample ship
    g.reason AS reason,  -- Why it does, or why not
    g.overridden AS overridden  -- Whether it is met only by a person's release
FROM (SELECT key, unnest(gates) AS g FROM {sample: sample.gates})
