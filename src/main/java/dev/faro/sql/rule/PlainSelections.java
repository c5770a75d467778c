package dev.faro.sql.rule;

import dev.faro.column.ColumnTypes;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.sql.SessionSettings;
import dev.faro.sql.exec.SelectedBatches;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.faro.FaroSelectExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Finds exchanges that would take a scan's batches but for a projection that only picks columns, or
 * the filter of null keys that Spark puts below every join.
 */
final class PlainSelections {
  private PlainSelections() {}

  static SparkPlan replace(SparkPlan node, SparkConf conf) {
    return node instanceof FaroExchangeExec exchange
            && exchange.decision().acceptsBatches()
            && Settings.BATCH_SELECT.from(SessionSettings.of(SQLConf.get(), conf))
        ? withSelection(node)
        : node;
  }

  private static SparkPlan withSelection(SparkPlan consumer) {
    SparkPlan input = consumer.children().head();
    SparkPlan replaced =
        input instanceof FaroMergeMapsExec ? withSelection(input) : selection(input).orElse(input);
    return consumer.withNewChildren(Scala.seq(List.of(replaced)));
  }

  private static Optional<SparkPlan> selection(SparkPlan top) {
    boolean picks =
        top instanceof ProjectExec project
            && project.projectList().forall(Attribute.class::isInstance);
    SparkPlan below = picks ? top.children().head() : top;
    List<Attribute> notNull = new ArrayList<>();
    boolean filters =
        below instanceof FilterExec filter && onlyDropsNulls(filter.condition(), notNull);
    SparkPlan scan = filters ? below.children().head() : below;
    boolean fits =
        (picks || filters)
            && scan instanceof FileSourceScanExec
            && scan.supportsColumnar()
            && Scala.list(scan.output()).stream()
                .allMatch(column -> ColumnTypes.isFlat(column.dataType()));
    if (!fits) {
      return Optional.empty();
    }
    SparkPlan select =
        new FaroSelectExec(
            Option.apply(picks ? top.output() : null),
            Scala.seq(notNull),
            scan,
            new SelectedBatches());
    select.copyTagsFrom(top);
    return Optional.of(select);
  }

  private static boolean onlyDropsNulls(Expression condition, List<Attribute> columns) {
    return condition instanceof And both
        ? onlyDropsNulls(both.left(), columns) && onlyDropsNulls(both.right(), columns)
        : condition instanceof IsNotNull test
            && test.child() instanceof Attribute column
            && columns.add(column);
  }
}
