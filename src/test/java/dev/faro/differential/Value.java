package dev.faro.differential;

import org.apache.spark.sql.types.DataType;

/** An expression and its type, in which everything is nullable. */
record Value(Sql sql, DataType type) {
  static Value of(DataType type, String template, Object... arguments) {
    return new Value(Sql.of(Sql.Role.EXPRESSION, template, arguments), type);
  }

  static Value named(String name, DataType type) {
    return of(type, "?", name);
  }

  Sql as(Value column) {
    return Sql.of("? AS ?", sql, column.sql.text());
  }
}
