package dev.faro.sql.select;

import dev.faro.column.ColumnTypes;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.faro.FaroSelectExec;
import org.apache.spark.sql.faro.WideScans;
import scala.Option;

/**
 * Finds exchanges that would take a scan's batches but for a projection that only picks columns,
 * the filter of null keys that Spark puts below every join, or the number of columns.
 */
public final class SelectFromBatches {
  private SelectFromBatches() {}

  /** Takes an exchange, and returns it with the node if its input can be one. */
  public static SparkPlan selectBelow(SparkPlan exchange) {
    SparkPlan input = exchange.children().head();
    return Rules.withChild(
        exchange,
        input instanceof FaroMergeMapsExec ? selectBelow(input) : selection(input).orElse(input));
  }

  private static Optional<SparkPlan> selection(SparkPlan top) {
    boolean picks =
        top instanceof ProjectExec project
            && project.projectList().forall(Attribute.class::isInstance);
    SparkPlan below = picks ? top.children().head() : top;
    List<Attribute> notNull = new ArrayList<>();
    boolean filters =
        below instanceof FilterExec filter && onlyDropsNulls(filter.condition(), notNull);
    if (!((filters ? below.children().head() : below) instanceof FileSourceScanExec scan)
        || !Stream.of(top, below, scan).allMatch(OperatorList.SELECTIONS::has)
        || !Scala.list(scan.output()).stream()
            .allMatch(column -> ColumnTypes.isFlat(column.dataType()))) {
      return Optional.empty();
    }
    // Spark reads a wide table into batches too, and makes rows of them for its generated code's
    // sake.
    if (!WideScans.suits(scan) && !(scan.supportsColumnar() && (picks || filters))) {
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
