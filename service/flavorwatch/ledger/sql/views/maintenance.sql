-- Work on the instrument.
SELECT
    done_at,  -- When it was done, in UTC
    work,  -- What was done
    who,  -- Who recorded it
    key AS maintenance_id  -- Identifies it
FROM {maintenance: who, maintenance.done_at, maintenance.work}
