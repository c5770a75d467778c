package dev.faro.sql.exchange;

import dev.faro.column.ColumnTypes;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.exchange.ExchangeOptions;
import dev.faro.partition.Routings;
import java.util.Arrays;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.faro.ExchangeDecision;
import org.apache.spark.sql.faro.ExchangeRemarks;
import org.apache.spark.sql.faro.ExchangeShuffle;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Map;

/**
 * The backend and options that planning chose for one of Faro's exchanges.
 *
 * @param routedBySpark whether Spark's own code gives the rows their partitions
 * @param skipsSparksSort whether it is a round robin that Spark would sort first, and Faro does not
 */
public record PlannedExchange(
    String backend,
    boolean strict,
    boolean sealed,
    ExchangeOptions options,
    boolean emitsBatches,
    boolean routedBySpark,
    boolean sortsBeforeRouting,
    boolean skipsSparksSort,
    ExchangeRemarks remarks)
    implements ExchangeDecision {

  public static PlannedExchange of(
      ShuffleExchangeExec exchange,
      String backend,
      boolean strict,
      boolean sealed,
      ExchangeOptions options,
      SQLConf session) {
    Partitioning partitioning = exchange.outputPartitioning();
    return new PlannedExchange(
        backend,
        strict,
        sealed,
        options,
        emitsBatches(exchange.schema(), session),
        Routings.isLeftToSpark(partitioning, session),
        Routings.isSortedFirst(partitioning, session),
        /* skipsSparksSort= */ false,
        new ExchangeRemarks());
  }

  @Override
  public ExchangeDecision withSchema(StructType schema, SQLConf session) {
    return new PlannedExchange(
        backend,
        strict,
        sealed,
        options,
        emitsBatches(schema, session),
        routedBySpark,
        sortsBeforeRouting,
        skipsSparksSort,
        remarks);
  }

  /** The same choices, for a round robin that deals its rows out as they come. */
  PlannedExchange withoutSort() {
    return new PlannedExchange(
        backend,
        strict,
        sealed,
        options,
        emitsBatches,
        /* routedBySpark= */ false,
        /* sortsBeforeRouting= */ false,
        /* skipsSparksSort= */ true,
        remarks);
  }

  @Override
  public boolean acceptsBatches() {
    return !routedBySpark;
  }

  @Override
  public Map<String, SQLMetric> newMetrics(SparkContext context, Partitioning partitioning) {
    ExchangeMetrics metrics = ExchangeMetrics.create(context);
    if (partitioning instanceof RangePartitioning) {
      return metrics.withUnsampledColumns(context).all();
    }
    return (skipsSparksSort ? metrics.withUnsortedMaps(context) : metrics).all();
  }

  @Override
  public ExchangeShuffle newShuffle(FaroExchangeExec node) {
    return new LazyShuffle(node, this);
  }

  private static boolean emitsBatches(StructType schema, SQLConf session) {
    // Nested values leave as rows. Spark's own views of nested vectors lose nulls and lack some
    // types, and its operators would copy such values into rows in any case.
    boolean flat =
        Arrays.stream(schema.fields()).allMatch(field -> ColumnTypes.isFlat(field.dataType()));
    // Outside whole-stage code generation, Spark turns batches into rows many times slower than
    // Faro does.
    boolean fused =
        session.wholeStageEnabled() && !WholeStageCodegenExec.isTooManyFields(session, schema);
    return flat && fused;
  }
}
