-- Programs that must end with Faro as with Spark's shuffle. `dev/fuzz --cases FILE` runs such a file.
-- docs/generated-programs.md lists the statements.

-- case: cached_aggregate_after_a_cancelled_query program
CONTEXT spark.master=local[2,2];
SET spark.sql.autoBroadcastJoinThreshold=-1;
CREATE TABLE t USING parquet AS SELECT id % 10 AS k, id FROM range(100);
LET v0 VIA CACHE AS SELECT /*+ REPARTITION(k) */ * FROM t;
LET v1 AS SELECT k, sum(id) FROM global_temp.v0 GROUP BY k;
RUN v1 WITH CANCELLATION 1;
UNCACHE v0;
LET v2 AS SELECT k, sum(id) FROM global_temp.v0 GROUP BY k;
RUN v2 WITH RETRIES 0;

-- case: join_on_a_thread_of_an_ended_query program
CONTEXT spark.master=local[2,2];
SET spark.sql.autoBroadcastJoinThreshold=-1;
SET spark.faro.joinFilter.minScanSize=0;
LET v0 AS SELECT * FROM range(0, 96, 1, 2) l JOIN (SELECT id AS k FROM range(48) WHERE pmod(hash(id), 3) > 0) r ON id = k;
RUN v0 BY TO_RDD ON THREAD_OF_ENDED_QUERY;

-- case: window_above_a_filtered_join program
SET spark.faro.joinFilter.minScanSize=0;
SET spark.sql.autoBroadcastJoinThreshold=-1;
CREATE TABLE t5 USING parquet PARTITIONED BY (c38) AS SELECT date_from_unix_date(int(id div 1)) AS c34, CASE pmod(hash(id, 91), 1) WHEN 1 THEN CAST('1E-10' AS DECIMAL(10,10)) END AS c37, id div 16 AS c38 FROM (SELECT id FROM range(0, 48, 1, 3));
CREATE TABLE t6 USING parquet AS SELECT c40, session_window AS c42, count(DISTINCT c41) AS c43 FROM (SELECT date_from_unix_date(int(nullif(id % 24, 3))) AS c40, id AS c41 FROM (SELECT id FROM range(0, 96, 1, 3))) GROUP BY c40, session_window(timestamp_seconds(pmod(hash(c41), 100)), '5 seconds');
LET v0 AS SELECT * FROM (SELECT c42, count_if(hash(c42) > 0) OVER (PARTITION BY c42 ORDER BY c40 NULLS LAST, c42 DESC NULLS FIRST, c37 NULLS LAST ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS x0 FROM (SELECT * FROM (SELECT c34, c37 FROM t5) l JOIN (SELECT * FROM (SELECT c40, c42, c43 FROM t6) WHERE pmod(hash(c40, isnull(c43)), 5) < 2) r ON c34 = c40)) ORDER BY c42 NULLS LAST;
RUN v0 BY HEAD;
