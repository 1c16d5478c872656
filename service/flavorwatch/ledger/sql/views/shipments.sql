-- Each lot for each customer that its sheet names. It may pass for one and fail for another.
SELECT
    key AS sample_id,  -- Joins samples
    product,  -- As in samples
    s.customer AS customer,  -- One of its customers
    release,  -- As in samples
    s.specification AS specification,  -- pass, fail or undecided, by this customer's limits
    s.specification = 'pass' AND len(unmet) = 0 AS may_ship,  -- Whether it may go to this customer
    array_to_string(list_append(unmet, s.reason), ' ') AS reason  -- Why, or why not
FROM (
  SELECT key, product, release, unnest(shipments) AS s,
    [g.reason FOR g IN gates IF NOT g.met AND g.name <> 'specification'] AS unmet
  FROM {sample: sample.product, sample.release, sample.shipments, sample.gates}
)
