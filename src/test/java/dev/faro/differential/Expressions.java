package dev.faro.differential;

import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.CalendarIntervalType;
import static org.apache.spark.sql.types.DataTypes.DateType;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.FloatType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.NullType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;
import static org.apache.spark.sql.types.DataTypes.createMapType;

import dev.faro.column.ColumnTypes;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Expressions over columns. None can fail, even in ANSI mode. */
record Expressions(Dice dice) {
  Value any(List<Value> columns) {
    Value value = dice.oneOf(columns);
    // There is more to compute from a nested value.
    int steps =
        ColumnTypes.isFlat(value.type()) ? dice.oneOf(0, 0, 1, 2) : dice.oneOf(0, 1, 1, 1, 2, 2);
    for (; steps > 0; steps--) {
      value = step(value);
    }
    return value;
  }

  /** One that rows can be joined, grouped and sorted by. */
  Value key(List<Value> columns) {
    return asKey(any(columns));
  }

  Value asKey(Value value) {
    Value key = value;
    while (!Types.isKey(key.type())) {
      key = step(key);
    }
    return key;
  }

  /** It holds for most rows. */
  Sql condition(List<Value> columns) {
    return Sql.of("pmod(hash(?), ?) > 0", key(columns).sql(), dice.between(2, 9));
  }

  private Value step(Value value) {
    List<Value> particular = particularTo(value.sql(), value.type());
    return dice.oneOf(
        !particular.isEmpty() && dice.percent(85)
            ? particular
            : general(value.sql(), value.type()));
  }

  private static List<Value> general(Sql of, DataType type) {
    List<Value> steps = new ArrayList<>();
    steps.add(Value.of(BooleanType, "isnull(?)", of));
    steps.add(Value.of(createArrayType(type), "array(?, NULL)", of));
    steps.add(Value.of(Types.struct(List.of(type)), "named_struct('f0', ?)", of));
    steps.add(Value.of(createMapType(IntegerType, type), "map(1, ?)", of));
    if (!type.equals(Types.CASELESS)) {
      steps.add(Value.of(StringType, "string(?)", of));
    }
    if (Types.isKey(type)) {
      steps.add(Value.of(LongType, "xxhash64(?)", of));
    }
    return steps;
  }

  private List<Value> particularTo(Sql of, DataType type) {
    if (type instanceof ArrayType array) {
      return ofArray(of, array);
    } else if (type instanceof MapType map) {
      return List.of(
          Value.of(createArrayType(map.keyType()), "map_keys(?)", of),
          Value.of(createArrayType(map.valueType()), "map_values(?)", of),
          Value.of(map.valueType(), "try_element_at(?, CAST(1 AS ?))", of, map.keyType().sql()),
          Value.of(type, "map_filter(?, (k, v) -> v IS NOT NULL)", of));
    } else if (type instanceof StructType struct) {
      StructField field = dice.oneOf(struct.fields());
      return List.of(Value.of(field.dataType(), "(?).?", of, field.name()));
    } else if (type.equals(Types.POINT)) {
      return List.of(Value.of(StringType, "label(?)", of));
    } else if (type.equals(StringType)) {
      return List.of(
          Value.of(type, "upper(?)", of),
          Value.of(type, "repeat(?, 40)", of),
          Value.of(IntegerType, "length(?)", of),
          Types.SPARK_4
              ? Value.of(Types.CASELESS, "CAST(? AS STRING COLLATE UTF8_LCASE)", of)
              : Value.of(type, "trim(?)", of));
    } else if (type.equals(IntegerType) || type.equals(LongType)) {
      return List.of(
          Value.of(type, "pmod(?, 3)", of),
          Value.of(DoubleType, "double(?)", of),
          Value.of(new DecimalType(30, 2), "CAST(? AS DECIMAL(30, 2))", of),
          Value.of(CalendarIntervalType, "make_interval(0, int(? % 5), 0, 1)", of),
          Value.of(NullType, "if(? > 0, NULL, NULL)", of));
    } else if (type.equals(FloatType) || type.equals(DoubleType)) {
      return List.of(Value.of(type, "negative(?)", of));
    } else if (type.equals(TimestampType)) {
      return List.of(Value.of(DateType, "date(?)", of));
    }
    return List.of();
  }

  private List<Value> ofArray(Sql of, ArrayType type) {
    String element = dice.name();
    Value mapped = step(Value.named(element, type.elementType()));
    return List.of(
        Value.of(type, "array_compact(?)", of),
        Value.of(type, "filter(?, x -> x IS NULL)", of),
        Value.of(createArrayType(mapped.type()), "transform(?, ? -> ?)", of, element, mapped.sql()),
        Value.of(type, "reverse(?)", of),
        Value.of(type, "slice(?, 2, 2)", of),
        Value.of(type.elementType(), "get(?, ?)", of, dice.between(0, 1)),
        Value.of(IntegerType, "size(?)", of),
        Value.of(BooleanType, "exists(?, x -> x IS NULL)", of));
  }
}
