-- The same shuffle over lineitem, and over ten copies of it.

-- case: wide-once
SELECT /*+ REPARTITION(200, l_partkey) */ * FROM lineitem;

-- case: wide-ten-times
SELECT /*+ REPARTITION(200, l_partkey) */ * FROM (
  SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL
  SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL
  SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL SELECT * FROM lineitem UNION ALL
  SELECT * FROM lineitem);
