"""Merges into Delta and Iceberg, pandas functions and MLlib. Saves what each step shuffled and gave.

Arguments: the folder of the TPC-H tables, a folder to work in, and the file for the results.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.feature import StandardScaler, VectorAssembler
from pyspark.ml.recommendation import ALS
from pyspark.sql import DataFrame, SparkSession

tables, work, results = (Path(argument) for argument in sys.argv[1:])
spark = (
    SparkSession.builder.config(
        "spark.sql.extensions",
        "io.delta.sql.DeltaSparkSessionExtension,org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    )
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
    .config("spark.sql.catalog.ice.type", "hadoop")
    .config("spark.sql.catalog.ice.warehouse", str(work / "iceberg"))
    .config("spark.sql.warehouse.dir", str(work / "delta"))
    .config("spark.databricks.delta.snapshotPartitions", 2)
    .config("spark.sql.autoBroadcastJoinThreshold", -1)
    .config("spark.ui.liveUpdate.period", 0)
    .getOrCreate()
)

# As such tables often are: random identifiers as text, and amounts as doubles.
events = spark.read.parquet(str(tables / "orders")).where("o_custkey % 3 = 1").selectExpr(
    "regexp_replace(md5(string(o_orderkey)), '(.{8})(.{4})(.{4})(.{4})', '$1-$2-$3-$4-') AS id",
    "int(o_custkey) AS customer",
    "int(pmod(xxhash64(o_orderkey), 5000)) AS product",
    "timestamp_micros(unix_micros(timestamp(o_orderdate)) + pmod(xxhash64(o_orderkey, 1), 86400000) * 1000) AS time",
    "double(o_totalprice) AS amount",
    "pmod(xxhash64(o_orderkey, 2), 1000003) / 1000003 AS score",
    "o_orderpriority AS priority",
    "o_comment AS comment",
    "year(o_orderdate) AS year",
)
events.write.parquet(str(work / "events"))
events = spark.read.parquet(str(work / "events"))
events.createTempView("events")


def merge(table: str, source: str) -> DataFrame:
    spark.sql(f"CREATE TABLE {table} USING {source} PARTITIONED BY (year) AS SELECT * FROM events WHERE product >= 100")
    spark.sql(
        f"""MERGE INTO {table} old USING (SELECT * FROM events WHERE product < 600) new ON old.id = new.id
        WHEN MATCHED THEN UPDATE SET amount = new.amount + 1 WHEN NOT MATCHED THEN INSERT *"""
    )
    return spark.table(table)


def running_totals() -> DataFrame:
    def total(group: pandas.DataFrame) -> pandas.DataFrame:
        ordered = group.sort_values("id")
        return pandas.DataFrame({"id": ordered["id"], "total": ordered["amount"].cumsum()})

    return events.groupBy("product").applyInPandas(total, "id string, total double")


def classify() -> DataFrame:
    raw = VectorAssembler(inputCols=["customer", "product", "amount", "score", "year"], outputCol="raw")
    labelled = raw.transform(events).selectExpr("id", "raw", "double(priority < '3') AS label")
    scaled = StandardScaler(inputCol="raw", outputCol="features").fit(labelled).transform(labelled)
    training = scaled.select("id", "features", "label").repartition(4, "id").cache()
    return LogisticRegression(maxIter=3).fit(training).transform(training).select("id", "label")


def recommend() -> DataFrame:
    als = ALS(userCol="customer", itemCol="product", ratingCol="score", maxIter=3, seed=1)
    return als.fit(events).transform(events).where("prediction IS NOT NULL").select("id", "score")


def shuffled_bytes() -> int:
    context = spark.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    return context.statusStore().executorSummary("driver").totalShuffleWrite()


def measure(step: Callable[[], DataFrame]) -> dict[str, object]:
    before, start = shuffled_bytes(), time.monotonic()
    answer = step().selectExpr("count(*)", "bit_xor(xxhash64(*))").first()
    return {"seconds": time.monotonic() - start, "bytes": shuffled_bytes() - before, "answer": str(tuple(answer))}


steps = {
    "delta-merge": lambda: merge("merged", "delta"),
    "iceberg-merge": lambda: merge("ice.db.merged", "iceberg"),
    "pandas": running_totals,
    "classify": classify,
    "recommend": recommend,
}
results.write_text(json.dumps({name: measure(step) for name, step in steps.items()}))
