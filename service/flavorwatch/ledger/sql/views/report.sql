-- Each sample's predictions and compounds in one long table, as they are handed on.
SELECT
    key AS sample_id,  -- Joins samples
    sample.release AS release,  -- As in samples
    sample.specification AS specification,  -- As in samples
    sample.may_ship AS may_ship,  -- As in samples
    sample.acquired_at AS acquired_at,  -- As in samples
    line.name AS name,  -- The target, compound or derived value; NULL if the sample has neither
    line.model AS model,  -- The bundle; NULL for a compound
    line.value AS value,  -- The prediction or amount
    line.unit AS unit,  -- Unit of an amount
    line.lower AS lower,  -- Lower end of a prediction interval
    line.upper AS upper,  -- Upper end of a prediction interval
    line.label AS label,  -- A class, or a compound's status
    line.area_percent AS area_percent,  -- A compound's share of the total peak area
    len(sample.run_ids) AS replicates,  -- As in samples
    sample.simulated OR coalesce(line.simulated, false) AS simulated,  -- Whether the runs or the model are simulated
    line.remark AS remark,  -- Why a prediction or a derived value is missing, or a reservation
    sample.reason AS reason,  -- As in samples
    coalesce(sample.revision, seq) AS revision,  -- Rises whenever the sample changes
    sample.product AS product,  -- As in samples
    nullif(array_to_string([s.customer FOR s IN sample.shipments], '; '), '') AS customer,  -- As in samples
    line.formula AS formula,  -- As in sample_compounds
    line.odor_activity AS odor_activity  -- As in sample_compounds
FROM (
  SELECT key, seq, sample, unnest(CASE WHEN len(lines) = 0 THEN [NULL] ELSE lines END) AS line
  FROM (
    SELECT key, seq, sample,
      [
        {'name': r.target, 'model': r.model, 'value': r.value, 'unit': NULL, 'lower': r.lower,
         'upper': r.upper, 'label': r.label, 'area_percent': NULL, 'simulated': r.simulated,
         'remark': r.reason, 'formula': NULL, 'odor_activity': NULL}
        FOR r IN sample.results
      ] || [
        {'name': c.compound, 'model': NULL, 'value': c.amount, 'unit': c.unit, 'lower': NULL,
         'upper': NULL, 'label': c.status, 'area_percent': c.area_percent, 'simulated': false,
         'remark': coalesce(c.reason, 'Integrated by ' || c.integrated_by),
         'formula': c.formula, 'odor_activity': c.odor_activity}
        FOR c IN sample.contents
      ] AS lines
    FROM {sample: sample}
    WHERE sample.release IS NOT NULL
  )
)
