-- Each model's answer for each target, in each run.
SELECT
    key AS run_id,  -- Joins runs
    p.model AS model,  -- Name of the bundle
    p.target AS target,  -- What is predicted
    p.status AS status,  -- ok, or withheld
    p.reason AS reason,  -- Why it was withheld, or a reservation
    p.value AS value,  -- A regression's prediction
    p.lower AS lower,  -- Lower end of its prediction interval
    p.upper AS upper,  -- Upper end of its prediction interval
    p.label AS label,  -- A classifier's most probable class
    p.probability AS probability,  -- Probability of that class
    p.plausible_labels AS plausible_labels,  -- The classes that cannot be ruled out
    p.drivers AS drivers,  -- The inputs that moved it most, with their effects and whether they were high
    p.simulated AS simulated,  -- True if the model was trained on simulated data
    p.model_version AS model_version,  -- Hash of the bundle
    p.ranking_only AS ranking_only  -- True if the value only orders this lab's samples
FROM (SELECT key, unnest(predictions) AS p FROM {run: run.predictions})
