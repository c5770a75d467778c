package dev.faro.sql.select;

import dev.faro.column.ColumnTypes;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.plan.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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
import org.apache.spark.sql.faro.FaroOperatorExec;
import org.apache.spark.sql.faro.FaroSelectExec;
import org.apache.spark.sql.faro.WideScans;
import scala.Option;

/**
 * Replaces the operators between a vectorized file scan and an exchange, or Faro's operator below
 * one, with {@code FaroSelect}, so that the scan's batches never become rows. It covers a
 * projection that only picks columns, the filter of null keys that Spark adds below a join, and a
 * scan that is too wide for generated code.
 */
public final class SelectFromBatches {
  private SelectFromBatches() {}

  /** Returns the node with a new input if it is such an exchange, and otherwise unchanged. */
  public static SparkPlan replace(SparkPlan node) {
    return node instanceof FaroExchangeExec exchange && exchange.decision().acceptsBatches()
        ? replaceInput(exchange, Declines.of(Rewrite.SELECT, exchange))
        : node;
  }

  private static SparkPlan replaceInput(SparkPlan parent, Declines declines) {
    SparkPlan input = parent.children().head();
    return Rules.withChild(
        parent,
        input instanceof FaroMergeMapsExec
                || (input instanceof FaroOperatorExec && input.children().size() == 1)
            ? replaceInput(input, declines)
            : selection(input, declines));
  }

  private static SparkPlan selection(SparkPlan top, Declines declines) {
    boolean projects = top instanceof ProjectExec;
    SparkPlan below = projects ? top.children().head() : top;
    boolean filters = below instanceof FilterExec;
    if (!((filters ? below.children().head() : below) instanceof FileSourceScanExec scan)
        || !Stream.of(top, below, scan).allMatch(OperatorList.SELECTIONS::has)
        || !(WideScans.suits(scan) || (scan.supportsColumnar() && (projects || filters)))) {
      return top;
    }
    List<Attribute> notNull = new ArrayList<>();
    declines
        .unless(
            () ->
                !(top instanceof ProjectExec project)
                    || project.projectList().forall(Attribute.class::isInstance),
            "the projection computes or renames a column")
        .unless(
            () ->
                !(below instanceof FilterExec filter)
                    || onlyDropsNulls(filter.condition(), notNull),
            "the filter does more than drop nulls")
        .unless(
            () -> scan.output().forall(column -> ColumnTypes.hasFlatLeaves(column.dataType())),
            "the scan has an interval, a variant or a user-defined type");
    if (!declines.isAccepted()) {
      return top;
    }
    SparkPlan select =
        new FaroSelectExec(
            Option.apply(projects ? top.output() : null),
            Scala.seq(notNull),
            scan,
            new SelectedBatches());
    select.copyTagsFrom(top);
    return select;
  }

  /** Adds the columns that the condition tests to the list. */
  private static boolean onlyDropsNulls(Expression condition, List<Attribute> columns) {
    return condition instanceof And both
        ? onlyDropsNulls(both.left(), columns) && onlyDropsNulls(both.right(), columns)
        : condition instanceof IsNotNull test
            && test.child() instanceof Attribute column
            && columns.add(column);
  }
}
