package dev.faro.sql.sort;

import dev.faro.column.Table;
import dev.faro.exchange.read.ExchangeRdd;
import dev.faro.operator.sort.Sort;
import dev.faro.operator.sort.SortKey;
import dev.faro.operator.spill.RowSource;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.faro.ExchangeSorter;
import org.apache.spark.sql.faro.FaroSortExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** Runs a {@link FaroSortExec}. Each task deserializes a copy of its own. */
public final class SortExecution implements ExchangeSorter {
  private static final long serialVersionUID = 1L;
  private static final String ROWS = "sortedRows";
  private static final String TIME = "sortTime";
  private static final String PEAK = "peakMemory";
  private static final String SPILL = "spillSize";

  private transient @Nullable Rows latest;
  private transient int openedSinceRelease;

  public SortExecution() {}

  /** With the keys of Spark's own node. */
  @Override
  public scala.collection.immutable.Map<String, SQLMetric> newMetrics(SparkContext spark) {
    return Scala.map(
        Map.of(
            ROWS, SQLMetrics.createMetric(spark, "rows sorted as columns"),
            TIME, SQLMetrics.createTimingMetric(spark, "sort time", -1),
            PEAK, SQLMetrics.createSizeMetric(spark, "peak memory", -1),
            SPILL, SQLMetrics.createSizeMetric(spark, "spill size", -1)));
  }

  @Override
  public RDD<InternalRow> sort(FaroSortExec node, RDD<?> read) {
    List<Attribute> columns = Scala.list(node.child().output());
    Sorting sorting =
        new Sorting(
            this,
            columns.stream().map(Attribute::dataType).toList(),
            Scala.list(node.sortOrder()).stream()
                .map(
                    order ->
                        BindReferences.bindReference(
                            order, package$.MODULE$.AttributeSeq(Scala.seq(columns)), false))
                .toList(),
            node.metrics());
    return ((ExchangeRdd<?>) read)
        .asTables()
        .mapPartitionsInternal(sorting, false, Scala.tag(InternalRow.class));
  }

  /** If a task reads this node twice at once, it is not known which read is meant. */
  @Override
  public void release() {
    if (openedSinceRelease == 1 && latest != null) {
      latest.close();
    }
    openedSinceRelease = 0;
  }

  private record Sorting(
      SortExecution owner,
      List<DataType> types,
      List<SortOrder> order,
      scala.collection.immutable.Map<String, SQLMetric> metrics)
      implements Function1<Iterator<Table>, Iterator<InternalRow>>, Serializable {
    @Override
    public Iterator<InternalRow> apply(Iterator<Table> batches) {
      Rows rows = new Rows(this, batches, TaskContext.get());
      TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> rows.close());
      owner.latest = rows;
      owner.openedSinceRelease++;
      return rows;
    }

    List<SortKey> keys() {
      return order.stream()
          .map(
              key ->
                  new SortKey(
                      ((BoundReference) key.child()).ordinal(),
                      key.dataType(),
                      !key.isAscending(),
                      key.nullOrdering() instanceof NullsFirst$))
          .toList();
    }

    Comparator<InternalRow> comparator() {
      return RowOrdering.create(Scala.seq(order), Scala.<Attribute>seq(List.of()));
    }
  }

  /** Reads its input when the first row is asked for, which a join may never do. */
  private static final class Rows extends AbstractIterator<InternalRow> {
    private final Sorting sorting;
    private final TaskContext task;
    private final Sort sort;
    private @Nullable Iterator<Table> input;
    private @Nullable RowSource sorted;
    private long remaining;
    private boolean closed;

    Rows(Sorting sorting, Iterator<Table> input, TaskContext task) {
      this.sorting = sorting;
      this.input = input;
      this.task = task;
      this.sort = new Sort(task, sorting.types, sorting.keys());
    }

    @Override
    public boolean hasNext() {
      if (input != null) {
        readAll(input);
      }
      return remaining > 0;
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      try {
        UnsafeRow row = Objects.requireNonNull(Objects.requireNonNull(sorted).next());
        if (--remaining == 0) {
          close();
        }
        return row;
      } catch (IOException e) {
        throw Scala.raise(e);
      }
    }

    private void readAll(Iterator<Table> batches) {
      try {
        while (batches.hasNext()) {
          sort.add(batches.next());
        }
        sorted = sort.finish(sorting::comparator);
      } catch (IOException e) {
        throw Scala.raise(e);
      }
      input = null;
      remaining = sort.costs().rows();
    }

    void close() {
      if (closed) {
        return;
      }
      closed = true;
      input = null;
      sorted = null;
      remaining = 0;
      sort.close();
      Sort.Costs costs = sort.costs();
      sorting.metrics.apply(ROWS).add(costs.rows());
      sorting.metrics.apply(TIME).add(TimeUnit.NANOSECONDS.toMillis(costs.sortNanos()));
      sorting.metrics.apply(PEAK).add(costs.peakBytes());
      sorting.metrics.apply(SPILL).add(costs.spilledBytes());
      task.taskMetrics().incPeakExecutionMemory(costs.peakBytes());
    }
  }
}
