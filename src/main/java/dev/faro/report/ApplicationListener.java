package dev.faro.report;

import dev.faro.metrics.Events;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerApplicationStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.jspecify.annotations.Nullable;

/**
 * A listener that builds the {@link Application} summary while one event log is replayed. It must
 * receive each event before the {@link ReportListener} does.
 */
final class ApplicationListener extends SparkListener {
  private final ReportListener tab;
  private final Map<String, ByteComparison> days = new TreeMap<>();
  private @Nullable SparkListenerApplicationStart start;
  private @Nullable LocalDate day;
  private ByteComparison beforeDay = ByteComparison.NONE;
  private boolean ended;

  ApplicationListener(ReportListener tab) {
    this.tab = tab;
  }

  @Override
  public void onApplicationStart(SparkListenerApplicationStart event) {
    start = event;
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd event) {
    ended = true;
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    LocalDate now =
        LocalDate.ofInstant(Instant.ofEpochMilli(event.taskInfo().finishTime()), ZoneOffset.UTC);
    if (!now.equals(day)) {
      closeDay();
      day = now;
    }
  }

  Application finish(boolean inProgress) throws IOException {
    if (start == null) {
      throw new IOException(
          inProgress ? "nothing has been written to it yet" : "it is not an event log");
    } else if (!ended && !inProgress) {
      throw new IOException("it is cut short");
    }
    closeDay();
    Report report = tab.report();
    return new Application(
        Scala.optional(start.appId()).orElse("")
            + Scala.optional(start.appAttemptId()).map(attempt -> "/" + attempt).orElse(""),
        Events.shortened(start.appName()),
        Instant.ofEpochMilli(start.time()).toString(),
        inProgress,
        tab.usesFaro(),
        report.build(),
        report.unreadEvents(),
        report.totals(),
        days,
        tab.usesFaro() ? report.notCarried().stream().map(Fleet.Reason::of).toList() : List.of());
  }

  private void closeDay() {
    ByteComparison now = ByteComparison.of(tab.totals());
    if (day != null && !now.equals(beforeDay)) {
      days.merge(day.toString(), now.minus(beforeDay), ByteComparison::plus);
    }
    beforeDay = now;
  }
}
