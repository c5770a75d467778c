package dev.faro.ui;

import dev.faro.report.Report;
import dev.faro.report.ReportListener;
import dev.faro.shim.Scala;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.status.AppHistoryServerPlugin;
import org.apache.spark.status.ElementTrackingStore;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.util.kvstore.KVIndex;
import org.apache.spark.util.kvstore.KVStore;
import scala.runtime.BoxedUnit;

/** The History Server plugin that adds the Faro tab to the applications that used Faro. */
public final class HistoryPlugin implements AppHistoryServerPlugin {
  private static final String KEY = "faro";

  /**
   * The report as it is kept in the server's store. A server that caches applications on disk
   * reopens them without a replay.
   */
  record StoredReport(Report report) {
    @KVIndex
    String key() {
      return KEY;
    }
  }

  /** Spark calls this constructor, through {@code ServiceLoader}. */
  public HistoryPlugin() {}

  @Override
  public scala.collection.immutable.List<SparkListener> createListeners(
      SparkConf conf, ElementTrackingStore store) {
    ReportListener listener = new ReportListener(conf);
    store.onFlush(
        () -> {
          if (listener.usesFaro()) {
            store.write(new StoredReport(listener.report()));
          }
          return BoxedUnit.UNIT;
        });
    return Scala.seq(List.of(listener));
  }

  @Override
  public void setupUI(SparkUI ui) {
    KVStore store = ui.store().store();
    try {
      if (store.count(StoredReport.class) > 0) {
        Report report = store.read(StoredReport.class, KEY).report();
        FaroTab.attach(ui, () -> report);
      }
    } catch (Exception e) {
      throw Scala.raise(e);
    }
  }
}
