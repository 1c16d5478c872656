/* How every view is put together: its flat table, and the records that were written since.

   Each listing and each file is read once, because two readings could straddle a commit or a
   compaction. Files are chosen by name, so that one which awaits deletion is never opened.
   `explicit_cardinality` keeps the planner from opening it either. */
WITH marker AS MATERIALIZED (
  SELECT file[:-34] AS home, file[-22:-22] AS slash, file[-21:-12] AS cold, file[-10:] AS warm
  FROM (SELECT max(file) AS file FROM glob($folder || '/log/sealed/[0-9]*'))
), sealed AS MATERIALIZED (
  SELECT cold::BIGINT AS cold, warm::BIGINT AS warm,
    concat_ws(slash, home, 'tables', '$view', '0000000000-' || cold) AS flat,
    concat_ws(slash, home, 'log', 'warm', cold || '~') AS warm_from,
    concat_ws(slash, home, 'log', 'warm', warm || '~') AS warm_to,
    concat_ws(slash, home, 'log', 'hot', warm[:8], warm || '~') AS hot_from
  FROM marker
), tail AS $materialized (
  SELECT $columns
  FROM read_parquet($folder || '/log/warm/*.parquet', $options = 1000)
  WHERE $kind AND filename >= (SELECT warm_from FROM sealed) AND filename <= (SELECT warm_to FROM sealed)
  UNION ALL
  SELECT $columns
  FROM read_parquet($folder || '/log/hot/*/*.parquet', $options = 100)
  WHERE $kind AND filename >= (SELECT hot_from FROM sealed)
), flat AS (
  SELECT * EXCLUDE (filename)
  FROM read_parquet($folder || '/tables/$view/*.parquet', $options = 1000000)
  WHERE filename >= (SELECT flat FROM sealed) AND filename <= (SELECT flat || '~' FROM sealed)
)
