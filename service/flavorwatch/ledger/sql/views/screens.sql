-- How each sample's run was screened against the references.
SELECT
    key AS run_id,  -- Joins runs
    status,  -- screened, not_screened, reference or no_references
    reason,  -- Why it was not screened, or what weakens its screen
    counted AS reference_count,  -- How many good lots it was held against
    internal_standard,  -- What sizes are against; with none, the whole signal
    limit_percent,  -- The size from which an unexpected component counts
    len(unexpected) AS unexpected_count,  -- How many components are new or far higher
    len(missing) AS missing_count,  -- How many usual components it lacks
    unnamed.sum_percent AS unnamed_percent,  -- The share of its signal that the method does not name
    unnamed.largest_percent AS largest_unnamed_percent,  -- The share in the largest such component
    unnamed.largest_rt_s AS largest_unnamed_rt_s,  -- The time of that one, in seconds
    gold_standard  -- Its set of references; joins reference_lots
FROM {screen: screen.status, screen.reason, screen."references" AS counted, screen.internal_standard,
    screen.limit_percent, screen.unexpected, screen.missing, screen.unnamed, screen.gold_standard}
WHERE status IS NOT NULL
