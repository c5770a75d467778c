package dev.faro.sql

import dev.faro.sql.Plans._
import org.apache.spark.sql.{DataFrame, Encoders, Row}
import org.apache.spark.sql.execution.streaming.MemoryStream

/** State is kept by partition, so each batch must send a key where the earlier ones did. */
class StreamingSuite extends TimedSuite with SharedApplication {
  private val batches = Seq(Seq("a", "b", "a"), Seq("c", "b", "d"), Seq("a", "d", "e"))

  /** Runs each batch as a restart from the checkpoint, with Faro on or off as `faro` says. */
  private def outputs(name: String, mode: String, faro: Seq[Boolean])(
      query: DataFrame => DataFrame
  ): Seq[Seq[String]] = {
    val streaming = session(spark, "spark.sql.shuffle.partitions" -> "3")
    val input = MemoryStream[String](2)(Encoders.STRING, streaming.sqlContext)
    batches.zip(faro).map { case (batch, enabled) =>
      streaming.conf.set("spark.faro.enabled", enabled)
      input.addData(batch)
      @volatile var output = Seq.empty[Row]
      val sink: (DataFrame, Long) => Unit = (rows, _) => output = rows.collect().toSeq
      val running = query(input.toDF()).writeStream
        .outputMode(mode)
        .option("checkpointLocation", spark.directory.resolve(name).toString)
        .foreachBatch(sink)
        .start()
      try {
        running.processAllAvailable()
        val plan = lastPlanOf(running)
        assert(carried(plan).size == (if (enabled) 1 else 0), plan)
        assert(leftToSpark(plan).isEmpty == enabled, plan)
      } finally running.stop()
      output.map(_.mkString).sorted
    }
  }

  test("an aggregation adds up over batches") {
    val totals = outputs("counts", "update", Seq(true, true, true))(_.groupBy("value").count())
    assert(totals == Seq(Seq("a2", "b1"), Seq("b2", "c1", "d1"), Seq("a3", "d2", "e1")))
  }

  test("deduplication keeps its state when Faro is turned on and off between batches") {
    val fresh = outputs("distinct", "append", Seq(true, false, true))(_.dropDuplicates("value"))
    assert(fresh == Seq(Seq("a", "b"), Seq("c", "d"), Seq("e")))
  }
}
