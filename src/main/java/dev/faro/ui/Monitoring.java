package dev.faro.ui;

import static java.util.Map.entry;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import dev.faro.report.Report;
import dev.faro.report.ReportListener;
import dev.faro.report.ShuffleSizeListener;
import dev.faro.shim.NamedSource;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.spark.SparkContext;

/** Adds Faro's listeners, metrics source and UI tab to a running application. */
public final class Monitoring {
  private static final String NAME = "faro";

  private static final Map<String, ToLongFunction<Report.Totals>> GAUGES =
      Map.ofEntries(
          entry("shuffleBytes", Report.Totals::shuffleBytes),
          entry("shuffleBytesWithoutFaro", Report.Totals::shuffleBytesWithoutFaro),
          entry("exchanges", Report.Totals::carried),
          entry("fallbacks", Report.Totals::fallbacks),
          entry("rowsWritten", totals -> totals.traffic().rows()),
          entry("bytesWritten", totals -> totals.traffic().bytes()),
          entry("bytesAsRows", totals -> totals.traffic().bytesAsRows()),
          entry("framesWritten", totals -> totals.traffic().frames()),
          entry("backpressureMillis", totals -> totals.time().backpressureMillis()),
          entry("fetchFailures", totals -> totals.faults().fetchFailures()),
          entry("stageReruns", totals -> totals.faults().stageReruns()),
          entry("opaqueShuffles", totals -> totals.opaque().shuffles()),
          entry("opaqueBytesWritten", totals -> totals.opaque().traffic().bytes()),
          entry("puts", totals -> totals.requests().puts()),
          entry("gets", totals -> totals.requests().gets()),
          entry("sealedShuffles", Report.Totals::sealed));

  private Monitoring() {}

  /** Starts the monitoring, unless it has already been started for this context. */
  public static synchronized void start(SparkContext spark) {
    if (!spark.env().metricsSystem().getSourcesByName(NAME).isEmpty()) {
      return;
    }
    ReportListener listener = new ReportListener(spark.conf());
    listener.noteSettings(List.of(spark.conf().getAll()));
    // Use a separate queue, so that these listeners and the application's do not delay each other.
    spark.listenerBus().addToQueue(listener, NAME);
    spark.listenerBus().addToQueue(new ShuffleSizeListener(spark, listener), NAME);

    MetricRegistry registry = new MetricRegistry();
    GAUGES.forEach(
        (name, figure) ->
            registry.register(name, (Gauge<Long>) () -> figure.applyAsLong(listener.totals())));
    spark.env().metricsSystem().registerSource(new NamedSource(NAME, registry));

    if (spark.ui().isDefined()) {
      FaroTab.attach(spark.ui().get(), listener::report);
    }
  }
}
