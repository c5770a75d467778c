package dev.faro.sql

import org.scalatest.concurrent.{Signaler, ThreadSignaler, TimeLimitedTests}
import org.scalatest.funsuite.AnyFunSuite
import org.scalatest.time.{Minutes, Span}

/** The base of every ScalaTest suite, which interrupts and fails a test that hangs. */
abstract class TimedSuite extends AnyFunSuite with TimeLimitedTests {
  override def timeLimit: Span = Span(5, Minutes)
  override val defaultTestSignaler: Signaler = ThreadSignaler
}
