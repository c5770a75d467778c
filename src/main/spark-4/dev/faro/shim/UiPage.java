package dev.faro.shim;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.servlet.http.HttpServletRequest;
import org.apache.spark.ui.SparkUITab;
import org.apache.spark.ui.UIUtils;
import org.apache.spark.ui.WebUIPage;
import org.json4s.JValue;
import org.json4s.jackson.JsonMethods$;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.xml.Node;

/**
 * The base of a Spark UI tab's only page, which hides the servlet types that differ between Spark 3
 * and 4.
 */
public abstract class UiPage extends WebUIPage {
  private final SparkUITab tab;

  protected UiPage(SparkUITab tab) {
    super("");
    this.tab = tab;
  }

  /** Returns the page's content. Links to Spark's pages must start with {@code base}. */
  protected abstract String html(String base, @Nullable String order);

  protected abstract JsonNode json();

  @Override
  public final Seq<Node> render(HttpServletRequest request) {
    String base = UIUtils.prependBaseUri(request, tab.basePath(), "");
    return SparkPage.around(html(base, request.getParameter("order")), tab, request);
  }

  @Override
  public final JValue renderJson(HttpServletRequest request) {
    return JsonMethods$.MODULE$.fromJsonNode(json());
  }
}
