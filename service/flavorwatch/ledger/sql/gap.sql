/* Says in `gap.found` whether the commits since the tables, and their receipts, fail to add up. */
, listed AS (
  SELECT parse_filename(file) AS name, TRY_CAST(name[:10] AS BIGINT) AS first,
    TRY_CAST(name[12:21] AS BIGINT) AS last, parse_path(file)[-2] = 'warm' AS is_warm
  FROM glob([$folder || '/log/hot/*/[0-9D]*', $folder || '/log/warm/[0-9]*'])
), gap AS MATERIALIZED (
  SELECT 'The ledger has a gap. Run `flavorwatch ledger repair`.' AS words,
    bool_or(name = 'DAMAGED') OR greatest(max(last), max(warm)) - max(cold) <> coalesce(
      sum(last - first + 1) FILTER (name LIKE '%.parquet' AND first > cold
        AND (last <= warm) = is_warm), 0) AS found
  FROM listed, sealed
)
