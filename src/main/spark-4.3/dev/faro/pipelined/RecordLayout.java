package dev.faro.pipelined;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import scala.Product2;

/** How a shuffle's records become rows of columns, and back. Each function serves one task. */
interface RecordLayout extends Serializable {
  List<DataType> types();

  /** A row is valid until the next. */
  Function<Product2<?, ?>, UnsafeRow> newPacker();

  /** A record is valid until the next. */
  Function<UnsafeRow, Product2<?, ?>> newUnpacker();

  /** Told, at the end of a task, the size of the rows that it packed. */
  default void reportPacked(long bytes) {}
}
