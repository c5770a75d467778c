-- Queries in which Faro must give Spark's plan, rows and partitions. `dev/fuzz --cases FILE` runs such a file.
-- A case may call point(x, label), which makes a value of a user-defined type, and label(point).

-- case: hash_of_an_array_with_nulls
SET spark.sql.adaptive.enabled=false;
CREATE TABLE t USING parquet AS SELECT id, array(int(id), NULL, 1) AS a, map(1, if(id % 2 = 0, NULL, id)) AS m,
  array(point(double(id), string(id)), NULL) AS points, array(named_struct('d', date'2020-01-01', 'n', array(id, NULL))) AS s
  FROM range(0, 40, 1, 2);
SELECT * FROM t DISTRIBUTE BY array_compact(a), map_filter(m, (k, v) -> v IS NULL)[1], transform(s, x -> array_compact(x.n));

-- case: range_of_user_defined_values
SET spark.sql.adaptive.enabled=false;
CREATE TABLE t USING parquet AS SELECT id, array(int(id), NULL, 1) AS a, map(1, if(id % 2 = 0, NULL, id)) AS m,
  array(point(double(id), string(id)), NULL) AS points, array(named_struct('d', date'2020-01-01', 'n', array(id, NULL))) AS s
  FROM range(0, 40, 1, 2);
SELECT * FROM t ORDER BY transform(array_compact(points), p -> label(p)) DESC, size(array_compact(a));

-- case: join_by_an_orc_array_with_nulls
SET spark.sql.adaptive.coalescePartitions.enabled=false;
SET spark.sql.autoBroadcastJoinThreshold=-1;
CREATE TABLE t USING orc AS SELECT id, array(id, NULL) AS a FROM range(0, 40, 1, 2);
SELECT * FROM t LEFT JOIN (SELECT array(id) AS b FROM range(0, 30, 1, 2)) ON array_compact(a) = b;

-- case: aggregate_over_a_union_of_exchanges
SET spark.sql.adaptive.enabled=false;
SELECT k, sum(id) FROM (
  (SELECT /*+ REPARTITION(7, k) */ id % 10 AS k, id FROM range(0, 50, 1, 2)) UNION ALL
  (SELECT /*+ REPARTITION(7, k) */ id % 10 AS k, id FROM range(50, 100, 1, 2))) GROUP BY k;

-- case: union_of_exchanges_that_aggregates_read_too
(SELECT k, sum(id), 'a' FROM (SELECT /*+ REPARTITION(3, k) */ id % 10 AS k, id FROM range(0, 50, 1, 2)) GROUP BY k) UNION ALL
(SELECT k, sum(id), 'b' FROM (SELECT /*+ REPARTITION(3, k) */ id % 10 AS k, id FROM range(50, 100, 1, 2)) GROUP BY k) UNION ALL
(SELECT k, sum(id), 'both' FROM (
  (SELECT /*+ REPARTITION(3, k) */ id % 10 AS k, id FROM range(0, 50, 1, 2)) UNION ALL
  (SELECT /*+ REPARTITION(3, k) */ id % 10 AS k, id FROM range(50, 100, 1, 2))) GROUP BY k);

-- case: union_of_an_exchange_with_itself
SET spark.sql.adaptive.enabled=false;
(SELECT /*+ REPARTITION(3, id) */ id FROM range(0, 50, 1, 2)) UNION ALL (SELECT /*+ REPARTITION(3, id) */ id FROM range(0, 50, 1, 2));

-- case: union_of_a_nested_exchange_with_itself
(SELECT /*+ REPARTITION(3, id) */ id, array(id) FROM range(0, 50, 1, 2)) UNION ALL
(SELECT /*+ REPARTITION(3, id) */ id, array(id) FROM range(0, 50, 1, 2));

-- case: round_robin_in_arrival_order
SET spark.sql.execution.sortBeforeRepartition=false;
SELECT /*+ REPARTITION(4) */ * FROM range(0, 50, 1, 5);

-- case: round_robin_after_a_sort
SET spark.faro.unsortedRoundRobin.enabled=false;
SELECT /*+ REPARTITION(4) */ * FROM range(0, 50, 1, 5);
