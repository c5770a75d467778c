package dev.faro.partition;

import dev.faro.config.FallbackReason;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.Columns;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.plans.physical.RoundRobinPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Decides which of Spark's partitionings Faro supports, and builds the {@link Routing} that
 * computes each.
 */
public final class Routings {
  /**
   * A map task keeps 16 bytes for each partition. Spark's serialized shuffle writer has the same
   * limit.
   */
  public static final int MAX_PARTITIONS = 1 << 24;

  /**
   * The partitionings that only Spark 4 has. Their names are enough, since Spark's own code
   * computes them.
   */
  private static final Set<String> ROUTED_BY_SPARK =
      Stream.of(
              "KeyGroupedPartitioning",
              "KeyedPartitioning",
              "NullAwareHashPartitioning",
              "ShufflePartitionIdPassThrough")
          .map(name -> Partitioning.class.getPackageName() + "." + name)
          .collect(Collectors.toUnmodifiableSet());

  private Routings() {}

  /** Returns why Faro does not support this partitioning, or nothing if it does. */
  public static Optional<FallbackReason> fallbackReason(Partitioning partitioning) {
    boolean known =
        partitioning instanceof HashPartitioning
            || partitioning instanceof RangePartitioning
            || partitioning instanceof RoundRobinPartitioning
            || partitioning instanceof SinglePartition$
            || ROUTED_BY_SPARK.contains(partitioning.getClass().getName());
    if (known && partitioning.numPartitions() <= MAX_PARTITIONS) {
      return Optional.empty();
    }
    return Optional.of(
        new FallbackReason(
            "Faro does not know the partitioning",
            known
                ? "it has more than " + MAX_PARTITIONS + " partitions"
                : "Faro does not know the partitioning " + partitioning.getClass().getSimpleName(),
            "Nothing needs doing: the answer is the same, without Faro's savings."));
  }

  /** Whether a row's partition depends on its position in the input. */
  public static boolean isPositional(Partitioning partitioning) {
    return partitioning instanceof RoundRobinPartitioning && partitioning.numPartitions() > 1;
  }

  /** Whether Spark first sorts the rows, so that a retry sends each to the same partition. */
  public static boolean isSortedFirst(Partitioning partitioning, SQLConf session) {
    return isPositional(partitioning) && session.sortBeforeRepartition();
  }

  /**
   * Whether Spark's own code must assign the partitions, as it does for its own exchange. After its
   * sort of the rows, a columnar routing would gain nothing.
   */
  public static boolean isLeftToSpark(Partitioning partitioning, SQLConf session) {
    return ROUTED_BY_SPARK.contains(partitioning.getClass().getName())
        || isSortedFirst(partitioning, session);
  }

  /**
   * Builds the routing of an input of rows, for a partitioning that is not {@linkplain
   * #isLeftToSpark left to Spark}.
   *
   * @param sample is called for range partitioning only, which then runs a job over it
   */
  public static Routing ofRows(
      Partitioning partitioning, List<Attribute> input, Supplier<RangeSample> sample) {
    return of(partitioning, input, input, sample, UnaryOperator.identity());
  }

  /** Does the same as {@link #ofRows} for an input of columnar batches. */
  public static Routing ofBatches(
      Partitioning partitioning, List<Attribute> input, Supplier<RangeSample> sample) {
    if (!(partitioning instanceof Expression keyed)) {
      return new RoundRobinRouting(partitioning.numPartitions());
    }
    KeyColumns keys = KeyColumns.of(keyed.references(), input);
    return of(partitioning, input, keys.among(input), sample, keys::before);
  }

  /** Builds a routing that needs no rows, if the partitioning is a hash of plain columns. */
  public static Optional<Routing> ofTables(Partitioning partitioning, List<Attribute> input) {
    if (!(partitioning instanceof HashPartitioning hash)) {
      return Optional.empty();
    }
    List<Expression> keys = Columns.bindAll(Scala.list(hash.expressions()), input);
    return keys.stream().allMatch(Routings::isHashableColumn)
        ? Optional.of(
            new ColumnHashRouting(
                hash.numPartitions(),
                keys.stream().map(key -> ((BoundReference) key).ordinal()).toList()))
        : Optional.empty();
  }

  /**
   * Builds a routing that reads the columns of {@code input} directly if it can, and otherwise one
   * that evaluates Spark's expressions on rows.
   *
   * @param rowColumns the columns of the rows on which Spark's expressions are evaluated
   * @param fromInput adapts a routing of those rows so that it accepts the input's rows
   */
  private static Routing of(
      Partitioning partitioning,
      List<Attribute> input,
      List<Attribute> rowColumns,
      Supplier<RangeSample> sample,
      UnaryOperator<Routing> fromInput) {
    int partitions = partitioning.numPartitions();
    if (partitioning instanceof HashPartitioning hash) {
      return ofTables(partitioning, input)
          .orElseGet(
              () ->
                  fromInput.apply(
                      new ExpressionRouting(
                          partitions, Columns.bind(hash.partitionIdExpression(), rowColumns))));
    } else if (partitioning instanceof RangePartitioning range) {
      List<SortOrder> ordering = Scala.list(range.ordering());
      RangeRouting sampled = RangeRouting.sample(ordering, rowColumns, partitions, sample.get());
      List<SortOrder> order = Columns.bindAll(ordering, input);
      return ColumnRangeRouting.supports(order) && ColumnRangeRouting.canCopy(sampled.bounds())
          ? ColumnRangeRouting.of(order, sampled.bounds())
          : fromInput.apply(sampled);
    }
    return new RoundRobinRouting(partitions);
  }

  private static boolean isHashableColumn(Expression key) {
    return key instanceof BoundReference && ColumnHashRouting.supports(key.dataType());
  }
}
