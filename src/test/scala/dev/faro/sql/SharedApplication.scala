package dev.faro.sql

import dev.faro.testing.TestSpark
import org.scalatest.{BeforeAndAfterAll, Suite}

/** One strict Faro application for all the tests of a suite. */
trait SharedApplication extends BeforeAndAfterAll { this: Suite =>
  protected def applicationSettings: Seq[(String, String)] = Nil

  protected lazy val spark: TestSpark = Plans.start(applicationSettings: _*)

  override protected def afterAll(): Unit = spark.close()
}
