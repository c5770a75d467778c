package dev.faro.operator;

import dev.faro.column.RowCursor;
import dev.faro.column.RowStage;
import dev.faro.column.Table;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.jspecify.annotations.Nullable;

/**
 * Gives each batch of a stream the columns that a list of Spark's expressions computes. A plain
 * column is not copied, and only the columns that the other expressions read become rows.
 */
public final class ProjectedTables implements TableStream {
  private final TableStream input;

  /** The input columns that the computed expressions read. */
  private final List<Integer> read = new ArrayList<>();

  /** The position of each result among the input's columns, followed by the computed ones. */
  private final List<Integer> results = new ArrayList<>();

  private final UnsafeProjection projection;
  private final RowCursor cursor;
  private final RowStage stage = new RowStage();
  private final Table computed;

  /**
   * @param fields deterministic expressions, bound to the input's columns. Those that compute a
   *     value must give one of fixed width, or a batch would have no bound on its size.
   */
  public ProjectedTables(TableStream input, int inputColumns, List<Expression> fields) {
    this.input = input;
    List<Expression> expressions = new ArrayList<>();
    for (Expression field : fields) {
      if (field instanceof BoundReference column) {
        results.add(column.ordinal());
      } else {
        if (!expressions.contains(field)) {
          expressions.add(field);
        }
        results.add(inputColumns + expressions.indexOf(field));
      }
    }
    expressions.replaceAll(field -> field.transformUp(Scala.total(this::toReadColumn)));
    this.projection = UnsafeProjection.create(Scala.seq(expressions));
    this.cursor = new RowCursor(read.size());
    this.computed = new Table(expressions.stream().map(Expression::dataType).toList());
  }

  @Override
  public @Nullable Table next() throws IOException {
    Table batch = input.next();
    if (batch == null) {
      return null;
    }
    computed.clear();
    if (!computed.types().isEmpty()) {
      compute(batch.select(read));
    }
    return batch.beside(computed).select(results);
  }

  @Override
  public void close() {
    input.close();
  }

  private void compute(Table source) {
    cursor.rewind();
    while (cursor.hasNext(source)) {
      stage.addTo(computed, projection.apply(cursor.next(source)));
    }
    stage.drainTo(computed);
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
