package dev.faro.comet;

import dev.faro.column.ColumnTypes;
import java.util.stream.Stream;
import org.apache.comet.shaded.arrow.vector.types.pojo.ArrowType;
import org.apache.comet.shaded.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.comet.util.Utils$;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;

/**
 * Decides which data types can pass between Faro and Comet, because both give them the same Arrow
 * layout.
 */
final class SharedTypes {
  private SharedTypes() {}

  /**
   * Whether all columns have such types. An exchange's columns may repeat a name, but the fields of
   * a struct in Arrow's Java library may not.
   */
  static boolean includeAll(StructType columns) {
    return Stream.of(columns.fields()).allMatch(column -> includes(column.dataType()));
  }

  static Schema arrowSchema(StructType schema) {
    return Utils$.MODULE$.toArrowSchema(schema, "UTC");
  }

  /** Whether values that are stored as {@code given} can be read as {@code expected}. */
  static boolean meanTheSame(ArrowType expected, ArrowType given) {
    return given instanceof ArrowType.Null || meaning(expected).equals(meaning(given));
  }

  private static boolean includes(DataType type) {
    if (type instanceof StructType struct) {
      return Stream.of(struct.fieldNames()).distinct().count() == struct.size()
          && includeAll(struct);
    } else if (type instanceof ArrayType array) {
      return includes(array.elementType());
    } else if (type instanceof MapType map) {
      return includes(map.keyType()) && includes(map.valueType());
    }
    // Intervals are left out: Comet accepts them as input, but then fails to broadcast them.
    return (ColumnTypes.isFlat(type) && !(type instanceof AnsiIntervalType))
        || type instanceof NullType;
  }

  private static ArrowType meaning(ArrowType type) {
    if (type instanceof ArrowType.Timestamp timestamp) {
      return new ArrowType.Timestamp(timestamp.getUnit(), null);
    } else if (type instanceof ArrowType.Decimal decimal) {
      return new ArrowType.Decimal(
          decimal.getPrecision() > Decimal.MAX_LONG_DIGITS()
              ? DecimalType.MAX_PRECISION()
              : Decimal.MAX_LONG_DIGITS(),
          decimal.getScale(),
          decimal.getBitWidth());
    }
    return switch (type.getTypeID()) {
      case Utf8, LargeUtf8, LargeBinary, FixedSizeBinary -> ArrowType.Binary.INSTANCE;
      case Map -> new ArrowType.Map(false);
      default -> type;
    };
  }
}
