package dev.faro.encoding.arrow;

import dev.faro.frame.CorruptFrameException;
import dev.faro.shaded.arrow.vector.types.DateUnit;
import dev.faro.shaded.arrow.vector.types.FloatingPointPrecision;
import dev.faro.shaded.arrow.vector.types.IntervalUnit;
import dev.faro.shaded.arrow.vector.types.TimeUnit;
import dev.faro.shaded.arrow.vector.types.pojo.ArrowType;
import dev.faro.shaded.arrow.vector.types.pojo.Field;
import dev.faro.shaded.arrow.vector.types.pojo.FieldType;
import dev.faro.shaded.arrow.vector.types.pojo.Schema;
import dev.faro.shim.sql.NewerTypes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VarcharType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/**
 * Converts a Spark schema to the Arrow schema of Faro's {@code arrow} encoding, and checks other
 * Arrow schemas against it.
 */
final class ArrowSchemas {
  private static final int DECIMAL_BITS = 128;
  private static final ArrowType INSTANT = new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");

  private static final Map<DataType, ArrowType> PLAIN =
      Map.ofEntries(
          Map.entry(DataTypes.NullType, ArrowType.Null.INSTANCE),
          Map.entry(DataTypes.BooleanType, ArrowType.Bool.INSTANCE),
          Map.entry(DataTypes.ByteType, new ArrowType.Int(Byte.SIZE, true)),
          Map.entry(DataTypes.ShortType, new ArrowType.Int(Short.SIZE, true)),
          Map.entry(DataTypes.IntegerType, new ArrowType.Int(Integer.SIZE, true)),
          Map.entry(DataTypes.LongType, new ArrowType.Int(Long.SIZE, true)),
          Map.entry(
              DataTypes.FloatType, new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)),
          Map.entry(
              DataTypes.DoubleType, new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE)),
          Map.entry(DataTypes.BinaryType, ArrowType.Binary.INSTANCE),
          Map.entry(DataTypes.DateType, new ArrowType.Date(DateUnit.DAY)),
          Map.entry(DataTypes.TimestampType, INSTANT),
          Map.entry(
              DataTypes.TimestampNTZType, new ArrowType.Timestamp(TimeUnit.MICROSECOND, null)));

  private ArrowSchemas() {}

  static Schema of(StructType schema) {
    return new Schema(fields(schema));
  }

  /**
   * Throws unless both schemas have the same memory layout. Names, nullability and time zones may
   * differ, and strings and binaries are interchangeable.
   */
  static void requireSameLayout(Schema expected, Schema given) throws CorruptFrameException {
    requireSame("the schema", expected.getFields(), given.getFields());
  }

  private static void requireSame(String parent, List<Field> expected, List<Field> given)
      throws CorruptFrameException {
    if (expected.size() != given.size()) {
      throw new CorruptFrameException(
          "%s has %d fields instead of %d".formatted(parent, given.size(), expected.size()));
    }
    for (int i = 0; i < expected.size(); i++) {
      Field wanted = expected.get(i);
      Field found = given.get(i);
      String name = "field `" + wanted.getName() + "`";
      if (found.getDictionary() != null) {
        throw new CorruptFrameException(name + " has a dictionary");
      }
      if (!layout(found.getType()).equals(layout(wanted.getType()))) {
        throw new CorruptFrameException(
            "%s is %s instead of %s".formatted(name, found.getType(), wanted.getType()));
      }
      requireSame(name, wanted.getChildren(), found.getChildren());
    }
  }

  private static ArrowType layout(ArrowType type) {
    if (type instanceof ArrowType.Timestamp timestamp) {
      return new ArrowType.Timestamp(timestamp.getUnit(), null);
    } else if (type instanceof ArrowType.Map) {
      return new ArrowType.Map(false);
    }
    return type instanceof ArrowType.Utf8 ? ArrowType.Binary.INSTANCE : type;
  }

  /**
   * Makes every field nullable, as Faro's columns are, since the fields of a null struct are null.
   */
  private static List<Field> fields(StructType struct) {
    return Arrays.stream(struct.fields()).map(f -> field(f.name(), f.dataType(), true)).toList();
  }

  private static Field field(String name, DataType type, boolean nullable) {
    if (type instanceof UserDefinedType<?> user) {
      return field(name, user.sqlType(), nullable);
    } else if (type instanceof CalendarIntervalType) {
      return field(name, StructType.fromDDL("months INT, days INT, microseconds LONG"), nullable);
    } else if (NewerTypes.isNanosTimestamp(type)) {
      return field(name, StructType.fromDDL("microseconds LONG, nanoseconds SHORT"), nullable);
    } else if (type instanceof StructType struct) {
      return parent(name, ArrowType.Struct.INSTANCE, nullable, fields(struct));
    } else if (type instanceof ArrayType array) {
      Field element = field("element", array.elementType(), true);
      return parent(name, ArrowType.List.INSTANCE, nullable, List.of(element));
    } else if (type instanceof MapType map) {
      List<Field> pair =
          List.of(field("key", map.keyType(), false), field("value", map.valueType(), true));
      Field entries = parent("entries", ArrowType.Struct.INSTANCE, false, pair);
      return parent(name, new ArrowType.Map(false), nullable, List.of(entries));
    }
    return parent(name, leaf(type), nullable, List.of());
  }

  private static Field parent(String name, ArrowType type, boolean nullable, List<Field> children) {
    return new Field(name, new FieldType(nullable, type, null), children);
  }

  private static ArrowType leaf(DataType type) {
    if (type instanceof StringType || type instanceof CharType || type instanceof VarcharType) {
      return ArrowType.Utf8.INSTANCE;
    } else if (type instanceof DecimalType decimal) {
      return new ArrowType.Decimal(decimal.precision(), decimal.scale(), DECIMAL_BITS);
    } else if (type instanceof YearMonthIntervalType) {
      return new ArrowType.Interval(IntervalUnit.YEAR_MONTH);
    } else if (type instanceof DayTimeIntervalType) {
      return new ArrowType.Duration(TimeUnit.MICROSECOND);
    } else if (NewerTypes.isTime(type)) {
      return new ArrowType.Time(TimeUnit.NANOSECOND, Long.SIZE);
    }
    ArrowType plain = PLAIN.get(NewerTypes.isOpaqueBytes(type) ? DataTypes.BinaryType : type);
    if (plain == null) {
      throw new IllegalArgumentException("No Arrow type holds " + type.catalogString());
    }
    return plain;
  }
}
