package dev.faro.ui;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.faro.report.Report;
import dev.faro.shim.UiPage;
import java.util.function.Supplier;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;
import org.jspecify.annotations.Nullable;

/**
 * The Faro tab of the Spark UI, which serves an application's report as HTML at {@code /faro/} and
 * as JSON at {@code /faro/json/}.
 */
final class FaroTab extends SparkUITab {
  private static final ObjectMapper JSON = new ObjectMapper();

  private FaroTab(SparkUI ui) {
    super(ui, "faro");
  }

  static void attach(SparkUI ui, Supplier<Report> report) {
    FaroTab tab = new FaroTab(ui);
    tab.attachPage(
        new UiPage(tab) {
          @Override
          protected String html(String base, @Nullable String order) {
            return ReportView.of(report.get(), new Links(base), TableOrder.named(order)).markup();
          }

          @Override
          protected JsonNode json() {
            return JSON.valueToTree(report.get());
          }
        });
    ui.attachTab(tab);
  }
}
