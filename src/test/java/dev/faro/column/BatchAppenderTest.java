package dev.faro.column;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Tables;
import dev.faro.testing.Vectors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

class BatchAppenderTest {
  private static final int ROWS = 2048;
  private static final int BUDGET = 64 << 10;

  @Test
  void aColumnThatSpendsTheBudgetLeavesLaterOnesTheirShareOfRows() {
    UTF8String[] texts =
        IntStream.range(0, ROWS)
            .mapToObj(i -> UTF8String.fromString(StringUtils.rightPad("" + i, 1000)))
            .toArray(UTF8String[]::new);

    List<Long> steps =
        bytesOfEachStep("a STRING, b STRING", i -> new Object[] {texts[i], texts[i]});

    assertThat(steps).hasSizeLessThan(3 * ROWS * 2000 / BUDGET);
  }

  @Test
  void everyFieldOfAnElementCountsAgainstTheBudget() {
    String fields =
        IntStream.range(0, 40).mapToObj(i -> "f" + i + " BIGINT").collect(Collectors.joining(", "));
    InternalRow element = new GenericInternalRow(Collections.nCopies(40, 7L).toArray());
    Object array = new GenericArrayData(Collections.nCopies(10, element).toArray());

    assertThat(bytesOfEachStep("a ARRAY<STRUCT<" + fields + ">>", i -> new Object[] {array}))
        .allMatch(bytes -> bytes < 2 * BUDGET);
    assertThat(bytesOfEachStep("a STRUCT<" + fields + ">", i -> new Object[] {element}))
        .allMatch(bytes -> bytes < 2 * BUDGET);
  }

  @Test
  void aColumnThatAViewRepeatsCountsEachTime() {
    StructType schema = StructType.fromDDL("a STRING");
    InternalRow row =
        new GenericInternalRow(new Object[] {UTF8String.fromString("x".repeat(1000))});
    Table view =
        Tables.of(schema, Tables.project(schema, Collections.nCopies(ROWS, row)))
            .select(Collections.nCopies(16, 0));
    Table table = new Table(view.types());
    int[] sizes = new int[ROWS];

    assertThat(new BatchAppender(schema, BUDGET).append(view, 0, ROWS, table, sizes)).isEqualTo(5);
    assertThat(table.rows()).isEqualTo(5);
    assertThat(sizes[4]).isEqualTo(8 + 16 * 1008);
  }

  private static List<Long> bytesOfEachStep(String columns, IntFunction<Object[]> values) {
    StructType schema = StructType.fromDDL(columns);
    List<InternalRow> rows =
        IntStream.range(0, ROWS)
            .<InternalRow>mapToObj(i -> new GenericInternalRow(values.apply(i)))
            .toList();
    BatchAppender appender = new BatchAppender(schema, BUDGET);
    List<Long> steps = new ArrayList<>();
    try (ColumnarBatch batch = Vectors.ON_HEAP.batch(schema, rows)) {
      for (int done = 0; done < ROWS; ) {
        Table table = Tables.empty(schema);
        done += appender.append(batch, done, ROWS - done, table);
        steps.add(table.usedBytes());
      }
    }
    return steps;
  }
}
