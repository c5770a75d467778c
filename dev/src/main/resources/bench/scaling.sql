-- The same shuffle over lineitem, and over ten copies of it.

-- case: wide-once
SELECT /*+ REPARTITION(200, l_partkey) */ * FROM lineitem;

-- case: wide-ten-times
SELECT /*+ REPARTITION(200, l_partkey) */ * FROM (
  SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL
  SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL
  SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL
  SELECT * FROM lineitem);

-- A million blocks: 1,000 maps by 1,000 reducers.
-- case: thousand-by-thousand
SELECT /*+ REPARTITION(1000, key) */ *
FROM (SELECT id, xxhash64(id) AS key, concat('customer ', id % 150000) AS name FROM range(0, 6000000, 1, 1000));
