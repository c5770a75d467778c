package dev.faro.sql.rule

import scala.collection.JavaConverters._

import dev.faro.sql.rule.DeclineSuite.assertDeclines
import dev.faro.sql.rule.Plans._
import dev.faro.testing.celeborn.CelebornCluster
import org.scalatest.funsuite.AnyFunSuite

/** Faro declines where it would protect data less than Spark was told to. */
class SecuritySuite extends AnyFunSuite {
  private val authenticate = "spark.authenticate" -> "true"

  private def celeborn = CelebornCluster.shared().sparkSettings().asScala.toSeq

  test("I/O encryption leaves every exchange to Spark") {
    using(start("spark.io.encryption.enabled" -> "true")) { spark =>
      assertDeclines(spark, "spark.io.encryption.enabled is on")(counts)
      assert(carried(compared(spark, Lenient)(counts).faro).isEmpty)
    }
  }

  for (
    (key, settings) <- Seq(
      "spark.authenticate" -> Seq(authenticate),
      "spark.network.crypto.enabled" -> Seq(
        authenticate,
        "spark.celeborn.auth.enabled" -> "true",
        "spark.network.crypto.enabled" -> "true"
      )
    )
  ) {
    test(s"$key declines a Celeborn without the same, and not the local backend") {
      using(start(celeborn ++ settings: _*)) { spark =>
        assertDeclines(spark, s"$key is on")(counts)
        assert(carried(compared(spark, Lenient)(counts).faro).isEmpty)
        assert(
          carrying(spark, "spark.faro.backend" -> "local")(counts).faro.toString
            .contains("backend=local")
        )
      }
    }
  }
}
