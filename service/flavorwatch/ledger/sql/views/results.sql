-- Each model's answer for each target, in each sample, with replicates combined.
SELECT
    key AS sample_id,  -- Joins samples
    r.model AS model,  -- Name of the bundle
    r.target AS target,  -- What is predicted
    r.value AS value,  -- Mean of the replicates' predictions
    r.lower AS lower,  -- Lower end of the prediction interval
    r.upper AS upper,  -- Upper end of the prediction interval
    r.label AS label,  -- The class of most replicates; NULL on a tie
    release,  -- As in samples
    r.probability AS probability,  -- Mean probability among the replicates with that class
    r.replicates AS replicates,  -- Number of runs that gave a prediction
    r.spread AS spread,  -- Standard deviation of their values
    r.disagree AS disagree,  -- Whether they differ by more than they should
    r.reason AS reason,  -- Why there is no answer, or a reservation
    r.simulated AS simulated,  -- True if the model was trained on simulated data
    r.ranking_only AS ranking_only  -- True if the value only orders this lab's samples
FROM (
  SELECT key, release, unnest(results) AS r
  FROM {sample: sample.release, sample.results}
)
