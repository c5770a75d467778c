package dev.faro.pipelined;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import scala.Product2;

/**
 * Converts the records of a pipelined shuffle to rows that Faro can encode as columns, and back.
 * Each packer and unpacker serves one task.
 */
interface RecordLayout extends Serializable {
  List<DataType> types();

  /** Returns a function from a record to a row, which is valid until the next call. */
  Function<Product2<?, ?>, UnsafeRow> newPacker();

  /** Returns a function from a row to a record, which is valid until the next call. */
  Function<UnsafeRow, Product2<?, ?>> newUnpacker();

  /** Reports the total size of the rows that a map task packed, when that task ends. */
  default void reportPacked(long bytes) {}
}
