-- Each QC run on each control chart.
SELECT
    key AS run_id,  -- Joins runs
    p.measure AS measure,  -- What is charted
    p.value AS value,  -- This run's value
    p.mean AS mean,  -- The frozen centre line; NULL until limits are frozen
    p.sd AS sd,  -- The frozen standard deviation
    p.rule AS rule  -- The rule that this point breaks, if any
FROM (SELECT key, unnest(points) AS p FROM {check: "check".points, "check".excluded}
  WHERE NOT excluded)
