package dev.faro.sql

import java.util.concurrent.{LinkedBlockingQueue, TimeUnit}

import scala.collection.JavaConverters._

import dev.faro.sql.Plans._
import dev.faro.testing.celeborn.CelebornCluster
import org.apache.spark.scheduler.{SparkListener, SparkListenerStageCompleted, StageInfo}
import org.apache.spark.sql.functions.col

/** The stage page and the SQL node show what an exchange did, and agree with each other. */
class MetricsSuite extends TimedSuite with SharedApplication {
  private val Rows = 20000L

  override protected def applicationSettings: Seq[(String, String)] =
    CelebornCluster.shared().sparkSettings().asScala.toSeq

  for (backend <- Seq("local", "celeborn")) {
    test(s"an exchange on $backend reports its work") {
      val stages = new LinkedBlockingQueue[StageInfo]
      val listener = new SparkListener {
        override def onStageCompleted(event: SparkListenerStageCompleted): Unit =
          stages.put(event.stageInfo)
      }
      spark.context.addSparkListener(listener)
      val query = session(
        spark,
        "spark.faro.backend" -> backend,
        "spark.faro.write.maxBytesInFlight" -> "16k"
      )
        .range(0, Rows, 1, 2)
        .selectExpr("id", "xxhash64(id) AS noise")
        .repartition(3, col("id"))
      assert(query.collect().map(_.getLong(0)).sorted.toSeq == (0L until Rows))
      val map = stages.poll(1, TimeUnit.MINUTES)
      val reduce = stages.poll(1, TimeUnit.MINUTES)
      spark.context.removeSparkListener(listener)

      val exchange = carried(planOf(query)).head
      assert(exchange.toString.contains(s"backend=$backend"))
      val node = exchange.metrics.values.map(metric => metric.name.get -> metric.value).toMap
      val written = map.taskMetrics.shuffleWriteMetrics
      val read = reduce.taskMetrics.shuffleReadMetrics

      assert(written.recordsWritten == Rows && read.recordsRead == Rows)
      assert(node("shuffle records written") == Rows && node("records read") == Rows)
      assert(node("data size") == 24 * Rows)
      assert(node("number of partitions") == 3 && node("frames written") == 2 * 3)
      // The noise cannot shrink, and the rest must.
      assert(written.bytesWritten > 8 * Rows && written.bytesWritten < 12 * Rows)
      assert(read.totalBytesRead == written.bytesWritten)
      assert(node("shuffle bytes written") == written.bytesWritten)
      assert(node("local bytes read") + node("remote bytes read") == written.bytesWritten)
      assert((read.remoteBytesRead > 0) == (backend == "celeborn"))

      assert(written.writeTime > 0 && node("shuffle write time") == written.writeTime)
      assert(node("fetch wait time") == read.fetchWaitTime)
      assert(node("encode time") > 0 && node("decode time") > 0)
      // Each frame is larger than what may be in flight, so a remote sink has to wait.
      assert((node("backpressure time") > 0) == (backend == "celeborn"))
    }
  }
}
