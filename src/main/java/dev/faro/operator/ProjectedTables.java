package dev.faro.operator;

import dev.faro.column.RowCursor;
import dev.faro.column.RowStage;
import dev.faro.column.Table;
import dev.faro.shim.Scala;
import dev.faro.util.Thresholds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Gives each batch of a stream the columns that a list of Spark's expressions computes. A plain
 * column is not copied, and only the columns that the other expressions read become rows.
 */
public final class ProjectedTables implements Operator {
  /** A batch is given in parts if its computed values take more than this. */
  private static final long MAX_COMPUTED_BYTES = Thresholds.of(2 << 20, 1024);

  private final TableStream input;

  /** The input columns that the computed expressions read. */
  private final List<Integer> read = new ArrayList<>();

  /** The position of each result among the input's columns, followed by the computed ones. */
  private final List<Integer> results = new ArrayList<>();

  private final UnsafeProjection projection;
  private final RowCursor cursor;
  private final RowStage stage = new RowStage();
  private final Table computed;
  private @Nullable Table unfinished;
  private int nextRow;
  private long rows;

  /**
   * @param fields deterministic expressions, bound to the input's columns
   */
  public ProjectedTables(TableStream input, int inputColumns, List<Expression> fields) {
    this.input = input;
    // A repeated expression stays, so that Spark shares the same parts as in its own projection.
    List<Expression> expressions = new ArrayList<>();
    for (Expression field : fields) {
      if (field instanceof BoundReference column) {
        results.add(column.ordinal());
      } else {
        results.add(inputColumns + expressions.size());
        expressions.add(field.transformUp(Scala.total(this::toReadColumn)));
      }
    }
    this.projection = UnsafeProjection.create(Scala.seq(expressions));
    this.cursor = new RowCursor(read.size());
    this.computed = new Table(expressions.stream().map(Expression::dataType).toList());
  }

  @Override
  public @Nullable Table next() throws IOException {
    Table batch = unfinished;
    if (batch == null) {
      batch = input.next();
      nextRow = 0;
      cursor.rewind();
    }
    if (batch == null) {
      return null;
    }
    int count = computed.types().isEmpty() ? batch.rows() : compute(batch.select(read));
    Table part = batch;
    if (count < batch.rows()) {
      part = new Table(batch.types());
      part.appendRange(batch, nextRow, count);
    }
    nextRow += count;
    rows += count;
    unfinished = nextRow < batch.rows() ? batch : null;
    return part.beside(computed).select(results);
  }

  @Override
  public Stats stats() {
    return new Stats(rows, rows, 0, 0, 0, 0);
  }

  @Override
  public void close() {
    input.close();
  }

  /** Returns how many rows it took. */
  private int compute(Table source) {
    computed.clear();
    for (long bytes = 0; bytes < MAX_COMPUTED_BYTES && cursor.hasNext(source); ) {
      UnsafeRow row = projection.apply(cursor.next(source));
      bytes += row.getSizeInBytes();
      stage.addTo(computed, row);
    }
    stage.drainTo(computed);
    return computed.rows();
  }

  private Expression toReadColumn(Expression part) {
    if (!(part instanceof BoundReference column)) {
      return part;
    }
    if (!read.contains(column.ordinal())) {
      read.add(column.ordinal());
    }
    return new BoundReference(read.indexOf(column.ordinal()), column.dataType(), column.nullable());
  }
}
