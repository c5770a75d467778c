-- Workloads that do not suit columns. The tables are in adverse-tables.sql.

-- case: incompressible
SELECT /*+ REPARTITION(200, id) */ * FROM random_values;

-- case: blobs
SELECT /*+ REPARTITION(200, id) */ * FROM random_blobs;

-- case: similar-strings
SELECT /*+ REPARTITION(200, id) */ * FROM log_lines;

-- These two compute their values, so that the collector has much else to do.
-- case: computed-blobs
SELECT /*+ REPARTITION(200, id) */ id, unhex(concat(sha2(string(id), 512), sha2(string(-id), 512))) AS blob
FROM range(0, 1500000, 1, 4);

-- case: json-documents
SELECT /*+ REPARTITION(200, o_custkey) */ o_custkey, to_json(struct(*)) AS document FROM orders;

-- About two rows in each block. A range is not a file, so its maps are not merged.
-- case: few-rows
SELECT /*+ REPARTITION(1000, id) */ id, id % 7 AS small, id * 0.01 AS price, concat('item ', id) AS name
FROM range(0, 100000, 1, 50);


-- case: 100-columns
SET spark.sql.parser.quotedRegexColumnNames=true;
SELECT /*+ REPARTITION(200, id) */ id, `c[0-9][0-9]?` FROM many_columns;

-- case: 500-columns
SELECT /*+ REPARTITION(200, id) */ * FROM many_columns;

-- case: tiny
SET spark.sql.autoBroadcastJoinThreshold=-1;
SELECT r_name, count(DISTINCT n_name) FROM nation JOIN region ON n_regionkey = r_regionkey GROUP BY 1 ORDER BY 1;

-- case: 16000-reducers
SELECT /*+ REPARTITION(16000, o_custkey) */ * FROM orders;

-- Values that repeat too far apart, or too seldom, for a dictionary of the whole task.
-- case: repeated-keys
SELECT /*+ REPARTITION(200, key) */ * FROM repeated_keys;

-- case: exploded
SELECT /*+ REPARTITION(200, id) */ id, a, b, c, d, explode(sequence(1, 40)) FROM random_values WHERE id % 20 = 0;
