package dev.faro.differential;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Constants of any type. Each type has few, so that keys meet, and they are its edge cases. */
record Literals(Dice dice) {
  private static final List<String> TEXTS =
      List.of("", "a", "A", "a ", "é", "灯🚨", "\\0", "eight ch", "a little more than sixteen");
  private static final List<String> MOMENTS =
      List.of(
          "1900-01-02 00:00:00",
          "1969-12-31 23:59:58.999999",
          "1970-01-01 00:00:00",
          "2024-02-29 12:00:00.000001",
          "9999-12-30 23:59:59.999999");

  Sql of(DataType type) {
    if (type instanceof ArrayType array) {
      return dice.percent(10)
          ? Sql.of("slice(array(?), 1, 0)", of(array.elementType()))
          : Sql.of("array(?)", Sql.list(dice.several(1, 3, () -> orNull(array.elementType()))));
    } else if (type instanceof MapType map) {
      List<Sql> entries =
          dice.someOf(List.of(0, 1, 7), 3).stream()
              .map(key -> Sql.of("?, ?", cast(key, map.keyType()), orNull(map.valueType())))
              .toList();
      return Sql.of("map(?)", Sql.list(entries));
    } else if (type instanceof StructType struct) {
      List<Sql> fields =
          Stream.of(struct.fields())
              .map(field -> Sql.of("'?', ?", field.name(), orNull(field.dataType())))
              .toList();
      return Sql.of("named_struct(?)", new Sql.Items(", ", fields.size(), fields));
    } else if (type.equals(Types.POINT)) {
      return Sql.of("point(?, ?)", of(DataTypes.DoubleType), of(DataTypes.StringType));
    } else if (type.equals(Types.VARIANT)) {
      return Sql.of("parse_json('?')", dice.oneOf("null", "1", "[1, null]", "{\"a\": \"b\"}"));
    } else if (type.equals(Types.CASELESS)) {
      return Sql.of("CAST('?' AS STRING COLLATE UTF8_LCASE)", dice.oneOf(TEXTS));
    }
    return cast(dice.oneOf(spellings(type)), type);
  }

  Sql orNull(DataType type) {
    // Not a cast, since a user's type has no name in SQL.
    return dice.percent(30) ? Sql.of("if(false, ?, NULL)", of(type)) : of(type);
  }

  private static Sql cast(Object spelling, DataType type) {
    return Sql.of("CAST('?' AS ?)", spelling, type.sql());
  }

  private static List<?> spellings(DataType type) {
    if (type instanceof DecimalType decimal) {
      String largest =
          "9".repeat(decimal.precision() - decimal.scale()) + "." + "9".repeat(decimal.scale());
      return List.of(
          "0", largest, "-" + largest, "1E-" + decimal.scale(), "-7E-" + decimal.scale());
    }
    return switch (type.typeName()) {
      case "boolean" -> List.of(true, false);
      case "byte" -> List.of(0, 1, -1, Byte.MIN_VALUE, Byte.MAX_VALUE);
      case "short" -> List.of(0, 1, -1, Short.MIN_VALUE, Short.MAX_VALUE);
      case "integer" -> List.of(0, 1, 2, -1, Integer.MIN_VALUE, Integer.MAX_VALUE);
      case "long" -> List.of(0, 1, 2, -1, 1L << 32, Long.MIN_VALUE, Long.MAX_VALUE);
      case "float", "double" -> List.of("0.0", "-0.0", "NaN", "Infinity", "1.4E-45", "-1.5");
      case "string", "binary" -> TEXTS;
      case "date", "timestamp", "timestamp_ntz" -> MOMENTS;
      case "interval year to month" -> List.of("0-0", "1-1", "-9999-11");
      case "interval day to second" ->
          List.of("0 00:00:00", "1 02:03:04.000005", "-99999 00:00:01");
      default -> throw new IllegalArgumentException("No constants of " + type);
    };
  }
}
