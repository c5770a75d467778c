package dev.faro.sql.exchange;

import dev.faro.config.Setting;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.partition.RangeSample;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanWalk;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.plan.SessionSettings;
import dev.faro.sql.safety.BuiltInCode;
import dev.faro.sql.safety.ExpressionErrors;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.ApplyColumnarRulesAndInsertTransitions;
import org.apache.spark.sql.execution.CollapseCodegenStages;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.faro.FaroSelectExec;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Plans the job that samples the bounds of a range exchange so that it reads only the columns of
 * the keys. Spark's job reads and computes every column, and then drops all but those.
 */
final class KeySampling {
  private static final Set<Class<?>> COLUMNAR_FORMATS =
      Set.of(OrcFileFormat.class, ParquetFileFormat.class);

  /** They change only how their input is run. */
  private static final Set<Class<?>> WRAPPERS =
      Set.of(
          ColumnarToRowExec.class,
          FaroMergeMapsExec.class,
          InputAdapter.class,
          WholeStageCodegenExec.class);

  private KeySampling() {}

  /** Returns the exchange's input without the other columns, if that saves reading any. */
  static Optional<RangeSample> keysAlone(FaroExchangeExec exchange) {
    // A new plan node takes the session that is active on its thread.
    return exchange
        .session()
        .withActive(
            () -> {
              Setting.Source settings =
                  SessionSettings.of(exchange.conf(), exchange.sparkContext().conf());
              SparkPlan keys =
                  Rewrite.KEY_SAMPLING.apply(exchange, settings, same -> plan(exchange));
              return keys instanceof FaroExchangeExec
                  ? Optional.empty()
                  : Optional.of(new RangeSample(keys.execute(), Scala.list(keys.output())));
            });
  }

  private static SparkPlan plan(FaroExchangeExec exchange) {
    List<SparkPlan> stage =
        PlanWalk.CHILDREN
            .nodes(exchange.child(), node -> !(node instanceof Exchange))
            .filter(node -> !WRAPPERS.contains(node.getClass()))
            .toList();
    if (!(stage.get(stage.size() - 1) instanceof FileSourceScanExec scan)
        || !isPrunable(stage, scan, Declines.of(Rewrite.KEY_SAMPLING, exchange))) {
      return exchange;
    }
    SparkPlan keys = prune(stage, ((Expression) exchange.outputPartitioning()).references());
    StructType read = keys.collectLeaves().head().schema();
    int skipped = scan.output().size() - read.size();
    if (skipped == 0
        || !Declines.of(Rewrite.KEY_SAMPLING, exchange)
            .unless(
                () -> PlanWalk.CHILDREN.nodes(keys).allMatch(BuiltInCode::hasPlainExpressions),
                "a key or a filter has a user's function or a nondeterministic expression")
            // The stage's code may be too long to compile, and then skips other parts than the
            // sample's.
            .unless(
                () ->
                    PlanWalk.CHILDREN
                        .nodes(keys)
                        .filter(node -> !node.children().isEmpty())
                        .noneMatch(
                            node -> ExpressionErrors.arePossibleIn(Scala.list(node.expressions()))),
                "a filter or a key's column could fail")
            // The vectorized reader converts fewer types than the other.
            .unless(
                () -> isVectorized(scan, read) == isVectorized(scan, scan.schema()),
                "Spark would read the keys alone with another reader")
            .isAccepted()) {
      return exchange;
    }
    SparkPlan onRows =
        new ApplyColumnarRulesAndInsertTransitions(Scala.seq(List.of()), false).apply(keys);
    SparkPlan compiled = new CollapseCodegenStages(new AtomicInteger()).apply(onRows);
    ExchangeMetrics.post(
        exchange.sparkContext(),
        new ExchangeMetrics(exchange.metrics()).unsampledColumns(),
        skipped);
    return compiled;
  }

  private static boolean isVectorized(FileSourceScanExec scan, StructType columns) {
    return scan.relation().fileFormat().supportBatch(scan.relation().sparkSession(), columns);
  }

  private static boolean isPrunable(
      List<SparkPlan> stage, FileSourceScanExec scan, Declines declines) {
    return declines
        .unless(
            () ->
                stage.stream()
                    .allMatch(
                        node ->
                            OperatorList.SELECTIONS.has(node) || node instanceof FaroSelectExec),
            "the stage does more than project and filter a scan")
        .unless(
            () -> COLUMNAR_FORMATS.contains(scan.relation().fileFormat().getClass()),
            "the files are not Parquet or ORC")
        .unless(
            () -> stage.stream().allMatch(node -> node.subqueries().isEmpty()),
            "the stage has a subquery")
        .unless(
            () ->
                scan.output().size()
                    == scan.requiredSchema().size() + scan.relation().partitionSchema().size(),
            "the scan reads metadata columns")
        .isAccepted();
  }

  /**
   * Returns the operators, which are listed from the top, with only the columns that are needed.
   */
  private static SparkPlan prune(List<SparkPlan> operators, AttributeSet needed) {
    SparkPlan top = operators.get(0);
    List<SparkPlan> below = operators.subList(1, operators.size());
    if (top instanceof ProjectExec project) {
      List<NamedExpression> kept =
          Scala.list(project.projectList()).stream().filter(needed::contains).toList();
      AttributeSet read =
          AttributeSet.apply(
              Scala.<Expression>seq(kept.stream().map(Expression.class::cast).toList()));
      return new ProjectExec(Scala.seq(kept), prune(below, read));
    } else if (top instanceof FilterExec filter) {
      return filtered(filter.condition(), below, needed);
    } else if (top instanceof FaroSelectExec select) {
      return Scala.list(select.notNull()).stream()
          .<Expression>map(IsNotNull::new)
          .reduce(And::new)
          .map(condition -> filtered(condition, below, needed))
          .orElseGet(() -> prune(below, needed));
    }
    return prune((FileSourceScanExec) top, needed);
  }

  private static SparkPlan filtered(
      Expression condition, List<SparkPlan> below, AttributeSet needed) {
    return new FilterExec(condition, prune(below, needed.$plus$plus(condition.references())));
  }

  /** The scan's output is the columns of its files, and then all that its folders give. */
  @SuppressWarnings("ReferenceEquality") // Spark's versions order the arguments differently.
  private static SparkPlan prune(FileSourceScanExec scan, AttributeSet needed) {
    StructField[] inFiles = scan.requiredSchema().fields();
    List<Attribute> all = Scala.list(scan.output());
    AttributeSet read = needed.$plus$plus(AttributeSet.apply(scan.dataFilters()));
    int[] kept =
        IntStream.range(0, all.size())
            .filter(i -> i >= inFiles.length || read.contains(all.get(i)))
            .toArray();
    StructType schema =
        new StructType(
            IntStream.of(kept)
                .filter(i -> i < inFiles.length)
                .mapToObj(i -> inFiles[i])
                .toArray(StructField[]::new));
    Object output = Scala.seq(IntStream.of(kept).mapToObj(all::get).toList());
    return scan.makeCopy(
        IntStream.range(0, scan.productArity())
            .mapToObj(scan::productElement)
            .map(
                part ->
                    part == scan.output() ? output : part == scan.requiredSchema() ? schema : part)
            .toArray());
  }
}
