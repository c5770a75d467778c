package dev.faro.differential;

import static dev.faro.differential.Relation.listOf;

import dev.faro.column.ColumnTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The shapes of whole queries: scans, joins, unions, subqueries, and parts that come twice. */
final class Queries {
  private static final long MAX_JOINED_ROWS = 15_000;

  private final Dice dice;
  private final Catalog catalog;
  private final Operators operators;
  private final Expressions expressions;
  private final List<Relation> earlier = new ArrayList<>();

  private Queries(Dice dice, Catalog catalog) {
    this.dice = dice;
    this.catalog = catalog;
    this.operators = new Operators(dice);
    this.expressions = new Expressions(dice);
  }

  static Sql draw(Dice dice, Catalog catalog) {
    Queries queries = new Queries(dice, catalog);
    int depth = dice.percent(85) ? dice.between(0, 1) : dice.oneOf(2, 2, 2, 3);
    Relation body = queries.relation(depth);
    if (dice.percent(15)) {
      return queries.operators.sort(body).sql();
    }
    return (depth == 0 || dice.percent(70) ? queries.operators.shuffling(body) : body).sql();
  }

  static Sql drawChain(Dice dice, Catalog catalog) {
    return new Queries(dice, catalog).chain(dice.between(1, 3)).sql();
  }

  private Relation relation(int depth) {
    Relation made;
    if (!earlier.isEmpty() && dice.percent(25)) {
      made = dice.oneOf(earlier);
    } else if (depth <= 0) {
      made = scan();
    } else {
      Relation input = relation(depth - 1);
      int shape = dice.between(0, 99);
      if (shape < 30) {
        made = operators.any(input);
      } else if (shape < 60) {
        made = join(perhapsFiltered(input), perhapsFiltered(relation(depth - dice.between(1, 2))));
      } else if (shape < 88) {
        made = union(input);
      } else if (shape < 92) {
        made = difference(input);
      } else {
        made = subquery(input, relation(depth - 2));
      }
    }
    earlier.add(made);
    return made;
  }

  /** Only a side with a condition filters the other. */
  private Relation perhapsFiltered(Relation side) {
    return dice.percent(50) ? operators.filter(side) : side;
  }

  /** Scans with plain conditions, joined by plain columns, which is what join filters look for. */
  private Relation chain(int joins) {
    if (joins == 0) {
      Catalog.Table table = dice.oneOf(catalog.tables());
      Relation all =
          new Relation(
              Relation.select("SELECT ? FROM ?", listOf(table.columns()), table.name()),
              table.columns(),
              List.of(),
              table.rows());
      return dice.percent(25)
          ? all
          : all.then(
              "SELECT * FROM (?) WHERE pmod(hash(?), 3) > 0", all.sql(), flatColumn(all).sql());
    }
    Relation left = chain(joins - 1);
    Relation right = operators.renamed(chain(dice.percent(20) ? joins - 1 : 0));
    for (int tries = 0; tries < 20; tries++) {
      Value key = flatColumn(left);
      Value partner = flatColumn(right);
      if (key.type().equals(partner.type())) {
        return join(
            left,
            right,
            List.of(key),
            List.of(Sql.of("? ? ?", key.sql(), dice.oneOf("=", "=", "=", "<=>"), partner.sql())));
      }
    }
    return left;
  }

  private Value flatColumn(Relation relation) {
    return dice.oneOf(
        relation.columns().stream().filter(column -> ColumnTypes.isFlat(column.type())).toList());
  }

  private Relation scan() {
    Catalog.Table table = dice.oneOf(catalog.tables());
    List<Value> chosen = dice.someOf(table.columns(), 5);
    // In any order but the table's, a projection stands between the scan and what reads it.
    List<Value> columns =
        dice.percent(85) ? table.columns().stream().filter(chosen::contains).toList() : chosen;
    List<Value> layout =
        table.columns().subList(table.columns().size() - 1, table.columns().size());
    return new Relation(
            Relation.select("SELECT ? FROM ?", listOf(columns), table.name()),
            columns,
            List.of(),
            table.rows())
        .shuffledBy(dice.percent(20) ? layout : List.of());
  }

  private Relation join(Relation left, Relation other) {
    Relation right = operators.renamed(other);
    List<Value> keys = operators.keys(left);
    List<Sql> conditions =
        keys.stream().map(key -> equality(key, right, dice.oneOf("=", "=", "<=>"))).toList();
    return join(left, right, keys, conditions);
  }

  private Relation join(Relation left, Relation right, List<Value> keys, List<Sql> conditions) {
    long pairs = (left.maxRows() + 1) * (right.maxRows() + 1);
    boolean filters = pairs > MAX_JOINED_ROWS || dice.percent(20);
    String kind =
        filters ? dice.oneOf("SEMI", "ANTI") : dice.oneOf("INNER", "LEFT", "RIGHT", "FULL");
    Relation joined =
        left.then(
                "SELECT ?* FROM (?) l ? JOIN (?) r ON ?",
                dice.oneOf(
                    "",
                    "",
                    "",
                    "/*+ SHUFFLE_HASH(r) */ ",
                    "/*+ MERGE(r) */ ",
                    "/*+ BROADCAST(r) */ "),
                left.sql(),
                kind,
                right.sql(),
                new Sql.Items(" AND ", 1, conditions))
            .shuffledBy(keys);
    return filters
        ? joined
        : joined
            .with(Stream.concat(left.columns().stream(), right.columns().stream()).toList())
            .atMost(pairs);
  }

  /** Compares with a key of the same type if the other side has one, and else by hashes. */
  private Sql equality(Value key, Relation other, String operator) {
    Value partner = key;
    for (int tries = 0; tries < 12; tries++) {
      partner = dice.oneOf(operators.keys(other));
      if (partner.type().equals(key.type())) {
        return Sql.of("? ? ?", key.sql(), operator, partner.sql());
      }
    }
    return Sql.of("pmod(hash(?), 5) ? pmod(hash(?), 5)", key.sql(), operator, partner.sql());
  }

  /** Gives both sides the same operator on top, or neither, so that they may be shuffled alike. */
  private Relation union(Relation input) {
    Relation first = input;
    Relation second = dice.percent(40) ? input : operators.filter(input);
    if (dice.percent(80)) {
      Supplier<Dice> twins = dice.twins();
      BiFunction<Operators, Relation, Relation> top =
          dice.oneOf(Operators::moving, Operators::shuffling);
      first = top.apply(new Operators(twins.get()), first);
      second = top.apply(new Operators(twins.get()), second);
    }
    return first.then("(?) UNION ALL (?)", first.sql(), second.sql()).atMost(2 * first.maxRows());
  }

  private Relation difference(Relation input) {
    Relation all = operators.exact(input);
    String operator = dice.oneOf("EXCEPT", "EXCEPT ALL", "INTERSECT", "INTERSECT ALL", "UNION");
    return all.then("(?) ? (?)", all.sql(), operator, operators.filter(all).sql())
        .shuffledBy(all.columns());
  }

  private Relation subquery(Relation outer, Relation other) {
    Relation inner = operators.renamed(other);
    Sql mine = Sql.of("pmod(hash(?), 5)", expressions.key(outer.columns()).sql());
    Sql theirs = Sql.of("pmod(hash(?), 5)", expressions.key(inner.columns()).sql());
    Sql scalar = Sql.of("(SELECT count(DISTINCT ?) FROM (?))", theirs, inner.sql());
    if (dice.percent(25)) {
      return outer
          .then("SELECT * FROM (?) DISTRIBUTE BY ? + ?", outer.sql(), mine, scalar)
          .shuffledBy(List.of());
    }
    Sql condition =
        dice.oneOf(
            Sql.of("? <= ?", mine, scalar),
            Sql.of(
                "? ? (SELECT ? FROM (?))", mine, dice.oneOf("IN", "NOT IN"), theirs, inner.sql()),
            Sql.of("EXISTS (SELECT 1 FROM (?) WHERE ? = ?)", inner.sql(), theirs, mine));
    return outer.then("SELECT * FROM (?) WHERE ?", outer.sql(), condition);
  }
}
