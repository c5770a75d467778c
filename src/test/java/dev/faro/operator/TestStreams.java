package dev.faro.operator;

import dev.faro.column.Table;
import dev.faro.operator.aggregate.BufferMerge;
import dev.faro.shim.Scala;
import dev.faro.testing.Tables;
import dev.faro.testing.faults.Glutton;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.collection.Iterator;

/** Builds the inputs of operators, and reads their outputs. */
public final class TestStreams {
  private TestStreams() {}

  /** Calls the function with 0, 1, 2 and so on, until it returns null. */
  public static TableStream of(IntFunction<Table> batches) {
    return new TableStream() {
      private int next;

      @Override
      public Table next() {
        return batches.apply(next++);
      }

      @Override
      public void close() {}
    };
  }

  /** The rows in batches. The hook runs before each batch and before the end, with its number. */
  public static TableStream of(
      StructType schema, List<UnsafeRow> rows, int batchRows, IntConsumer hook) {
    return of(
        batch -> {
          hook.accept(batch);
          int from = batch * batchRows;
          return from >= rows.size()
              ? null
              : Tables.of(schema, rows.subList(from, Math.min(rows.size(), from + batchRows)));
        });
  }

  /** Copies every row. The hook runs before each row is copied, with its number. */
  public static List<UnsafeRow> read(TableStream tables, IntConsumer hook) {
    List<UnsafeRow> rows = new ArrayList<>();
    for (Iterator<InternalRow> each = RowIterator.ofUnsafeRows(tables); each.hasNext(); ) {
      UnsafeRow row = (UnsafeRow) each.next();
      hook.accept(rows.size());
      rows.add(row.copy());
    }
    return rows;
  }

  /** Makes every consumer of the task spill. */
  public static void squeeze(TaskContext task) {
    new Glutton(task.taskMemoryManager()).takeEverythingAndGiveItBack();
  }

  /** Adds up each field after the keys. */
  public static BufferMerge sums(StructType schema, int keys) {
    List<Attribute> group = List.copyOf(Scala.list(DataTypeUtils.toAttributes(schema)));
    List<Attribute> input = List.copyOf(Scala.list(DataTypeUtils.toAttributes(schema)));
    return new BufferMerge(
        group.subList(0, keys),
        group.subList(keys, group.size()),
        input.subList(keys, input.size()),
        IntStream.range(keys, group.size())
            .<Expression>mapToObj(i -> new Add(group.get(i), input.get(i)))
            .toList());
  }

  public static List<DataType> typesOf(StructType schema) {
    return Tables.empty(schema).types();
  }
}
