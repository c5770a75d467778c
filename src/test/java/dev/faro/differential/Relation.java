package dev.faro.differential;

import java.util.List;

/**
 * A query, as the operator above it sees it.
 *
 * @param clusteredBy the columns that it was last shuffled by, if it still has them
 * @param maxRows a bound, which keeps joins of joins small
 */
record Relation(Sql sql, List<Value> columns, List<Value> clusteredBy, long maxRows) {
  static Sql select(String template, Object... arguments) {
    return Sql.of(Sql.Role.RELATION, template, arguments);
  }

  static Sql listOf(List<Value> values) {
    return Sql.list(values.stream().map(Value::sql).toList());
  }

  /** A query with these columns, and some of these rows. */
  Relation then(String template, Object... arguments) {
    return new Relation(select(template, arguments), columns, clusteredBy, maxRows);
  }

  Relation with(List<Value> others) {
    return new Relation(
        sql, others, others.containsAll(clusteredBy) ? clusteredBy : List.of(), maxRows);
  }

  Relation shuffledBy(List<Value> keys) {
    return new Relation(sql, columns, keys, maxRows).with(columns);
  }

  Relation atMost(long rows) {
    return new Relation(sql, columns, clusteredBy, rows);
  }
}
