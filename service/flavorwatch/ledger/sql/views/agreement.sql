-- Each model version and target against the latest true values on the sample sheets.
SELECT
    model,  -- Name of the bundle
    model_version,  -- Hash of the bundle
    target,  -- What is predicted, and the sheet's column for its true value
    figures.count AS samples,  -- Number of samples compared
    figures.bias AS bias,  -- Mean of predicted less true; NULL for classes and for a ranking
    figures.rmse AS rmse,  -- Root mean square error; NULL for classes and for a ranking
    figures.r AS r,  -- Correlation of predicted with true
    figures.accuracy AS accuracy,  -- Share of classes that were right
    figures.coverage AS coverage,  -- Share of true values within their intervals or prediction sets
    figures.alert AS alert,  -- Why the model should not be trusted as it is, if so
    in_use,  -- Whether it scored a recent run; only then is its alert announced
    simulated,  -- Whether the model or any of the runs is simulated
    sample_ids,  -- The samples compared, oldest first; joins results
    target || ' (' || CASE WHEN simulated THEN 'simulated, ' ELSE '' END || model || ' '
      || model_version || ')' AS subject,  -- The target and model, in words
    key AS agreement_id  -- Identifies it
FROM {agreement: agreement.model, agreement.model_version, agreement.target, agreement.figures,
    agreement.in_use, agreement.simulated, agreement.sample_ids}
WHERE len(sample_ids) > 0
