package dev.faro.sql.runtimefilter;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanPosition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Cast$;
import org.apache.spark.sql.catalyst.expressions.CheckOverflow;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * Some keys, as they are called in the output of one site. They can be followed down through any
 * operator whose output rows each have the keys of an input row, and depend on no input row with
 * other keys.
 */
public record KeyLineage(PlanPosition site, List<Expression> keys) {
  /** Given columns, they raise no error. Spark makes the middle two of a null-safe comparison. */
  private static final Set<Class<?>> HARMLESS =
      Set.of(
          AttributeReference.class,
          Literal.class,
          Coalesce.class,
          IsNull.class,
          KnownFloatingPointNormalized.class,
          NormalizeNaNAndZero.class);

  /** Spark's own hash for partitions, which is equal for keys that a join takes as equal. */
  public static Expression hashOf(List<Expression> keys) {
    return ((Pmod) new HashPartitioning(Scala.seq(keys), 1).partitionIdExpression()).left();
  }

  /** Whether a key raises no error, even on a row that would never have reached its join. */
  public static boolean isHarmless(Expression key) {
    boolean itself =
        (HARMLESS.contains(key.getClass()) && !hidesDecimals(key.dataType()))
            || (key.getClass() == Cast.class
                && key.children().head().dataType() instanceof NumericType from
                && key.dataType() instanceof NumericType to
                && Cast$.MODULE$.canUpCast(from, to)
                // Spark calls decimal(19, 0) to bigint an upcast, though it can overflow.
                && (to instanceof DecimalType || !(from instanceof DecimalType)));
    return itself && Scala.list(key.children()).stream().allMatch(KeyLineage::isHarmless);
  }

  /** Only a decimal that is a column by itself can be brought to its scale, as below. */
  private static boolean hidesDecimals(DataType type) {
    return !(type instanceof DecimalType)
        && type.existsRecursively(
            part -> part instanceof DecimalType || part instanceof UserDefinedType<?>);
  }

  /**
   * The hash of the keys as their join will see them. A source may give 7 for 7.00, which has
   * another hash, and Spark corrects that only when it writes the row for an exchange.
   */
  public Expression hash() {
    return hashOf(
        mapColumns(
            column ->
                column.dataType() instanceof DecimalType type
                    ? new CheckOverflow(column, type, /* nullOnOverflow= */ true)
                    : column));
  }

  /** This, and each step down that can be taken. */
  public List<KeyLineage> path() {
    return Stream.iterate(
            Optional.of(this), Optional::isPresent, step -> step.flatMap(KeyLineage::down))
        .map(Optional::orElseThrow)
        .toList();
  }

  /** The same keys in another site, whose columns are these under other ids. */
  public KeyLineage at(PlanPosition twin) {
    List<Attribute> own = Scala.list(site.node.output());
    Map<ExprId, Expression> names = new HashMap<>();
    for (int i = 0; i < own.size(); i++) {
      names.put(own.get(i).exprId(), twin.node.output().apply(i));
    }
    return new KeyLineage(twin, renamed(names));
  }

  private Optional<KeyLineage> down() {
    SparkPlan node = site.node;

    if (OperatorList.ROW_PRESERVING.has(node)
        || (OperatorList.SHUFFLES.has(node)
            && node.outputPartitioning() instanceof HashPartitioning)) {
      return into(0, keys);
    } else if (OperatorList.PROJECTIONS.has(node) && node instanceof ProjectExec project) {
      return into(0, unaliased(Scala.list(project.projectList())));
    } else if (OperatorList.AGGREGATES.has(node)
        && node instanceof BaseAggregateExec aggregate
        && aggregate.groupingExpressions().nonEmpty()) {
      // A computed group may have the id of the column that it is computed from.
      Set<ExprId> groups =
          Scala.list(aggregate.groupingExpressions()).stream()
              .filter(Attribute.class::isInstance)
              .map(NamedExpression::exprId)
              .collect(Collectors.toSet());
      return into(0, unaliased(Scala.list(aggregate.resultExpressions())))
          .filter(below -> below.columns().allMatch(column -> groups.contains(column.exprId())));
    } else if (OperatorList.JOINS.has(node) && node instanceof BaseJoinExec join) {
      // Not into a side that the join fills with nulls.
      JoinType type = join.joinType();
      Optional<KeyLineage> left =
          type instanceof InnerLike || keepsLeft(type) || type instanceof LeftSemi$
              ? into(0, keys)
              : Optional.empty();
      return left.or(
          () ->
              type instanceof InnerLike || type instanceof RightOuter$
                  ? into(1, keys)
                  : Optional.empty());
    }
    return Optional.empty();
  }

  /** Whether a left row without a partner still counts, and a right one does not. */
  public static boolean keepsLeft(JoinType type) {
    return type instanceof LeftOuter$ || type instanceof LeftAnti$ || type instanceof ExistenceJoin;
  }

  private Optional<KeyLineage> into(int child, List<Expression> named) {
    KeyLineage below = new KeyLineage(site.children.get(child), named);
    return below.columns().allMatch(below.site.node.outputSet()::contains)
        ? Optional.of(below)
        : Optional.empty();
  }

  private Stream<Attribute> columns() {
    return keys.stream().flatMap(key -> Scala.list(key.references()).stream());
  }

  /** A column that is computed becomes one that no input has. */
  private List<Expression> unaliased(List<NamedExpression> results) {
    Map<ExprId, Expression> names = new HashMap<>();
    for (NamedExpression result : results) {
      if (result instanceof Alias alias) {
        names.put(
            alias.exprId(),
            alias.child() instanceof Attribute column ? column : alias.toAttribute().newInstance());
      }
    }
    return renamed(names);
  }

  private List<Expression> renamed(Map<ExprId, Expression> names) {
    return mapColumns(column -> names.getOrDefault(column.exprId(), column));
  }

  private List<Expression> mapColumns(Function<Attribute, Expression> change) {
    return keys.stream()
        .map(
            key ->
                key.transformUp(
                    Scala.total(
                        part -> part instanceof Attribute column ? change.apply(column) : part)))
        .toList();
  }
}
