package dev.faro.shim;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.ui.SparkUITab;
import org.apache.spark.ui.UIUtils;
import scala.Function0;
import scala.Option;
import scala.xml.Unparsed;

/** Wraps a page's HTML in the header and navigation bar of the Spark UI. */
final class SparkPage {
  private SparkPage() {}

  /**
   * Calls Spark by reflection, since some releases add boolean parameters to the method. All of
   * them are passed as false.
   */
  @SuppressWarnings({
    "unchecked",
    "TypeParameterUnusedInFormals"
  }) // Each Scala version has its own Seq.
  static <T> T around(String html, SparkUITab tab, Object request) {
    Method header =
        Stream.of(UIUtils.class.getMethods())
            .filter(method -> method.getName().equals("headerSparkPage"))
            .findAny()
            .orElseThrow();
    Function0<Object> content = () -> Scala.seq(List.of(new Unparsed(html)));
    Object[] given = {request, tab.name(), content, tab, Option.empty()};
    Object[] arguments = Arrays.copyOf(given, header.getParameterCount());
    Arrays.fill(arguments, given.length, arguments.length, false);
    try {
      return (T) header.invoke(null, arguments);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Faro cannot draw a page in this build of Spark", e);
    }
  }
}
