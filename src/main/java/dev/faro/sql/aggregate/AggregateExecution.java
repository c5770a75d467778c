package dev.faro.sql.aggregate;

import dev.faro.column.RowCursor;
import dev.faro.column.Table;
import dev.faro.exchange.read.ExchangeRdd;
import dev.faro.operator.aggregate.BufferMerge;
import dev.faro.operator.aggregate.HashAggregate;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.io.Serializable;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.faro.ExchangeMerger;
import org.apache.spark.sql.faro.FaroAggregateExec;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** Runs a {@link FaroAggregateExec}, and turns to Spark's operator where memory is short. */
public record AggregateExecution(int maxGroups) implements ExchangeMerger {
  private static final String ROWS = "mergedRows";
  private static final String TIME = "aggTime";
  private static final String PEAK = "peakMemory";
  private static final String SPILL = "spillSize";
  private static final String SORTS = "numTasksFallBacked";

  /** With the keys of Spark's own node. */
  @Override
  public scala.collection.immutable.Map<String, SQLMetric> newMetrics(SparkContext spark) {
    return Scala.map(
        Map.of(
            "numOutputRows",
            SQLMetrics.createMetric(spark, "number of output rows"),
            ROWS,
            SQLMetrics.createMetric(spark, "rows merged as columns"),
            TIME,
            SQLMetrics.createTimingMetric(spark, "time in aggregation build", -1),
            PEAK,
            SQLMetrics.createSizeMetric(spark, "peak memory", -1),
            SPILL,
            SQLMetrics.createSizeMetric(spark, "spill size", -1),
            SORTS,
            SQLMetrics.createMetric(spark, "number of sort fallback tasks")));
  }

  @Override
  public RDD<InternalRow> merge(FaroAggregateExec node, RDD<?> read) {
    Merging merging = new Merging(BufferMerge.of(node), maxGroups, node.metrics());
    // Another node may have been put above the exchange, as debug() does, and give rows.
    return read instanceof ExchangeRdd<?> exchange
        ? exchange.asTables().mapPartitionsInternal(merging, false, Scala.tag(InternalRow.class))
        : node.child()
            .execute()
            .mapPartitionsInternal(new MergingRows(merging), false, Scala.tag(InternalRow.class));
  }

  private record MergingRows(Merging merging)
      implements Function1<Iterator<InternalRow>, Iterator<InternalRow>>, Serializable {
    @Override
    public Iterator<InternalRow> apply(Iterator<InternalRow> rows) {
      return merging
          .merge
          .bySpark(rows, merging.metric(PEAK), merging.metric(SPILL), merging.metric(SORTS))
          .map(group -> group);
    }
  }

  private record Merging(
      BufferMerge merge, int maxGroups, scala.collection.immutable.Map<String, SQLMetric> metrics)
      implements Function1<Iterator<Table>, Iterator<InternalRow>>, Serializable {
    @Override
    public Iterator<InternalRow> apply(Iterator<Table> batches) {
      Groups groups = new Groups(this, batches, TaskContext.get());
      TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> groups.close());
      return groups;
    }

    SQLMetric metric(String key) {
      return metrics.apply(key);
    }
  }

  /** Rows that are each valid until another is asked for. */
  private abstract static class Pulled extends AbstractIterator<InternalRow> {
    private @Nullable InternalRow pending;

    abstract @Nullable InternalRow pull() throws IOException;

    @Override
    public final boolean hasNext() {
      try {
        if (pending == null) {
          pending = pull();
        }
        return pending != null;
      } catch (IOException e) {
        throw Scala.raise(e);
      }
    }

    @Override
    public final InternalRow next() {
      InternalRow row = hasNext() ? pending : null;
      if (row == null) {
        throw new NoSuchElementException();
      }
      pending = null;
      return row;
    }
  }

  /** Reads its input when the first group is asked for, which a join may never do. */
  private static final class Groups extends Pulled {
    private final Merging merging;
    private final TaskContext task;
    private final HashAggregate aggregate;
    private final SQLMetric sparksPeak = new SQLMetric("sum", 0);
    private final SQLMetric sparksSpill = new SQLMetric("sum", 0);
    private @Nullable Iterator<Table> input;
    private @Nullable Iterator<UnsafeRow> sparks;

    Groups(Merging merging, Iterator<Table> input, TaskContext task) {
      this.merging = merging;
      this.input = input;
      this.task = task;
      this.aggregate = new HashAggregate(task, merging.merge, merging.maxGroups);
    }

    @Override
    @Nullable InternalRow pull() throws IOException {
      if (input != null) {
        readAll(input);
      }
      if (sparks == null) {
        return aggregate.next();
      }
      return sparks.hasNext() ? sparks.next() : null;
    }

    private void readAll(Iterator<Table> batches) throws IOException {
      long start = System.nanoTime();
      while (sparks == null && batches.hasNext()) {
        Table batch = batches.next();
        if (aggregate.add(batch)) {
          merging.metric(ROWS).add(batch.rows());
        } else {
          Rest rest = new Rest(aggregate, batch, batches);
          sparks = merging.merge.bySpark(rest, sparksPeak, sparksSpill, merging.metric(SORTS));
          aggregate.close();
        }
      }
      input = null;
      merging.metric(TIME).add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
    }

    /** Spark's operator registers later, so it has reported by now. */
    void close() {
      aggregate.close();
      long peak = Math.max(aggregate.peakBytes(), sparksPeak.value());
      merging.metric(PEAK).add(peak);
      merging.metric(SPILL).add(aggregate.spilledBytes() + sparksSpill.value());
      task.taskMetrics().incPeakExecutionMemory(peak - sparksPeak.value());
    }
  }

  /** The groups so far, the batch that did not fit, and those after it. */
  private static final class Rest extends Pulled {
    private final Iterator<Table> batches;
    private final RowCursor cursor;
    private @Nullable HashAggregate earlier;
    private @Nullable Table batch;

    Rest(HashAggregate earlier, Table refused, Iterator<Table> batches) {
      this.earlier = earlier;
      this.batch = refused;
      this.batches = batches;
      this.cursor = new RowCursor(refused.types().size());
    }

    @Override
    @Nullable InternalRow pull() throws IOException {
      InternalRow group = earlier == null ? null : earlier.next();
      if (group != null) {
        return group;
      }
      earlier = null;
      while (batch != null && !cursor.hasNext(batch)) {
        batch = batches.hasNext() ? batches.next() : null;
        cursor.rewind();
      }
      return batch == null ? null : cursor.next(batch);
    }
  }
}
