-- The runs that people have named as good lots.
SELECT
    key AS gold_standard,  -- Identifies the set of references
    chosen.method_name AS method,  -- The method whose runs are screened against it
    chosen.product AS product,  -- The product that it is for; with none, all that have no set of their own
    lot.run_id AS run_id,  -- Joins runs
    lot.left_out AS left_out,  -- Why the run does not count now
    chosen.limit_percent AS limit_percent  -- A person's limit, in place of the learnt one
FROM (SELECT key, chosen, unnest(chosen.lots) AS lot FROM {goldstandard: goldstandard."references" AS chosen})
