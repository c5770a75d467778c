-- Shuffles of RDDs, with Kryo. Each query gives the keys and values of the operation that names it.

-- case: reduceByKey rdd
SELECT l_partkey * 8 + l_linenumber, l_orderkey FROM lineitem;

-- case: sortByKey rdd
SELECT xxhash64(l_orderkey, l_linenumber), l_comment FROM lineitem;
