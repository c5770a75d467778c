package dev.faro.differential;

import static dev.faro.differential.Relation.listOf;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/**
 * The queries of one program. Each puts a few operators on a table or on an earlier view. Most are
 * joins and aggregates by plain columns, as in real queries, since that is where Faro rewrites.
 */
final class Pipelines {
  private static final long MAX_JOINED_ROWS = 2_000;

  private final Dice dice;
  private final Operators operators;
  private final BinaryOperators binary;
  private final FunctionOperators functions;
  private final RareOperators rare;
  private final Expressions expressions;
  private final List<Relation> tables;
  private final List<Relation> slicedTables;
  private final List<Relation> views = new ArrayList<>();

  /**
   * @param slicedTables the tables whose last column tells which input a row is in
   */
  Pipelines(Dice dice, List<Relation> tables, List<Relation> slicedTables) {
    this.dice = dice;
    this.operators = new Operators(dice);
    this.binary = new BinaryOperators(dice, MAX_JOINED_ROWS);
    this.functions = new FunctionOperators(dice);
    this.rare = new RareOperators(dice);
    this.expressions = new Expressions(dice);
    this.tables = tables;
    this.slicedTables = slicedTables;
  }

  /** Lets later queries read this view. */
  void addView(String name, Relation query) {
    views.add(query.then("SELECT * FROM ?", name));
  }

  /** A query for later ones to build on. It is often laid out by a key, as what is cached is. */
  Relation intermediate() {
    int kind = dice.between(0, 99);
    if (kind < 35) {
      return laidOut(start());
    }
    return kind < 65 ? join(start()) : grown(start(), 1);
  }

  /** A query to run, which reads the latest view if there is one. */
  Relation result() {
    Relation made = views.isEmpty() ? start() : readOf(views.get(views.size() - 1));
    int kind = dice.between(0, 99);
    if (kind < 37) {
      made = grown(join(made), dice.oneOf(0, 0, 1));
    } else if (kind < 65) {
      made = join(perhapsFailing(aggregate(made), 60));
    } else if (kind < 72) {
      made = grown(laidOut(made), dice.oneOf(0, 0, 1));
    } else if (kind < 84) {
      made = grown(deduplicated(made), dice.oneOf(0, 0, 1));
    } else {
      made = grown(made, dice.oneOf(1, 1, 2, 3));
    }
    return dice.percent(10) ? operators.sort(made) : made;
  }

  /** One exchange of a table, with nothing above it that could hide a wrong value. */
  Relation singleExchange() {
    if (!slicedTables.isEmpty() && dice.percent(42)) {
      return functions.aggregateWithinTasks(dice.oneOf(slicedTables));
    }
    Relation table = narrowed(dice.oneOf(tables), List.of());
    return dice.percent(35) ? deduplicated(table) : laidOut(table);
  }

  private Relation readOf(Relation view) {
    if (dice.percent(20)) {
      return binary.subquery(start(), view);
    }
    Relation read = narrowed(view, view.clusteredBy());
    if (dice.percent(50)) {
      return read;
    }
    // Spark folds a mere choice of columns into the scan, but keeps a projection that computes one.
    Value computed = Value.of(IntegerType, "hash(?)", expressions.key(read.columns()).sql());
    return operators.select(read, read.columns(), List.of(computed), Sql.of(""));
  }

  private Relation start() {
    if (!slicedTables.isEmpty() && dice.percent(12)) {
      Relation table = dice.oneOf(slicedTables);
      return dice.percent(85) ? functions.aggregateWithinTasks(table) : rare.sample(table);
    }
    return narrowed(dice.oneOf(tables), List.of());
  }

  private Relation grown(Relation start, int operatorCount) {
    Relation made = start;
    for (int i = 0; i < operatorCount; i++) {
      made = perhapsFailing(next(made), 12);
    }
    return made;
  }

  private Relation next(Relation input) {
    int kind = dice.between(0, 99);
    if (kind < 20) {
      return join(input);
    } else if (kind < 35) {
      return aggregate(input);
    } else if (kind < 50) {
      return operators.any(input);
    } else if (kind < 55) {
      return dice.percent(60) ? binary.union(input) : binary.difference(input);
    } else if (kind < 59) {
      return binary.subquery(input, narrowed(dice.oneOf(sources()), List.of()));
    } else if (kind < 68) {
      return functions.aggregateOfKeys(input);
    } else if (kind < 80) {
      return functions.window(input);
    } else if (kind < 85) {
      return functions.generate(input);
    }
    return rare.any(input);
  }

  /** Shuffles by a plain column or round robin, and does nothing else. */
  private Relation laidOut(Relation input) {
    List<Value> keys = dice.someOf(keys(input, column -> Types.isKey(column.type())), 1);
    if (keys.isEmpty()) {
      return operators.moving(input);
    }
    if (dice.percent(30)) {
      Sql hint =
          dice.percent(60)
              ? Sql.of("REPARTITION_BY_RANGE(3, ?)", listOf(keys))
              : Sql.of("REPARTITION(3)");
      return input.then("SELECT /*+ ? */ * FROM (?)", hint, input.sql()).shuffledBy(List.of());
    }
    String clause = dice.oneOf("DISTRIBUTE", "DISTRIBUTE", "CLUSTER");
    return input
        .then("SELECT * FROM (?) ? BY ?", input.sql(), clause, listOf(keys))
        .shuffledBy(keys);
  }

  /** Joins with a table or a view that has the key's type, or else with the input itself. */
  private Relation join(Relation input) {
    List<Value> keys = keys(input, column -> Types.isKey(column.type()));
    if (keys.isEmpty()) {
      return binary.join(input, operators.filter(input));
    }
    Value key = dice.oneOf(keys);
    Predicate<Value> fits = column -> column.type().equals(key.type());
    List<Relation> fitting =
        sources().stream().filter(source -> source.columns().stream().anyMatch(fits)).toList();
    Relation source = fitting.isEmpty() ? input : dice.oneOf(fitting);
    Value partner = dice.oneOf(keys(source, fits));
    boolean selectsOther = dice.percent(85);
    Relation own = !selectsOther || dice.percent(25) ? selection(input, key) : input;
    Relation chosen =
        narrowed(selectsOther ? selection(source, partner) : source, List.of(partner));
    boolean sharesNames = !Collections.disjoint(chosen.columns(), own.columns());
    Relation other = sharesNames || dice.percent(10) ? operators.renamed(chosen) : chosen;
    Value otherKey = other.columns().get(chosen.columns().indexOf(partner));
    return dice.percent(50)
        ? binary.commonJoin(own, key, other, otherKey)
        : binary.commonJoin(other, otherKey, own, key);
  }

  /**
   * Keeps the rows of most keys, of few, or of none. The condition names a second column, since
   * Spark would copy one on the key alone to the join's other side.
   */
  private Relation selection(Relation input, Value joinKey) {
    if (dice.percent(4)) {
      return rare.nothing(input);
    }
    Value second =
        dice.shuffled(input.columns()).stream()
            .filter(column -> !column.equals(joinKey))
            .findFirst()
            .orElse(joinKey);
    return input.then(
        "SELECT * FROM (?) WHERE pmod(hash(?, isnull(?)), ?)?",
        input.sql(),
        joinKey.sql(),
        second.sql(),
        dice.oneOf(3, 5, 8, 16),
        dice.oneOf(" > 0", " > 0", " < 2"));
  }

  /** Groups by plain columns, with functions whose results depend on no order. */
  private Relation aggregate(Relation input) {
    List<Value> keys = dice.someOf(keys(input, column -> Types.isExact(column.type())), 2);
    if (keys.isEmpty()) {
      return operators.shuffling(input);
    }
    List<Value> results =
        dice.several(
            1,
            2,
            () ->
                dice.percent(45)
                    ? Value.of(LongType, "count(*)")
                    : operators.aggregateOf(expressions.key(input.columns())));
    return operators
        .select(input, keys, results, Sql.of(" GROUP BY ?", listOf(keys)))
        .shuffledBy(keys);
  }

  /** Keeps the best rows of each group, or picks or collects values of any length from them. */
  private Relation deduplicated(Relation input) {
    Predicate<Value> fits = column -> Types.isExact(column.type()) && Types.isKey(column.type());
    List<Value> keys = dice.someOf(keys(input, fits), 2);
    List<Value> comparable = input.columns().stream().filter(fits).toList();
    if (keys.isEmpty()) {
      return operators.shuffling(input);
    }
    if (dice.percent(25)) {
      return collected(input, keys, comparable);
    }
    return dice.percent(50) ? bestRows(input, keys, comparable) : picked(input, keys, comparable);
  }

  /** The lists are sorted, since their order is not promised, and then cut short. */
  private Relation collected(Relation input, List<Value> keys, List<Value> comparable) {
    List<Value> results =
        new ArrayList<>(
            dice.several(
                1,
                2,
                () -> {
                  Value element = dice.oneOf(comparable);
                  return Value.of(
                      createArrayType(element.type()),
                      "slice(sort_array(?(?)), 1, 5)",
                      dice.oneOf("collect_list", "collect_list", "collect_set"),
                      element.sql());
                }));
    if (dice.percent(40)) {
      results.add(operators.aggregateOf(dice.oneOf(comparable)));
    }
    return operators
        .select(input, keys, results, Sql.of(" GROUP BY ?", listOf(keys)))
        .shuffledBy(keys);
  }

  private Relation bestRows(Relation input, List<Value> keys, List<Value> comparable) {
    String function = dice.oneOf("row_number", "rank", "dense_rank");
    // Of rows that tie, row_number keeps any, so these must be the same in every column.
    boolean breaksTies = function.equals("row_number");
    List<Value> order = breaksTies ? dice.shuffled(comparable) : dice.someOf(comparable, 2);
    Value rank =
        Value.of(
            IntegerType,
            "?() OVER (PARTITION BY ? ORDER BY ?)",
            function,
            listOf(keys),
            operators.ordering(order));
    Relation ranked =
        operators.select(
            input, breaksTies ? comparable : input.columns(), List.of(rank), Sql.of(""));
    Value last = ranked.columns().get(ranked.columns().size() - 1);
    return ranked
        .then("SELECT * FROM (?) WHERE ? <= ?", ranked.sql(), last.sql(), dice.oneOf(1, 1, 2, 3))
        .shuffledBy(keys);
  }

  /** Each function has one right answer, and that of a string makes Spark plan a sort aggregate. */
  private Relation picked(Relation input, List<Value> keys, List<Value> comparable) {
    Value any = dice.oneOf(comparable);
    Value key = dice.oneOf(keys);
    Value text =
        comparable.stream()
            .filter(column -> column.type().equals(StringType))
            .findFirst()
            .orElse(Value.of(StringType, "string(hash(?))", any.sql()));
    List<Value> results =
        List.of(
            Value.of(StringType, "?(?)", dice.oneOf("min", "max"), text.sql()),
            Value.of(any.type(), "?(?, ?)", dice.oneOf("min_by", "max_by"), any.sql(), any.sql()),
            Value.of(
                key.type(),
                "?(?, ?)",
                dice.oneOf("first", "last"),
                key.sql(),
                dice.oneOf("true", "false")),
            dice.percent(70)
                ? Value.of(LongType, "count(?)", any.sql())
                : operators.aggregateOf(any));
    return operators
        .select(input, keys, results, Sql.of(" GROUP BY ?", listOf(keys)))
        .shuffledBy(keys);
  }

  /** Adds a column that raises an error in ANSI mode for some values, and is else null or wraps. */
  private Relation perhapsFailing(Relation input, int percent) {
    List<Value> whole =
        input.columns().stream()
            .filter(column -> column.type().equals(LongType) || column.type().equals(IntegerType))
            .toList();
    if (whole.isEmpty() || !dice.percent(percent)) {
      return input;
    }
    // The last column is what the operator below has computed.
    Value number = dice.percent(80) ? whole.get(whole.size() - 1) : dice.oneOf(whole);
    Value risky =
        dice.percent(65)
            ? Value.of(DoubleType, "1 / (? div ?)", number.sql(), dice.oneOf(2, 2, 4))
            : dice.oneOf(
                Value.of(DoubleType, "1 / (? - ?)", number.sql(), dice.between(0, 2)),
                Value.of(number.type(), "? * 2", number.sql()),
                Value.of(IntegerType, "int(?)", number.sql()));
    return operators.select(input, input.columns(), List.of(risky), Sql.of(""));
  }

  /** The allowed columns that it is laid out by, or that have many values, or else all of them. */
  private List<Value> keys(Relation input, Predicate<Value> allowed) {
    List<Value> all = input.columns().stream().filter(allowed).toList();
    List<Value> clustered = all.stream().filter(input.clusteredBy()::contains).toList();
    List<Value> spread = all.stream().filter(column -> column.distinct() > 4).toList();
    if (!clustered.isEmpty() && dice.percent(75)) {
      return clustered;
    }
    return !spread.isEmpty() && dice.percent(85) ? spread : all;
  }

  /** Some of its columns, since each costs time in generated code. */
  private Relation narrowed(Relation source, List<Value> needed) {
    if (dice.percent(20)) {
      return source;
    }
    List<Value> chosen = new ArrayList<>(needed);
    chosen.addAll(dice.someOf(source.columns(), 3));
    chosen.addAll(dice.someOf(keys(source, column -> true), 2));
    List<Value> kept = source.columns().stream().filter(chosen::contains).toList();
    return operators.select(
        source, dice.percent(15) ? kept : dice.shuffled(kept), List.of(), Sql.of(""));
  }

  private List<Relation> sources() {
    return !views.isEmpty() && dice.percent(15) ? views : tables;
  }
}
