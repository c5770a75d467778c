package dev.faro.column;

import dev.faro.column.IntColumn.Kind;
import dev.faro.shim.sql.NewerTypes;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VarcharType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/** The list of Spark types that Faro knows, and the column that holds each. */
public final class ColumnTypes {
  /** Columns are walked by recursion, which this keeps far from any thread's stack limit. */
  public static final int MAX_NESTING = 256;

  private ColumnTypes() {}

  /** Why values of this type cannot be carried, if they cannot. */
  public static Optional<String> whyUnknown(DataType type) {
    return whyUnknown(type, 0);
  }

  /** Whether values of this type travel between Spark's vectors and columns without rows. */
  public static boolean isFlat(DataType type) {
    return flatColumn(type) != null;
  }

  /** Whether it is flat, or is made of structs, arrays and maps of flat types. */
  public static boolean hasFlatLeaves(DataType type) {
    boolean nested =
        type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
    return nested ? childTypes(type).stream().allMatch(ColumnTypes::hasFlatLeaves) : isFlat(type);
  }

  /** Whether its values are runs of bytes, as strings are. */
  public static boolean isBytes(DataType type) {
    return flatColumn(type) instanceof BytesColumn;
  }

  /** Whether this is a decimal that is stored as its unscaled value, in a long. */
  public static boolean isLongDecimal(DataType type) {
    return type instanceof DecimalType decimal && decimal.precision() <= Decimal.MAX_LONG_DIGITS();
  }

  /**
   * Whether it has an array or a map of booleans, bytes or shorts. A column gives each of those
   * four bytes, and a row only one or two.
   */
  public static boolean hasNarrowElements(DataType type) {
    List<DataType> children = childTypes(type);
    boolean repeats = type instanceof ArrayType || type instanceof MapType;
    return children.stream()
        .anyMatch(child -> (repeats && isNarrow(child)) || hasNarrowElements(child));
  }

  /** How many values that are not containers one value of this type is made of. */
  public static int leaves(DataType type) {
    List<DataType> children = childTypes(type);
    return children.isEmpty() ? 1 : children.stream().mapToInt(ColumnTypes::leaves).sum();
  }

  /** An empty column for values of this type. */
  public static Column newColumn(DataType type) {
    Column column = leafColumn(type);
    if (column != null) {
      return column;
    }
    Column[] children =
        childTypes(type).stream().map(ColumnTypes::newColumn).toArray(Column[]::new);
    if (type instanceof StructType) {
      return new StructColumn(children);
    } else if (type instanceof ArrayType) {
      return RepeatedColumn.ofArrays(children[0]);
    } else if (type instanceof MapType) {
      return RepeatedColumn.ofMaps(children[0], children[1]);
    } else if (type instanceof UserDefinedType<?>) {
      return children[0];
    }
    throw new IllegalArgumentException("No column holds " + type.catalogString());
  }

  private static Optional<String> whyUnknown(DataType type, int depth) {
    if (depth > MAX_NESTING) {
      return Optional.of("it nests more than " + MAX_NESTING + " levels deep");
    }
    List<DataType> children = childTypes(type);
    if (children.isEmpty() && !(type instanceof StructType) && leafColumn(type) == null) {
      return Optional.of("Faro does not know the type " + type.catalogString());
    }
    for (DataType child : children) {
      Optional<String> why = whyUnknown(child, depth + 1);
      if (why.isPresent()) {
        return why;
      }
    }
    return Optional.empty();
  }

  private static boolean isNarrow(DataType type) {
    return type instanceof UserDefinedType<?> user
        ? isNarrow(user.sqlType())
        : type instanceof BooleanType || type instanceof ByteType || type instanceof ShortType;
  }

  private static List<DataType> childTypes(DataType type) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).map(StructField::dataType).toList();
    } else if (type instanceof ArrayType array) {
      return List.of(array.elementType());
    } else if (type instanceof MapType map) {
      return List.of(map.keyType(), map.valueType());
    } else if (type instanceof UserDefinedType<?> user) {
      return List.of(user.sqlType());
    }
    return List.of();
  }

  private static @Nullable Column leafColumn(DataType type) {
    if (type instanceof NullType) {
      return new NullColumn();
    } else if (type instanceof CalendarIntervalType) {
      return new IntervalColumn();
    } else if (type instanceof CharType || type instanceof VarcharType) {
      return new BytesColumn(true);
    } else if (NewerTypes.isOpaqueBytes(type)) {
      return new BytesColumn(false);
    } else if (NewerTypes.isNanosTimestamp(type)) {
      return new NanosColumn();
    }
    return flatColumn(type);
  }

  private static @Nullable Column flatColumn(DataType type) {
    if (type instanceof BooleanType) {
      return new IntColumn(Kind.BOOLEAN);
    } else if (type instanceof ByteType) {
      return new IntColumn(Kind.BYTE);
    } else if (type instanceof ShortType) {
      return new IntColumn(Kind.SHORT);
    } else if (type instanceof IntegerType
        || type instanceof DateType
        || type instanceof YearMonthIntervalType) {
      return new IntColumn(Kind.INT);
    } else if (type instanceof FloatType) {
      return new IntColumn(Kind.FLOAT);
    } else if (type instanceof LongType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType
        || type instanceof DayTimeIntervalType
        || NewerTypes.isTime(type)) {
      return LongColumn.ofLongs();
    } else if (type instanceof DoubleType) {
      return LongColumn.ofDoubles();
    } else if (type instanceof DecimalType decimal) {
      return isLongDecimal(type) ? LongColumn.ofDecimals(decimal) : new WideDecimalColumn(decimal);
    } else if (type instanceof StringType || type instanceof BinaryType) {
      return new BytesColumn(type instanceof StringType);
    }
    return null;
  }
}
