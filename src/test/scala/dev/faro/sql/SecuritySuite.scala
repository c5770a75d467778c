package dev.faro.sql

import scala.collection.JavaConverters._

import dev.faro.sql.DeclineSuite.assertDeclines
import dev.faro.sql.Plans._
import dev.faro.testing.celeborn.CelebornCluster

/** Faro declines where it would protect data less than Spark was told to. */
class SecuritySuite extends TimedSuite {
  private val authenticate = "spark.authenticate" -> "true"

  private def celeborn = CelebornCluster.shared().sparkSettings().asScala.toSeq

  test("authentication declines a Celeborn without it, even for sealed frames") {
    using(start(celeborn :+ authenticate :+ ("spark.io.encryption.enabled" -> "true"): _*)) {
      spark =>
        assertDeclines(spark, "spark.authenticate is on")(counts)
        assert(carried(compared(spark, Lenient)(counts).faro).isEmpty)
        val local = carrying(spark, "spark.faro.backend" -> "local")(counts)
        assert(local.faro.toString.contains("backend=local, sealed"))
    }
  }

  test("waiving Celeborn's authentication seals the frames") {
    val waiver = "spark.faro.backend.allowUnauthenticated" -> "true"
    using(start(celeborn :+ authenticate :+ waiver: _*)) { spark =>
      assert(carrying(spark)(counts).faro.toString.contains("backend=celeborn, sealed"))
    }
  }
}
